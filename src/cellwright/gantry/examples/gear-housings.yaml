# Two types of gear housing in lots: a washer that is visited twice, a turn-over, changeovers and scrap
# The times are made up, and typical of such lines.
kind: gantry
name: Gear housings, two types
handling: {pick: 10 s, drop: 12 s, swap: 20 s}
clearance: 2 m
decision_delay: 0.3 s

parts:
  - {name: Small, batch: 30, route: [mill, flip, bore, wash, leak test], input: Small castings}
  - name: Large
    batch: 15
    route: [mill, flip, bore, wash, hone, wash, leak test]
    times: {mill: 9 min, bore: 5.5 min}
    input: Large castings

stations:
  - {name: Small castings, position: 0 m, role: input}
  - {name: Large castings, position: 2 m, role: input}
  - &mill {name: Mill 1, position: 6 m, step: mill, time: 7 min, changeover: 3 min,
           tool_change: {every: 40, time: 5 min}, mtbf: 5 h, mttr: 12 min, failures_on: operating}
  - {<<: *mill, name: Mill 2, position: 11 m}
  - {<<: *mill, name: Mill 3, position: 16 m}
  - {name: Turn-over, position: 20 m, role: turnover, step: flip, time: 10 s}
  - {name: Belt, position: 23 m, exit: 28 m, role: conveyor, after: flip, time: 40 s, capacity: 5}
  - &bore {name: Bore 1, position: 32 m, step: bore, time: 4.5 min, changeover: 2 min, inspect: {every: 15},
           mtbf: 5 h, mttr: 12 min, failures_on: operating}
  - {<<: *bore, name: Bore 2, position: 37 m}
  - {name: Gauge, position: 40 m, role: inspection, time: 5 min}
  - {name: Washer, position: 43 m, step: wash, time: 60 s}
  - {name: Hone, position: 47 m, step: hone, time: {triangular: [100 s, 120 s, 150 s]}}
  - {name: Leak test, position: 51 m, step: leak test, time: 70 s, scrap: 2%}
  - {name: Scrap, position: 53 m, role: scrap}
  - {name: Out, position: 55 m, role: output}

gantries:
  # One of its grippers takes only castings, and the other only milled parts.
  - {name: Loader, grippers: 2, finished_after: mill, speed: 90 m/min, acceleration: 1 m/s^2,
     reach: [Small castings, Belt]}
  - {name: Finisher, grippers: 2, speed: 90 m/min, acceleration: 1 m/s^2, reach: [Belt, Out]}

# The plant's present logic, to compare with: the first row that has a job goes first.
priorities:
  - {action: drop, at: [Out, Scrap]}
  - {at: Washer}
  - {at: [bore, mill]}
  - {action: drop, at: [Gauge, Hone, Leak test, Turn-over, Belt]}
