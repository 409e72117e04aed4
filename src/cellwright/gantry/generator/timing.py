"""A generated line's times. All are drawn against the work that its busiest gantry has with a part."""

import math

from cellwright.gantry.generator.dice import Dice, tidy
from cellwright.gantry.generator.plan import Entry, Plan, Zone
from cellwright.gantry.rails import travel_time

# The slowest step's cycle over the busiest gantry's. Dispatching matters most below 1.
# Set-ups and failures come on top, so the weights lean to the low side.
_BALANCES = {(0.22, 0.35): 0.14, (0.35, 0.7): 0.42, (0.7, 1.3): 0.26, (1.3, 2): 0.05, (2, 5): 0.13}
_LONGEST_CYCLE_S = 1800
_USUAL_UPTIME = 0.9
_SHAPES = {"uniform": 3, "triangular": 3, "lognormal": 3, "erlang": 1.5, "samples": 1, "exponential": 0.7}


def add_times(dice: Dice, plan: Plan) -> None:
    handling = _add_handling(dice, plan)
    gantry_cycle = max(_work(zone, handling) for zone in plan.zones)
    machine_cycle = min(gantry_cycle * dice.spread(*dice.weighted(_BALANCES)), _LONGEST_CYCLE_S)
    cycle = max(gantry_cycle, machine_cycle)
    shape = _shape(dice, plan, 0.45)
    means = _add_process_times(dice, plan, machine_cycle, handling, shape)
    _add_part_times(dice, plan, means, shape)
    _add_set_ups(dice, plan, cycle)
    _add_side_times(dice, plan, cycle, machine_cycle)
    _add_arrivals(dice, plan, cycle)
    if not plan.style.is_deterministic:
        _add_failures(dice, plan, cycle)


def _shape(dice: Dice, plan: Plan, share_random: float) -> str:
    is_random = not plan.style.is_deterministic and dice.chance(share_random)
    return dice.weighted(_SHAPES) if is_random else "constant"


def _add_handling(dice: Dice, plan: Plan) -> float:
    """Returns the seconds for a pick and a drop."""
    pick = dice.spread(2, 10) * plan.style.pace
    drop = pick * dice.uniform(0.6, 1.4) if dice.chance(0.35) else pick
    swap = pick + drop * dice.uniform(0.3, 0.9) if dice.chance(0.25) else None
    shape = "constant" if _shape(dice, plan, 0.12) == "constant" else "uniform"

    def times(factor: float) -> Entry:
        means = {"pick": pick, "drop": drop, "swap": swap}
        return {key: dice.time(mean * factor, shape) for key, mean in means.items() if mean}

    plan.keys["handling"] = times(1)
    for group in dice.some(plan.groups, 0.2) if dice.chance(0.2) else ():
        group.keys["handling"] = times(dice.spread(0.5, 2))
    if plan.has("delay"):
        plan.keys["decision_delay"] = tidy(dice.spread(0.05, 0.6) * min(plan.style.pace, 3))
    return pick + drop


def _work(zone: Zone, handling: float) -> float:
    """Seconds a part: a pick and a drop for each carry, and a round trip."""
    carries = len(zone.steps) + 1
    places = [sum(s["position"] for s in group.stations) / group.count for group in zone.groups]
    places[0] = zone.groups[0].stations[0].get("exit", places[0])
    span = max(places) - min(places)

    def move(distance: float) -> float:
        return travel_time(distance, zone.gantry["speed"], zone.gantry["acceleration"] or math.inf)

    return carries * (handling + move(span / carries)) + move(span)


def _add_process_times(dice: Dice, plan: Plan, cycle: float, handling: float, shape: str) -> dict[str, float]:
    """Returns the mean time of each step whose machines are alike."""
    machines, route = plan.machines, plan.route
    mode = dice.weighted({"equal": 0.25, "by step": 0.55, "by machine": 0.2})
    lightest, slowest = dice.uniform(0.4, 0.95), dice.choice(machines)
    batched = dice.some(machines, 0.2) if plan.has("batches") else []
    uneven = dice.some([g for g in machines if g.count > 1], 0.5) if mode == "by machine" else []
    mixes_shapes = shape != "constant" and dice.chance(0.3)
    means = {}
    for group in machines:
        steps = group.keys.get("step", [group.name])
        mean = cycle * group.count * (1 if group is slowest else dice.uniform(lightest, 1))
        if mode == "equal":
            mean = cycle * min(other.count for other in machines)
        mean /= sum(map(route.count, steps))
        mean = max(_USUAL_UPTIME * mean - handling, 0.4 * mean)  # it also stands still while it is served
        if group in batched:
            group.keys["batch"] = dice.weighted({2: 6, 3: 2, 4: 2, 6: 0.5})
            mean *= group.keys["batch"]
            if dice.chance(0.5):
                group.keys["batch_wait"] = tidy(mean * dice.spread(0.2, 3))
        own_shape = _shape(dice, plan, 0.6) if mixes_shapes else shape
        if group in uneven:
            factors = [1, dice.uniform(1.5, 3.5), *(dice.uniform(1, 3) for _ in group.stations[2:])]
            dice.shuffle(factors)
            same_capacity = sum(1 / factor for factor in factors) / group.count
            for station, factor in zip(group.stations, factors, strict=True):
                station["time"] = dice.time(mean * factor * same_capacity, own_shape)
        else:
            group.keys["time"], means[group.name] = dice.time(mean, own_shape), mean
        if steps[1:]:
            group.keys["times"] = {steps[1]: dice.time(mean * dice.uniform(0.5, 1.2), own_shape)}
    return means


def _add_part_times(dice: Dice, plan: Plan, means: dict[str, float], shape: str) -> None:
    for part in plan.keys.get("parts", [])[1:]:
        steps = [step for step in means if step in (part.get("route") or plan.route)]
        if steps and dice.chance(0.8):
            part["times"] = {
                step: dice.time(means[step] * dice.spread(0.6, 1.5), shape) for step in dice.some(steps, 0.6)
            }


def _add_set_ups(dice: Dice, plan: Plan, cycle: float) -> None:
    shape = _shape(dice, plan, 0.25)
    if plan.has("part types") and dice.chance(0.65):
        lot = min(part.get("batch", 1) for part in plan.keys["parts"])
        for group in dice.some(plan.machines, 0.5):
            group.keys["changeover"] = dice.time(cycle * lot * dice.spread(0.04, 0.35), shape)
    for group in dice.some(plan.machines, 0.5) if plan.has("tool changes") else ():
        every = round(dice.spread(8, 150))
        time = dice.time(cycle * min(every * group.count * dice.spread(0.02, 0.12), 10), shape)
        group.keys["tool_change"] = {"every": every, "time": time}


def _add_side_times(dice: Dice, plan: Plan, cycle: float, machine_cycle: float) -> None:
    """Stations other than machines seldom hold a line back."""
    for group in plan.groups:
        if group.role == "turnover":
            group.keys["time"] = tidy(machine_cycle * dice.uniform(0.05, 0.4))
        elif group.role == "inspection":
            group.keys["capacity"] = dice.weighted({1: 3, 2: 2, 3: 1})
            group.keys["time"] = dice.time(cycle * dice.spread(0.7, 4), _shape(dice, plan, 0.4))
        elif group.role in ("buffer", "conveyor"):
            is_conveyor = group.role == "conveyor"
            capacity = round(dice.spread(2, 25) if is_conveyor else dice.spread(1, 12))
            group.keys["capacity"] = capacity
            if is_conveyor or (group.is_step and dice.chance(0.7)):
                group.keys["time"] = tidy(cycle * capacity * dice.spread(0.08, 0.7))


def _add_arrivals(dice: Dice, plan: Plan, cycle: float) -> None:
    if interval := dice.weighted({None: 0.55, (0.2, 0.85): 0.36, (1.0, 1.6): 0.09}):
        shape = _shape(dice, plan, 0.75)
        plan.groups[0].keys["arrivals"] = dice.time(cycle * dice.uniform(*interval), shape)


def _add_failures(dice: Dice, plan: Plan, cycle: float) -> None:
    def failures(availability: tuple[float, float], repair_cycles: tuple[float, float]) -> Entry:
        share, repair = dice.uniform(*availability), cycle * dice.spread(*repair_cycles)
        keys: Entry = {"mtbf": tidy(repair * share / (1 - share)), "mttr": tidy(repair)}
        return keys | ({"failures_on": "operating"} if plan.has("operating failures") else {})

    frequent, rare = ((0.85, 0.95), (0.4, 2)), ((0.9, 0.99), (3, 25))
    if sort := dice.weighted({None: 0.13, frequent: 0.5, rare: 0.37}):
        usual, are_alike = failures(*sort), dice.chance(0.5)
        for group in dice.some(plan.machines, dice.weighted({1: 0.8, 0.5: 0.2})):
            group.keys |= usual if are_alike else failures(*sort)
        for group in plan.groups:
            if group.role in ("conveyor", "turnover") and dice.chance(0.25):
                group.keys |= failures((0.97, 0.995), sort[1])
    if plan.has("gantry failures"):
        keys = failures((0.96, 0.997), (0.7, 10))
        for zone in dice.some(plan.zones, 0.8):
            zone.gantry |= keys
