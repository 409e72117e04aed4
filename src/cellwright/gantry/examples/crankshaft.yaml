# A crankshaft line sold at 40 parts/h: four gantries, twenty machines, and an hour of cooling
# The times are made up, and typical of such lines.
kind: gantry
name: Crankshaft line, sold at 40 parts/h
handling: {pick: 5 s, drop: 5 s, swap: 9 s}
clearance: 2 m
decision_delay: 0.2 s

route: [centre, turn, mill, drill, harden, cool, grind mains, grind pins, balance, wash]

stations:
  # Soft machining. &name keeps a machine's figures, and <<: *name uses them again.
  - {name: Blanks, rail: soft, position: 0 m, role: input}
  - &centre {name: OP10A, rail: soft, position: 4 m, step: centre, time: 115 s,
             availability: 97%, mttr: 8 min, tool_change: {every: 200, time: 5 min}}
  - {<<: *centre, name: OP10B, position: 8 m}
  - &turn {name: OP20A, rail: soft, position: 13 m, step: turn, time: 175 s,
           availability: 96%, mttr: 10 min, tool_change: {every: 60, time: 4 min}}
  - {<<: *turn, name: OP20B, position: 17.5 m}
  - {<<: *turn, name: OP20C, position: 22 m}
  - {name: Shelf 1, rail: soft, position: 26 m, role: buffer, after: turn, capacity: 8}
  - &mill {name: OP30A, rail: soft, position: 30 m, step: mill, time: 175 s,
           availability: 96%, mttr: 10 min, tool_change: {every: 80, time: 6 min}}
  - {<<: *mill, name: OP30B, position: 34.5 m}
  - {<<: *mill, name: OP30C, position: 39 m}
  - &drill {name: OP40A, rail: soft, position: 43.5 m, step: drill, time: 180 s, batch: 2,
            availability: 97%, mttr: 8 min, tool_change: {every: 100, time: 3 min}}
  - {<<: *drill, name: OP40B, position: 47.5 m}
  - &harden {name: OP50A, rail: soft, position: 52 m, step: harden, time: 110 s, availability: 98%, mttr: 12 min}
  - {<<: *harden, name: OP50B, position: 56 m}

  - {name: Cooling, role: conveyor, step: cool, time: 1 h, capacity: 60,
     rail: soft, position: 60 m, exit_rail: hard, exit: 0 m}

  # Hard machining
  - &mains {name: OP60A, rail: hard, position: 4 m, step: grind mains, time: {triangular: [165 s, 175 s, 195 s]},
            availability: 96%, mttr: 10 min, tool_change: {every: 25, time: 90 s}}
  - {<<: *mains, name: OP60B, position: 9 m}
  - {<<: *mains, name: OP60C, position: 14 m}
  - &pins {name: OP70A, rail: hard, position: 19 m, step: grind pins, time: {triangular: [165 s, 175 s, 195 s]},
           availability: 96%, mttr: 10 min, tool_change: {every: 25, time: 90 s}, inspect: {every: 20}}
  - {<<: *pins, name: OP70B, position: 24 m}
  - {<<: *pins, name: OP70C, position: 29 m}
  - {name: Drawer, rail: hard, position: 32 m, role: inspection, time: 6 min, capacity: 2}
  - {name: Shelf 2, rail: hard, position: 35 m, role: buffer, after: grind pins, capacity: 6}
  - {name: OP80, rail: hard, position: 39 m, step: balance, time: {uniform: [40 s, 60 s]},
     availability: 99%, mttr: 5 min, scrap: 0.5%}
  - {name: Scrap, rail: hard, position: 42 m, role: scrap}
  - {name: OP90, rail: hard, position: 45 m, step: wash, time: 50 s, availability: 99%, mttr: 5 min}
  - {name: Finished, rail: hard, position: 49 m, role: output}

gantries:
  - &gantry {name: G1, rail: soft, reach: [Blanks, Shelf 1], grippers: 2, speed: 135 m/min, acceleration: 1.5 m/s^2,
             availability: 99.5%, mttr: 6 min}
  - {<<: *gantry, name: G2, reach: [Shelf 1, Cooling]}
  - {<<: *gantry, name: G3, rail: hard, reach: [Cooling, Shelf 2]}
  - {<<: *gantry, name: G4, rail: hard, reach: [Shelf 2, Finished]}
