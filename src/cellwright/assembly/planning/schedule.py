"""What every CP-SAT model of a station has: ways, workers, zones, linked tasks and tool changes."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from ortools.sat.python.cp_model import (
    FEASIBLE,
    OPTIMAL,
    PORTFOLIO_WITH_QUICK_RESTART_SEARCH,
    CpModel,
    CpSolver,
    IntVar,
    LinearExpr,
)

from cellwright.assembly.planning.problem import Order, Problem
from cellwright.assembly.planning.ticks import COARSE, Ticks
from cellwright.assembly.work import NONE

Term = LinearExpr | int

_PRICE_STEPS = 840  # many fractions are whole numbers of these
_EVEN_JOBS = 30  # with more, the solver's own seconds grow longer than real ones


class Outcome(NamedTuple):
    solver: CpSolver
    has_solution: bool
    is_complete: bool


class Schedule:
    """Times are in ticks, from 0 to the horizon. Lists go by job, unless their comment says otherwise."""

    def __init__(self, problem: Problem, ticks: Ticks, horizon: int, repeats: bool = False) -> None:
        self.problem, self.ticks, self.horizon, self.model = problem, ticks, horizon, CpModel()
        model, jobs = self.model, problem.jobs
        self.sizes = [min(ticks(option.seconds), horizon + 1) for option in problem.options]  # by option
        self.chosen = [model.new_bool_var("") for _ in problem.options]  # by option
        self.starts = [model.new_int_var(ticks(job.release), horizon, "") for job in jobs]
        self.ends = [model.new_int_var(0, horizon, "") for _ in jobs]
        self.users: list[list[int]] = [[] for _ in problem.free]  # by resource: options
        for number, option in enumerate(problem.options):
            for resource in option.holds:
                self.users[resource].append(number)
        self._changes: dict[int, list[Term]] = {}  # what each of its robots needs
        self._change_loads = [self._add_tools(robot, repeats) for robot in range(len(problem.tool_change))]
        self._lengths = [self._add_job(number) for number in range(len(jobs))]
        self._add_groups()
        self._add_resources()

    def limit_loads(self, limit: IntVar) -> None:
        """This follows from the rest, but shows the solver early that a split of the work is too uneven."""
        loads = [self.ticks(free) + self._total(self.users[r]) for r, free in enumerate(self.problem.free)]
        for robot, changes in enumerate(self._change_loads):
            loads[robot] += changes
        for load in loads:
            self.model.add(load <= limit)
        weights = [round(_PRICE_STEPS * price) for price in self.problem.balance.prices.tolist()]
        self.model.add(LinearExpr.weighted_sum(loads, weights) <= sum(weights) * limit)

    def _total(self, options: Sequence[int]) -> LinearExpr:
        return LinearExpr.weighted_sum([self.chosen[o] for o in options], [self.sizes[o] for o in options])

    def _add_job(self, number: int) -> IntVar:
        model, options = self.model, self.problem.jobs[number].options
        model.add_exactly_one(self.chosen[option] for option in options)
        change: Term = 0
        longest_change = self.ticks(max(self.problem.tool_change)) if number in self._changes else 0
        if longest_change:
            change = model.new_int_var(0, longest_change, "")
            model.add_max_equality(change, self._changes[number])
        length = model.new_int_var(self.sizes[options[0]], self.sizes[options[-1]] + longest_change, "")
        model.add(length == self._total(options) + change)
        model.add(self.ends[number] == self.starts[number] + length)
        return length

    def _add_resources(self) -> None:
        """Intervals that share an end share their length too: otherwise OR-Tools 9.15 proves false optima."""
        model, problem = self.model, self.problem
        for resource, users in enumerate(self.users):
            intervals = []
            for job, options in self._by_job(users).items():
                start, present = self.starts[job], self._any_of(job, options)
                if len(options) == 1 and job not in self._changes:
                    span = model.new_optional_fixed_size_interval_var(
                        start, self.sizes[options[0]], present, ""
                    )
                else:
                    span = model.new_optional_interval_var(
                        start, self._lengths[job], self.ends[job], present, ""
                    )
                intervals.append(span)
                if free := self.ticks(problem.free[resource]):
                    model.add(start >= free).only_enforce_if(present)
            model.add_no_overlap(intervals)

    def _by_job(self, options: Sequence[int]) -> dict[int, list[int]]:
        found: dict[int, list[int]] = {}
        for option in options:
            found.setdefault(self.problem.options[option].job, []).append(option)
        return found

    def _any_of(self, job: int, options: list[int]) -> Any:
        """A literal that is true if the job is done in one of these options."""
        others = [option for option in self.problem.jobs[job].options if option not in options]
        if not others:
            return self.model.new_constant(1)
        if len(options) == 1:
            return self.chosen[options[0]]
        if len(others) == 1:
            return ~self.chosen[others[0]]
        literal = self.model.new_bool_var("")
        self.model.add_exactly_one(literal, *(self.chosen[option] for option in others))
        return literal

    def _add_groups(self) -> None:
        model, problem = self.model, self.problem
        takes_part = [{worker: model.new_bool_var("") for worker in sorted(able)} for able in problem.able]
        for candidates in takes_part:
            model.add_bool_or(candidates.values())
        for job in problem.jobs:
            for worker, literal in takes_part[job.group].items() if job.group != NONE else ():
                ways = [self.chosen[o] for o in job.options if worker in problem.options[o].workers]
                model.add_bool_or(~literal, *ways)

    def _add_tools(self, robot: int, repeats: bool) -> Term:
        """A circuit through the robot's jobs that need a tool. Gives its total time for changing."""
        model, problem = self.model, self.problem
        jobs = self._by_job([o for o in self.users[robot] if robot in problem.options[o].changers])
        in_hand = NONE if repeats else problem.tools[robot]
        tools = sorted({in_hand, *(problem.jobs[job].tool for job in jobs)} - {NONE})
        if len(tools) < 2:
            return 0
        present = {job: self._any_of(job, options) for job, options in jobs.items()}
        changes = {job: model.new_bool_var("") for job in jobs}
        at_first = {tool: model.new_bool_var("") for tool in tools}
        model.add_exactly_one(at_first.values())
        if in_hand != NONE:
            model.add_bool_or(at_first[in_hand])
        seconds = self.ticks(problem.tool_change[robot])
        arcs: list[tuple[int, int, Any]] = [(0, 0, model.new_bool_var(""))]
        for node, job in enumerate(jobs, 1):
            tool, first, last = problem.jobs[job].tool, model.new_bool_var(""), model.new_bool_var("")
            arcs += [(0, node, first), (node, 0, last), (node, node, ~present[job])]
            model.add_implication(present[job], ~arcs[0][2])
            model.add_implication(changes[job], present[job])
            model.add_bool_or(~first, at_first[tool], changes[job])
            if repeats:
                model.add_implication(last, at_first[tool])
            for other_node, other in enumerate(jobs, 1):
                if other != job and (repeats or not problem.ancestors[other] >> job & 1):
                    follows = model.new_bool_var("")
                    arcs.append((other_node, node, follows))
                    model.add(self.starts[job] >= self.ends[other]).only_enforce_if(follows)
                    model.add_implication(
                        follows, ~changes[job] if problem.jobs[other].tool == tool else changes[job]
                    )
            self._changes.setdefault(job, []).append(seconds * changes[job])
        model.add_circuit(arcs)
        # Implied by the circuit, but this way the loads count it.
        for tool in tools:
            same = [job for job in jobs if problem.jobs[job].tool == tool]
            fetched = [changes[job] for job in same]
            for job in same:
                model.add_bool_or(~present[job], at_first[tool], *fetched)
        return seconds * LinearExpr.sum(list(changes.values()))

    def hint(self, order: Order, starts: Sequence[float] = ()) -> None:
        taken = set(order)
        for option, literal in enumerate(self.chosen):
            self.model.add_hint(literal, option in taken)
        for start, seconds in zip(self.starts, starts, strict=False):
            self.model.add_hint(start, round(seconds))

    def solve(self, effort: float, conflicts: int | None = None) -> Outcome:
        """An effort of 1 takes a few seconds at most."""
        solver = CpSolver()
        settings = solver.parameters
        settings.num_workers = 1  # with more, results differ from run to run
        settings.max_deterministic_time = effort * min(1.0, _EVEN_JOBS / len(self.starts))
        if conflicts:
            settings.max_number_of_conflicts = conflicts
        settings.catch_sigint_signal = False  # Ctrl-C is Python's
        # The loads are explicit, so a linear relaxation and probing only cost time.
        settings.linearization_level = settings.cp_model_probing_level = settings.symmetry_level = 0
        settings.cp_model_presolve = False  # with fine ticks, that of OR-Tools 9.15 can lose the optimum
        # Both keep it from creeping towards the optimum one tick at a time.
        settings.binary_search_num_conflicts = 100
        if self.horizon > 100 * COARSE:
            settings.search_branching = PORTFOLIO_WITH_QUICK_RESTART_SEARCH
        status = solver.solve(self.model)
        return Outcome(solver, status in (OPTIMAL, FEASIBLE), status == OPTIMAL)

    def found(self, solver: CpSolver) -> tuple[list[int], list[tuple[int, int]]]:
        """By job: its option, and a key to sort by. Of jobs that start together, the shortest is first."""
        chosen = [option for option, literal in enumerate(self.chosen) if solver.boolean_value(literal)]
        times = zip(self.starts, self.ends, strict=True)
        return chosen, [(solver.value(start), solver.value(end)) for start, end in times]
