# The assembly station of Lindberg and Shokrian's thesis: help and a synchronised step, for three sorts of operator
#
# The thesis gives no times. These follow from its Table 5.2. The times for the springs, the spreads and the
# people between its three profiles are assumed.
kind: assembly
name: Thesis station
workers:
  - {name: operator, type: human, pace_spread: 0.03, task_spread: 0.03}
  - {name: robot, type: robot}
tasks:
  - {name: springs, time: {operator: 6 s}}
  # In the way operator+robot, the robot presents a box of parts. Each profile has its own time for that.
  - {name: part B, after: [springs], time: {operator: 6.7 s, operator+robot: 5.892 s}}
  - {name: part C, after: [part B], time: {operator: 5.9 s, operator+robot: 5.448 s}}
  - {name: middle screw, after: [part C], time: {operator: 8.71 s, operator+robot: 6.006 s}}
  - {name: side screws, after: [middle screw], time: {operator: 6.535 s, operator+robot: 6.245 s}}
  - name: tighten
    after: [side screws]
    time: {operator+robot: 1.983 s}
    speeds: {slow: 6.378 s, medium: 3.25 s, fast: 1.92 s}
    early: 150 s
profiles:
  - name: slow at springs
    times:
      springs: {operator: 8.2 s}
      part B: {operator+robot: 0.97 s}
      part C: {operator+robot: 3.34 s}
      middle screw: {operator+robot: 11.118 s}
      side screws: {operator+robot: 13.67 s}
      tighten: {operator+robot: 4.444 s}
  - name: medium at springs
    times:
      springs: {operator: 6 s}
      part B: {operator+robot: 10.888 s}
      part C: {operator+robot: 12.065 s}
      middle screw: {operator+robot: 5.9 s}
      side screws: {operator+robot: 1.232 s}
      tighten: {operator+robot: 1.104 s}
  - name: fast at springs
    times:
      springs: {operator: 4 s}
      part B: {operator+robot: 5.818 s}
      part C: {operator+robot: 0.938 s}
      middle screw: {operator+robot: 1 s}
      side screws: {operator+robot: 3.832 s}
      tighten: {operator+robot: 0.4 s}
between_profiles: 30%
