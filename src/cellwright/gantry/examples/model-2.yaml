# Three double-gripper gantries serve five pairs of machines that fail now and then
# The line is from Zisgen and Hinrichs. They state no handling times, clearance or reach: those are assumed.
kind: gantry
name: Model II, three gantries, five steps
handling: {pick: 4 s, drop: 4 s}
clearance: 1 m  # the least distance between two gantries

# Machines of one step work in parallel. mtbf is the mean time between a repair and
# the next failure, and mttr the mean time to repair.
stations:
  - {name: In, role: input, position: 0 m, arrivals: {uniform: [5 s, 15 s]}}
  - {name: A, step: p1, position: 3 m, time: 20 s, mtbf: 270 s, mttr: 30 s}
  - {name: B, step: p1, position: 5.5 m, time: 20 s, mtbf: 270 s, mttr: 30 s}
  - {name: C, step: p2, position: 9 m, time: 20 s, mtbf: 270 s, mttr: 30 s}
  - {name: D, step: p2, position: 11.5 m, time: 20 s, mtbf: 270 s, mttr: 30 s}
  - {name: E, step: p3, position: 15 m, time: 20 s, mtbf: 270 s, mttr: 30 s}
  - {name: F, step: p3, position: 17.5 m, time: 20 s, mtbf: 270 s, mttr: 30 s}
  - {name: G, step: p4, position: 21 m, time: 20 s, mtbf: 270 s, mttr: 30 s}
  - {name: H, step: p4, position: 23.5 m, time: 20 s, mtbf: 270 s, mttr: 30 s}
  - {name: I, step: p5, position: 27 m, time: 20 s, mtbf: 270 s, mttr: 30 s}
  - {name: J, step: p5, position: 29.5 m, time: 20 s, mtbf: 270 s, mttr: 30 s}
  - {name: Out, role: output, position: 33 m}

route: [p1, p2, p3, p4, p5]

# In rail order. Parts change gantry at the machines that two of them reach.
gantries:
  - {name: g1, grippers: 2, speed: 2 m/s, reach: [In, D]}
  - {name: g2, grippers: 2, speed: 2 m/s, reach: [C, H]}
  - {name: g3, grippers: 2, speed: 2 m/s, reach: [G, Out]}
