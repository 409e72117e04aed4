"""What a generated line does: its steps, each gantry's share of them, and the stations beside them."""

from collections.abc import Iterator
from itertools import count

from cellwright.gantry.generator.dice import Dice
from cellwright.gantry.generator.plan import MOST_STOPS, Group, Plan, Style, Zone

_STEPS_A_GANTRY = {1: 0.17, 2: 0.36, 3: 0.28, 4: 0.15, 5: 0.04}
_MACHINES_A_STEP = {1: 0.32, 2: 0.42, 3: 0.21, 4: 0.05}


def plan_flow(dice: Dice, style: Style) -> Plan:
    numbers = count(1)
    plan = Plan(style, _zones(dice, style, numbers))
    _add_side_stations(dice, plan, numbers)
    for zone in plan.zones:
        _trim(zone, MOST_STOPS - 3 * (style.overlap == "wide"))
        zone.steps = [group.name for group in zone.inner if group.is_step]
    if plan.has("revisits"):
        for zone in dice.some([z for z in plan.zones if sum(g.role is None for g in z.inner) > 1], 0.25):
            _add_revisit(dice, zone)
    if plan.has("part types"):
        _add_part_types(dice, plan)
    for group in plan.groups:
        job = {"step": group.name} if group.is_step else {"after": group.after}
        for letter in "ABCD"[: group.count]:
            name = group.name.capitalize() + letter * (group.count > 1)
            group.stations.append({"name": name, "role": group.role} | job)
    return plan


def _zones(dice: Dice, style: Style, numbers: Iterator[int]) -> list[Zone]:
    # A designer gives the gantries of one line much the same work.
    usual_steps = dice.randint(1, 2) if style.overlap == "free" else dice.weighted(_STEPS_A_GANTRY)
    usual_machines, likeness = dice.weighted(_MACHINES_A_STEP), dice.choice((0, 0.5, 1))

    def machines() -> Group:
        parallel = usual_machines if dice.chance(likeness) else dice.weighted(_MACHINES_A_STEP)
        return Group(f"op{next(numbers)}", count=parallel)

    links = dict.fromkeys(range(style.gantries - 1), "machines")
    for feature, share in (("shelves", dice.choice((0.5, 1))), ("conveyors", 0.3), ("rails", 0.2)):
        if feature in style.features:
            links |= dict.fromkeys(dice.some(list(links), share), feature)
    zones, first = [], Group("in", "input")
    for index in range(style.gantries):
        link = links.get(index)
        steps = min(usual_steps + dice.weighted({-1: 0.2, 0: 0.65, 1: 0.15}), 5)
        shared = (first.role is None) + (link == "machines")
        least = 2 if "revisits" in style.features and index == 0 else int(not shared)
        groups = [first, *(machines() for _ in range(max(steps - shared, least)))]
        if link is None:
            first = Group("out", "output")
        elif link == "machines":
            first = machines()
        else:
            role = "buffer" if link == "shelves" else "conveyor"
            after = groups[-1].name if dice.chance(0.7) else None
            first = Group(f"{role}{next(numbers)}", role, after=after, changes_rail=link == "rails")
        zones.append(Zone([*groups, first]))
    return zones


def _add_side_stations(dice: Dice, plan: Plan, numbers: Iterator[int]) -> None:
    def insert(zone: Zone, role: str, behind: Group, after: str | None = None) -> Group:
        group = Group(f"{role}{next(numbers)}", role, after=after)
        zone.groups.insert(zone.groups.index(behind) + 1, group)
        return group

    zones = [zone for zone in plan.zones if zone.unloaded]
    stops_on_route = {"turnover": "turnover", "buffer steps": "buffer"}
    if plan.style.gantries == 1:
        stops_on_route["conveyors"] = "conveyor"
    for feature, role in stops_on_route.items():
        for zone in dice.some(zones, 0.2) if plan.has(feature) else ():
            added = insert(zone, role, dice.choice(zone.unloaded))
            if zone.groups[-1].after and zone.groups[-2] is added:
                zone.groups[-1].after = added.name
    for zone in dice.some(zones, 0.6) if plan.has("optional buffers") else ():
        steps = [group for group in zone.groups[:-1] if group.role in (None, "input")]
        for group in dice.some([group for group in steps if group.name != zone.groups[-1].after], 0.25):
            insert(zone, "buffer", group, after=group.role or group.name)
    for zone in dice.some(zones, 0.25) if plan.has("inspection") else ():
        checked = dice.choice(zone.unloaded)
        drawer = insert(zone, "inspection", checked)
        checked.keys["inspect"] = {"every": round(dice.spread(4, 50)), "at": drawer.name.capitalize()}
        if plan.has("scrap") and dice.chance(0.4):
            drawer.keys["scrap"] = dice.spread(0.02, 0.2)
            insert(zone, "scrap", drawer)
    for zone in dice.some(zones, 0.25) if plan.has("scrap") else ():
        source = dice.choice(zone.unloaded)
        source.keys["scrap"] = dice.spread(0.005, 0.1)
        if not any(group.role == "scrap" for group in zone.groups):
            insert(zone, "scrap", dice.choice((source, zone.groups[-2])))


def _trim(zone: Zone, most_stops: int) -> None:
    while sum(group.count for group in zone.groups) > most_stops:
        widest = max(zone.groups, key=lambda group: group.count)
        if widest.count == 1:
            return
        widest.count -= 1


def _add_revisit(dice: Dice, zone: Zone) -> None:
    """Parts come back to a step's machines, for the same step or for another."""
    *earlier, last = (group for group in zone.inner if group.role is None)
    group = dice.choice(earlier)
    step = group.name
    if dice.chance(0.4):
        step += "b"
        group.keys["step"] = [group.name, step]
    zone.steps.insert(zone.steps.index(last.name) + 1, step)
    if zone.groups[-1].after:
        zone.groups[-1].after = zone.steps[-1]


def _add_part_types(dice: Dice, plan: Plan) -> None:
    parts = plan.keys["parts"] = [{"name": name} for name in "PQRS"[: dice.weighted({2: 5, 3: 3, 4: 1})]]
    has_lots, has_shares, has_routes = dice.chance(0.65), dice.chance(0.6), dice.chance(0.45)
    followed = {group.after for group in plan.groups}
    skippable = [step for zone in plan.zones for step in zone.steps if step not in followed]
    for index, part in enumerate(plan.keys["parts"]):
        if has_lots:
            part["batch"] = round(dice.spread(3, 40))
        if has_shares:
            part["share"] = dice.randint(1, 5)
        if has_routes and index:
            skipped = dice.some(skippable, 0.15)
            part["route"] = [step for step in plan.route if step not in skipped] or None
    for group, key in ((plan.groups[0], "input"), (plan.groups[-1], "output")):
        if dice.chance(0.2):
            group.count = 2
            for index, part in enumerate(parts):
                part[key] = group.name.capitalize() + "AB"[index % 2]
