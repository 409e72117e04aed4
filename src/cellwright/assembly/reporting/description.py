"""A station in words and tables."""

from collections.abc import Iterable, Iterator

from cellwright.assembly.bound import LowerBound
from cellwright.assembly.model import ASSUMED_TASK_SPREAD, Profile
from cellwright.assembly.people import People
from cellwright.assembly.reporting import precedence
from cellwright.assembly.work import NONE, Work
from cellwright.core.kind import Fact
from cellwright.core.quantities import format_duration
from cellwright.core.sections import Block, Section, Table, Text
from cellwright.core.wording import counted, listed

BRIEF_ROWS = 12


def facts(people: People, bound: LowerBound, tighter: tuple[float, str] | None = None) -> list[Fact]:
    """`tighter` is a bound that a planner has proven, and what sets it."""
    work = people.work
    least, bottleneck = tighter or (bound.mean, bound.bottleneck)
    humans, robots = len(work.humans), len(work.workers) - len(work.humans)
    crew = [f"{humans} {'person' if humans == 1 else 'people'}" * bool(humans)]
    crew.append(counted(robots, "robot") * bool(robots))
    choices = sum(len(ways) > 1 for ways in work.ways_of)
    tasks = f"{len(work.tasks):,}" + f", {choices:,} of them with a choice of ways" * bool(choices)
    used = {worker for way in work.ways for worker in way.workers}
    idle = [worker.name for number, worker in enumerate(work.workers) if number not in used]
    return [
        Fact("bottleneck", bottleneck, "Set by", bottleneck),
        *_takt(work.cell.takt, least),
        Fact("tasks", len(work.tasks), "Tasks", tasks),
        Fact("workers", {"humans": humans, "robots": robots}, "Workers", listed(filter(None, crew))),
        Fact("unused_workers", idle, "Workers with nothing to do", listed(idle)),
        assumed(people),
        Fact("loads_s", dict(bound.loads), "", ""),
        Fact("critical_path", [work.tasks[task].name for task in bound.critical_path], "", ""),
    ]


def _takt(takt: float | None, least: float) -> list[Fact]:
    """A bound can rule a takt out, but never promise it."""
    if not takt:
        return []
    is_possible = least <= takt * (1 + 1e-9)
    if is_possible:
        verdict = f"may be within reach: the bound leaves {format_duration(max(takt - least, 0))} to spare"
    else:
        verdict = f"is out of reach: the mean cycle is at least {format_duration(least - takt)} longer"
    return [
        Fact("takt_s", takt, "", ""),
        Fact("takt_within_reach", is_possible, "Takt", f"{format_duration(takt)} {verdict}"),
    ]


def assumed(people: People) -> Fact:
    """The spreads that the file leaves out and that matter, by worker and key."""
    work, found = people.work, {}
    for human in work.humans:
        worker, spreads = work.workers[human], {}
        own = [number for number, way in enumerate(work.ways) if human in way.humans]
        if worker.pace_spread is None and own:
            spreads["pace_spread"] = float(people.pace_spread[human])
        if worker.task_spread is None and any(work.tasks[work.ways[n].task].spread is None for n in own):
            spreads["task_spread"] = ASSUMED_TASK_SPREAD
        if spreads:
            found[worker.name] = spreads
    alike: dict[str, list[str]] = {}
    for name, spreads in found.items():
        alike.setdefault(listed(f"{key} {value:g}" for key, value in spreads.items()), []).append(name)
    text = "; ".join(f"{values} for {listed(names)}" for values, names in alike.items())
    count = sum(map(len, found.values()))
    return Fact("assumed", found, "Assumed", counted(count, "spread") if count else "", text)


def overview(people: People, bound: LowerBound) -> Section:
    work = people.work
    blocks: list[Block] = [_workers(people)]
    if work.cell.profiles:
        blocks.append(_profiles(people, work.cell.profiles))
    blocks += _loads(bound)
    return Section("The station", (*blocks, precedence.possible(work, bound.critical_path), _tasks(work)))


def _table(rows: Iterable[dict[str, str]]) -> Table:
    return Table.of(rows, BRIEF_ROWS)


def _workers(people: People) -> Table:
    work, rows, guessed = people.work, [], assumed(people).value
    for number, worker in enumerate(work.workers):
        able = [sum(number in work.ways[way].workers for way in ways) / len(ways) for ways in work.ways_of]
        spreads = {key: getattr(worker, f"{key}_spread") for key in ("pace", "task", "skill", "help")}
        shown = {f"{key}_spread": "" if value is None else f"{value:g}" for key, value in spreads.items()}
        shown |= {key: f"{value:g} (assumed)" for key, value in guessed.get(worker.name, {}).items()}
        rows.append(
            {
                "Worker": worker.name,
                "Type": worker.type + ", chooses freely" * bool(worker.free),
                "Can do": counted(sum(map(bool, able)), "task"),
                "Needed for": counted(able.count(1), "task"),
                **{key.replace("_", " ").capitalize(): text for key, text in shown.items()},
                "Tool change": format_duration(worker.tool_change) if worker.tool_change else "",
            }
        )
    return _table(rows)


def _profiles(people: People, profiles: tuple[Profile, ...]) -> Table:
    rows = [
        {
            "Profile": profile.name,
            "Share": f"{share:.0%}",
            "Pace": f"{profile.pace:g}" if profile.pace else "",
            "Factors": listed(f"{name} {factor:g}" for name, factor in (profile.factors or {}).items()),
            "Own times for": listed(profile.times or ()),
            "Habit": listed(profile.habit or ()),
        }
        for profile, share in zip(profiles, people.shares, strict=False)
    ]
    if between := people.work.cell.between_profiles:
        rows.append({"Profile": "between two of these", "Share": f"{between:.0%}"})
    return _table(rows)


def _loads(bound: LowerBound) -> list[Block]:
    loads = sorted(bound.loads, key=lambda load: -load[1])
    rows = [{"Worker or zone": name, "Load per product": f"{seconds:,.1f} s"} for name, seconds in loads]
    meaning = Text(
        "Loads are for mean times and one even split of the work. Adapting to each cycle can lower them."
    )
    return [_table(rows), meaning]


def _tasks(work: Work) -> Table:
    rows = []
    for number, task in enumerate(work.tasks):
        linked, speeds = work.group[number], task.speeds or {}
        notes = [
            f"same worker as {work.tasks[linked].name}" * (linked not in (NONE, number)),
            f"{100 * task.rework:.3g}% rework" if task.rework else "",
            f"speeds {listed(speeds)}" * bool(speeds),
        ]
        rows.append(
            {
                "Task": task.name,
                "After": listed(work.tasks[other].name for other in work.before[number]),
                "Mean times": precedence.times(work, number),
                "Zone": ", ".join(task.zone or ()),
                "Tool": task.tool or "",
                "Notes": ", ".join(filter(None, notes)),
            }
        )
    return _table(rows)


def assumptions(people: People) -> list[str]:
    return [*_about_people(people), *_about_work(people.work), *_about_products(people.work), *_kept(people)]


def _about_people(people: People) -> Iterator[str]:
    work = people.work
    if guessed := assumed(people).note:
        yield (
            f"Not measured, but assumed: {guessed}. Real people may vary more or less; "
            "`cellwright fit` estimates spreads from a timing log."
        )
    if not people.is_manual.any():
        return
    if people.pace_spread.any() or len(people.shares) > 1:
        yield "Each run draws new people. They keep their pace throughout, and neither learn nor tire."
    if work.cell.profiles and not work.cell.between_profiles:
        yield "Everyone belongs to one of the profiles, and nobody lies between two."
    free = [worker.name for worker in work.workers if worker.free]
    if free:
        yield f"The controller gives no instructions to {listed(free)}, who chooses the next task by habit."
    if len(free) < len(work.humans):
        yield f"{'Other people' if free else 'People'} start the task that they are given, at once."


def _about_work(work: Work) -> Iterator[str]:
    yield (
        "A worker does one task at a time, and no task is interrupted. Deciding takes no time, "
        "and walking, fetching or slowing down for safety count only if the task times include them."
    )
    yield "Nothing breaks down, and parts never run out."
    if work.zone_names:
        yield f"Each zone holds one task at a time: {listed(work.zone_names)}."
    if any(worker.tool_change for worker in work.workers) and work.tool_names:
        yield "A tool change is part of the task that needs it, and holds that task's zones and workers too."
    if failing := [task.name for task in work.tasks if task.rework]:
        yield f"Rework is done at once by the same workers, and may fail again: {listed(failing)}."
    if steps := [task.name for task in work.tasks if task.speeds]:
        yield (
            "A synchronised step lasts until both have arrived, "
            f"plus any penalty if the robot is first: {listed(steps)}."
        )


def _about_products(work: Work) -> Iterator[str]:
    if work.products_at_once > 1:
        yield (
            f"Up to {work.products_at_once} products are in progress at once. "
            "The cycle time is the time between finished products, after a warm-up."
        )
    else:
        tools = any(worker.tool_change for worker in work.workers)
        yield "One product is made at a time." + " Changing back to the first tool is not counted." * tools
    if work.cell.takt:
        yield "Controllers aim at the shortest mean cycle, not at the fewest missed takts."


def _kept(people: People) -> Iterator[str]:
    work = people.work
    if people.is_manual.any():
        is_carried = work.cell.remember or work.products_at_once > 1
        yield (
            "A controller sees only when tasks start and end. What it estimates about a person stays in "
            f"memory, and is dropped after each {'shift' if is_carried else 'product'}. No policy or report "
            "holds it. Assigning work from a person's behaviour is regulated in the EU: get advice first."
        )
