"""Plans for a station with known times: list scheduling first, then CP-SAT, which is loaded when needed."""

from cellwright.assembly.planning.planners import fixed_plan, hindsight, replan

__all__ = ["fixed_plan", "hindsight", "replan"]
