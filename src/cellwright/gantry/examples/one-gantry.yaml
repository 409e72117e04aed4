# One gantry serves two lathes, a mill and a washer: a small file to start your own from
kind: gantry
name: Shaft line

# swap is the total for taking a finished part out and putting the next one in.
handling: {pick: 5 s, drop: 5 s, swap: 8 s}

stations:
  # With no arrivals, the input never runs dry.
  - {name: Raw parts, role: input, position: 0 mm, handling: {pick: 3 s}}
  - {name: Lathe 1, step: turn, position: 2500 mm, time: 1.6 min, mtbf: 2 h, mttr: 6 min}
  - {name: Lathe 2, step: turn, position: 6000 mm, time: 1.6 min, mtbf: 2 h, mttr: 6 min}
  - {name: Mill, step: mill, position: 9500 mm, time: {triangular: [38 s, 42 s, 50 s]}}
  - {name: Washer, step: wash, position: 12000 mm, time: 25 s}
  - {name: Finished parts, role: output, position: 14000 mm, handling: {drop: 3 s}}

route: [turn, mill, wash]

gantries:
  - {name: Loader, grippers: 2, speed: 120 m/min, acceleration: 2.5 m/s^2}
