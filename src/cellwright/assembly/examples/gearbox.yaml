# A two-stage gear unit of 36 tasks, for one operator and one cobot: a press, a fixture, tools, help and rework
#
# The product and its times are invented. Three shafts and the cover are prepared in any order, and meet the
# housing in the fixture. Many tasks can go to either worker, and who should take them depends on the operator.
kind: assembly
name: Gear unit
takt: 6 min  # results give the chance that a cycle takes longer

workers:
  - name: operator
    type: human
    pace_spread: 0.2    # people differ from each other by about 20%
    task_spread: 0.15   # one person's times vary from product to product
    skill_spread: 0.1   # and each is better at some skills than at others
  - name: cobot
    type: robot
    tool: gripper       # in hand when a product begins
    tool_change: 6 s

# `time` has a mean for each way of doing a task, keyed by who is occupied. `after` lists what must have ended.
# `tool` is what the cobot needs for it. `skill` groups the tasks that a person tends to be equally good at.
tasks:
  # The housing. A zone holds one task at a time, so the two never work in the fixture on different tasks.
  - {name: clean housing, time: {operator: 16 s, cobot: 22 s}, tool: gripper}
  - {name: clamp housing, after: [clean housing], time: {operator: 10 s, cobot: 13 s}, zone: fixture, tool: gripper}
  - {name: dowel pins, after: [clamp housing], time: {operator: 14 s}, zone: fixture, skill: fitting}
  - {name: drain plug, after: [clamp housing], time: {operator: 10 s, cobot: 11 s}, zone: fixture, tool: nutrunner, skill: screwing}
  - {name: sight glass, after: [clamp housing], time: {operator: 12 s, cobot: 15 s}, zone: fixture, tool: nutrunner, skill: screwing}

  # The input shaft. The press occupies `nobody`, so both are free while it runs.
  - {name: check pinion, time: {operator: 12 s, cobot: 20 s}, tool: gripper, skill: measuring}
  - {name: stack input bearings, after: [check pinion], time: {operator: 13 s, cobot: 17 s}, tool: gripper, skill: fitting}
  - {name: press input shaft, after: [stack input bearings], time: {nobody: 22 s}, zone: press}
  - {name: input circlip, after: [press input shaft], time: {operator: 11 s}, skill: fitting}

  # The intermediate shaft.
  - {name: middle key, time: {operator: 9 s}, skill: fitting}
  - {name: stack middle gear, after: [middle key], time: {operator: 15 s, cobot: 19 s}, tool: gripper, skill: fitting}
  - {name: press middle shaft, after: [stack middle gear], time: {nobody: 26 s}, zone: press}
  - {name: middle circlip, after: [press middle shaft], time: {operator: 11 s}, skill: fitting}

  # The output shaft. `operator+cobot` is help: the cobot carries the heavy gear while the operator guides it.
  - {name: output key, time: {operator: 9 s}, skill: fitting}
  - {name: stack output gear, after: [output key], time: {operator: 26 s, operator+cobot: 12 s}, tool: gripper, skill: fitting}
  - {name: press output shaft, after: [stack output gear], time: {nobody: 30 s}, zone: press}
  - {name: check run-out, after: [press output shaft], time: {operator: 14 s, cobot: 21 s}, tool: gripper, skill: measuring}

  # The cover, on the bench. Whoever greases the seals fits them too, so that only one of the two gets greasy.
  - {name: clean cover, time: {operator: 12 s, cobot: 16 s}, tool: gripper}
  - {name: grease seals, time: {operator: 9 s, cobot: 12 s}, tool: gripper, same_worker: [fit seals]}
  - name: fit seals
    after: [clean cover, grease seals]
    time: {operator: 18 s, cobot: 27 s}
    tool: gripper
    skill: fitting
    rework: 6%  # a lip folds over, and the task is done again
  - {name: breather, after: [clean cover], time: {operator: 9 s, cobot: 10 s}, tool: nutrunner, skill: screwing}
  - {name: lifting eye, after: [clean cover], time: {operator: 8 s, cobot: 10 s}, tool: nutrunner, skill: screwing}

  # The gear train goes in.
  - {name: insert middle shaft, after: [dowel pins, middle circlip], time: {operator: 12 s, cobot: 18 s}, zone: fixture, tool: gripper, skill: fitting}
  - {name: insert input shaft, after: [insert middle shaft, input circlip], time: {operator: 11 s, cobot: 17 s}, zone: fixture, tool: gripper, skill: fitting}
  - {name: insert output shaft, after: [insert middle shaft, check run-out], time: {operator: 24 s, operator+cobot: 13 s}, zone: fixture, tool: gripper, skill: fitting}
  - name: shim bearings
    after: [insert input shaft, insert output shaft]
    time: {operator: 22 s}
    zone: fixture
    skill: measuring
    spread: 0.25       # varies more than the other tasks
    rework: 15%        # the end play is out of tolerance
    rework_time: 14 s  # changing a shim is quicker than starting over

  # Closing. Curing needs no worker and no zone, so it starts by itself.
  - {name: apply sealant, after: [fit seals], time: {operator: 21 s, cobot: 14 s}, tool: dispenser}
  - {name: place cover, after: [shim bearings, apply sealant], time: {operator: 17 s, operator+cobot: 10 s}, zone: fixture, tool: gripper, skill: fitting}
  - {name: bolt cover, after: [place cover], time: {operator: 26 s, cobot: 25 s}, zone: fixture, tool: nutrunner, skill: screwing}
  - {name: cure sealant, after: [bolt cover], time: {nobody: 35 s}}

  # These fit in wherever someone has time.
  - {name: prepare motor flange, time: {operator: 18 s, cobot: 26 s}, tool: nutrunner, skill: screwing}
  - {name: bolt motor flange, after: [bolt cover, prepare motor flange], time: {operator: 16 s, cobot: 19 s}, zone: fixture, tool: nutrunner, skill: screwing}
  - {name: pack accessories, time: {operator: 20 s, cobot: 30 s}, tool: gripper}
  - {name: name plate, after: [clamp housing], time: {operator: 12 s}, zone: fixture}

  - {name: fill oil, after: [cure sealant, drain plug, sight glass, breather], time: {operator: 15 s, cobot: 16 s}, zone: fixture, tool: dispenser}
  - {name: test and unclamp, after: [fill oil, bolt motor flange, lifting eye, name plate], time: {operator: 14 s}, zone: fixture, skill: measuring}
