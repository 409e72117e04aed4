"""Where a generated line's stations stand, and the gantries above them."""

from itertools import pairwise

from cellwright.gantry.generator.dice import Dice, tidy
from cellwright.gantry.generator.plan import Group, Plan, Stop, Zone


def lay_out(dice: Dice, plan: Plan) -> None:
    size = min(max(plan.style.pace, 0.15), 1.0)  # quick lines make small parts
    rails = _rails(dice, plan)
    plan.is_mirrored = dice.chance(0.12)
    usual_gap, unevenness = dice.spread(1.5, 6), dice.choice((0, 0, 0.25, 0.6))
    between_steps = dice.choice((1, dice.uniform(1, 1.6)))
    for number, stops in enumerate(rails, 1):
        gaps = [
            usual_gap
            * (1 + dice.uniform(-unevenness, unevenness))
            * (between_steps if before.station.get("step") != stop.station.get("step") else 1)
            for before, stop in pairwise(stops)
        ]
        gaps = [min(max(gap, 1.5), 8) for gap in gaps]
        if dice.chance(0.12):
            gaps[dice.randrange(len(gaps))] = dice.uniform(9, 20)
        for index, stop in enumerate(stops):
            distance = sum(gaps[index:] if plan.is_mirrored else gaps[:index])
            stop.station[stop.key] = round(distance * size, 2)
            if rails[1:]:
                stop.station["rail" if stop.key == "position" else "exit_rail"] = f"rail{number}"
    if plan.style.gantries > 1:
        plan.keys["clearance"] = tidy(size * dice.uniform(0.5, min(2.5, 1.15 * usual_gap)))
    _add_gantries(dice, plan, size)
    for zone in plan.zones:
        _set_reach(dice, plan, zone, next(stops for stops in rails if zone.stops[0] in stops))


def _rails(dice: Dice, plan: Plan) -> list[list[Stop]]:
    """Each rail's stops in the direction of flow. Also tells each zone its own."""
    drops = {group: [Stop(station) for station in group.stations] for group in plan.groups}
    picks = {g: [Stop(g.stations[0], "exit")] if g.role == "conveyor" else drops[g] for g in plan.groups}

    def stops_of(group: Group) -> list[Stop]:
        return drops[group] + (picks[group] if group.role == "conveyor" else [])

    mixable = [zone for zone in plan.zones if zone.inner[1:] or not plan.zones[1:]]
    mixed = dice.some(mixable, 0.4) if dice.chance(0.14) else []
    rails: list[list[Stop]] = [[]]
    for zone in plan.zones:
        first, inner, last = picks[zone.groups[0]], list(map(stops_of, zone.inner)), drops[zone.groups[-1]]
        if zone not in mixed:
            blocks = [first, *inner, last]
        elif not plan.zones[1:] and (not inner[1:] or dice.chance(0.5)):
            blocks = [first, last, *(_out_of_order(dice, inner) if dice.chance(0.6) else inner)]
        else:
            blocks = [first, *_out_of_order(dice, inner), last]
        zone.stops = [stop for block in blocks for stop in block]
        if zone.groups[0].changes_rail:
            rails.append([])
        rails[-1] += [stop for stop in zone.stops if stop not in rails[-1]]
    return rails


def _out_of_order(dice: Dice, blocks: list[list[Stop]]) -> list[list[Stop]]:
    """One machine of each step in turn, or out along the rail and back."""
    if (widest := max(map(len, blocks))) > 1 and dice.chance(0.5):
        return [block[index : index + 1] for index in range(widest) for block in blocks]
    return blocks[::2] + blocks[1::2][::-1] if blocks[2:] else blocks[::-1]


def _add_gantries(dice: Dice, plan: Plan, size: float) -> None:
    slowness = max(plan.style.pace, 1) ** dice.uniform(0.4, 1)
    speed = dice.spread(0.7, 4) / slowness
    acceleration = dice.spread(0.5, 5) / slowness / size if dice.chance(0.4) else None
    are_alike = dice.chance(0.8)
    grippers = [dice.weighted({2: 0.55, 1: 0.2, 0: 0.25})] * plan.style.gantries
    if not grippers[0]:
        grippers = [1, 2, *(dice.randint(1, 2) for _ in grippers[2:])]
        dice.shuffle(grippers)
    for number, (zone, count) in enumerate(zip(plan.zones, grippers, strict=False), 1):
        zone.gantry = {
            "name": f"g{number}",
            "rail": zone.stops[-1].station.get("rail"),
            "grippers": count,
            "speed": tidy(speed * (1 if are_alike else dice.uniform(0.75, 1.25))),
            "acceleration": acceleration and tidy(acceleration),
        }
    if plan.has("fixed roles"):
        for zone in dice.some([zone for zone in plan.zones if zone.unloaded], 0.7):
            own = [group for group in zone.unloaded if group in zone.inner] or zone.unloaded
            zone.gantry |= {"grippers": 2, "finished_after": dice.choice(own).name}


def _set_reach(dice: Dice, plan: Plan, zone: Zone, rail: list[Stop]) -> None:
    if plan.style.overlap == "free" or plan.style.gantries == 1:
        return
    first, last = rail.index(zone.stops[0]), rail.index(zone.stops[-1])
    if plan.style.overlap == "wide":
        first, last = max(first - dice.randint(0, 2), 0), min(last + dice.randint(0, 2), len(rail) - 1)
    zone.gantry["reach"] = sorted((rail[first].position, rail[last].position))
