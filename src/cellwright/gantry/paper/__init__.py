"""The line as Zisgen and Hinrichs formulate it: a local state, actions and a reward table for each gantry.

It is a view of the same kernel. `formulation` and `entry` are compiled apart from it, on first use.
"""
