"""Awkward gantry cells to test on, as plain data, and the stages of those with one plain route."""

import math
import random
from itertools import pairwise

from twins.facts import handling as handling
from twins.facts import mean as mean
from twins.facts import move_time as move_time
from twins.facts import narrowed, reaches, within
from twins.facts import ramp_and_cruise as ramp_and_cruise
from twins.facts import start_places as start_places
from twins.flow import lone_passage as lone_passage
from twins.real_layouts import RealLine


def stages(cell):
    """The stations at each stop of a part's journey: the inputs, each step's machines, the outputs."""
    stops = [("role", "input"), *(("step", step) for step in cell["route"]), ("role", "output")]
    return [[station for station in cell["stations"] if station.get(key) == value] for key, value in stops]


def usable_legs(cell):
    """Stage by stage, each (source, gantry's index, target) that lies on a whole path through the line."""
    spans = reaches(cell)
    legs = [
        [
            (source, index, target)
            for source in sources
            for target in targets
            for index, reach in enumerate(spans)
            if within(reach, source["position"]) and within(reach, target["position"])
        ]
        for sources, targets in pairwise(stages(cell))
    ]
    for stage in range(1, len(legs)):
        fed = {target["name"] for _, _, target in legs[stage - 1]}
        legs[stage] = [leg for leg in legs[stage] if leg[0]["name"] in fed]
    for stage in reversed(range(len(legs) - 1)):
        drained = {source["name"] for source, _, _ in legs[stage + 1]}
        legs[stage] = [leg for leg in legs[stage] if leg[2]["name"] in drained]
    return legs


def generate_real(seed):
    """Like `generate`, with a random choice of the features of real lines."""
    rng = random.Random(seed)
    times, cell = _Times(rng), None
    while cell is None:
        cell = RealLine(rng, times, _stated_reaches).build()
    return {"name": f"Real layout {seed}"} | cell


def generate(seed):
    """A cell that some policy can run, and that is as awkward as the rules allow."""
    rng = random.Random(seed)
    count = rng.choice([1, 2, 2, 3, 3, 4, 5, 6])
    # The rail is laid out in whole ticks. Ticks of 0.1 m put stations a rounding error from a reach's end.
    tick_m, origin = rng.choice([0.1, 0.25, 0.25, 0.5]), rng.choice([0, 0, 0, -30, 70])
    clearance = rng.choice([1, 2, 4, 4, 8, 16, 24])
    length = count * rng.randint(12, 40) + clearance * (count - 1)
    path = None
    while path is None:
        stated = _stated_reaches(rng, count, length, clearance)
        path = _walk(rng, narrowed(stated, clearance), length)

    def metres(ticks):
        return round((origin + ticks) * tick_m, 6)

    times = _Times(rng)
    route = [f"p{step}" for step in range(1, len(path) - 1)]
    cell = {"kind": "gantry", "name": f"Layout {seed}", "handling": times.handling(rng.random() < 0.4)}
    if count > 1:
        cell["clearance"] = round(clearance * tick_m, 6)
    cell |= {"stations": [], "route": route, "gantries": []}

    names = {}
    for stage, places in enumerate(_with_parallels(rng, path, length)):
        for letter, place in zip("abcd", places, strict=False):
            if stage in (0, len(path) - 1):
                role = "output" if stage else "input"
                station = {"name": f"{role}-{letter}", "role": role}
            else:
                station = {"name": f"M{stage}{letter}", "step": route[stage - 1]}
            names[place] = station["name"]
            station |= {"position": metres(place)} | times.station(station, "swap" in cell["handling"])
            cell["stations"].append(station)
    if rng.random() < 0.7:
        cell["stations"].sort(key=lambda station: station["position"])

    grippers = rng.choice([[1], [2], [1, 2], [1, 2]])
    for number, reach in enumerate(stated, start=1):
        gantry = {"name": f"g{number}", "grippers": rng.choice(grippers)} | times.drive()
        if math.isfinite(reach[0]):
            gantry["reach"] = [names.get(limit, metres(limit)) for limit in reach]
        cell["gantries"].append(gantry)
    return cell


def _stated_reaches(rng, count, length, clearance):
    """Zones that overlap by anything from a single point to the whole rail."""
    unbounded_share = rng.choice([0, 0, 0, 0.3, 1])
    borders = [length * index // count for index in range(count + 1)]
    overlaps = [0, 2, clearance, clearance + 4, 12, length]
    return [
        (-math.inf, math.inf)
        if rng.random() < unbounded_share
        else (max(0, low - rng.choice(overlaps)), min(length, high + rng.choice(overlaps)))
        for low, high in pairwise(borders)
    ]


def _walk(rng, spans, length):
    """Places from input to output, each two in a row within one gantry's reach. None if there is no room."""
    zones = [set(range(max(low, 0), min(high, length) + 1)) for low, high in spans]
    if not all(zones):
        return None
    heading, turn_share = rng.choice([1, 1, -1]), rng.choice([0, 0.2, 0.5])
    carrier = rng.choice([0 if heading > 0 else len(zones) - 1] * 3 + [rng.randrange(len(zones))])
    path = []
    for _ in range(rng.randint(max(3, len(zones) + 1), len(zones) + 6)):
        if rng.random() < turn_share or not 0 <= carrier + heading < len(zones):
            heading = -heading
        hands_over = path and len(zones) > 1 and rng.random() < 0.75
        taker = carrier + heading if hands_over and 0 <= carrier + heading < len(zones) else carrier
        free = sorted((zones[carrier] & zones[taker]) - set(path))
        if not free:
            taker, free = carrier, sorted(zones[carrier] - set(path))
        if not free:
            return None
        path.append(rng.choice([free[0], free[-1], *rng.choices(free, k=3)]))
        carrier = taker
    return path


def _with_parallels(rng, path, length):
    """Each stage's places. Those added lie close by or anywhere, so some are dead ends or out of reach."""
    taken = set(path)
    most = rng.choice([0, 1, 1, 2, 3])
    for stage, place in enumerate(path):
        places = [place]
        extra = rng.randint(0, most) if 0 < stage < len(path) - 1 else int(rng.random() < 0.15)
        for _ in range(extra):
            other = rng.choice([place + rng.randint(-4, 4), rng.randint(-3, length + 3)])
            if other not in taken:
                taken.add(other)
                places.append(other)
        yield places


class _Times:
    """Draws one cell's times and speeds. The shares differ by cell, so that some cells are all of a sort."""

    def __init__(self, rng):
        self.rng = rng
        self.scale = rng.choice([0.2, 1, 1, 1, 5, 20])
        self.slowness = rng.choice([1, self.scale])
        self.zero_share = rng.choice([0, 0, 0.15, 0.15, 0.5, 1])
        self.random_share = rng.choice([0, 0.3, 0.9])
        self.failing_share = rng.choice([0, 0.3, 1])
        self.accelerating_share = rng.choice([0, 0.5, 1])

    def seconds(self, low, high):
        return round(
            self.rng.choice([self.rng.randint(low, high), self.rng.uniform(low, high)]) * self.scale, 3
        )

    def spread(self, average):
        """A constant or a distribution with this mean."""
        if not average or self.rng.random() >= self.random_share:
            return average
        width = average * self.rng.choice([0.125, 0.5, 1])
        return self.rng.choice(
            [
                {"uniform": [average - width, average + width]},
                {"triangular": [average - width, average - width / 2, average + 1.5 * width]},
                {"exponential": average},
                {"erlang": [average, self.rng.randint(1, 5)]},
                {"lognormal": [average, width]},
                {"samples": [average - width, average, average + width]},
            ]
        )

    def seconds_or_zero(self, low, high):
        return 0 if self.rng.random() < self.zero_share else self.seconds(low, high)

    def handling(self, with_swap):
        means = {"pick": self.seconds_or_zero(1, 6), "drop": self.seconds_or_zero(1, 6)}
        if with_swap:
            means["swap"] = means["pick"] + self.seconds_or_zero(1, 4)
        return {action: self.spread(average) for action, average in means.items()}

    def station(self, station, cell_swaps):
        rng, keys = self.rng, {}
        if "step" in station:
            keys["time"] = self.spread(self.seconds_or_zero(1, rng.choice([10, 40, 120])))
        if station.get("role") == "input" and rng.random() < 0.5:
            keys["arrivals"] = self.spread(self.seconds(2, rng.choice([15, 60, 400])))
        if rng.random() < self.failing_share * (1 if "step" in station else 0.2):
            keys |= {"mtbf": self.seconds(60, 900), "mttr": self.spread(self.seconds(2, 50))}
        if rng.random() < 0.2:
            keys["handling"] = self.handling(cell_swaps or rng.random() < 0.3)
        return keys

    def drive(self):
        keys = {"speed": self.rng.choice([0.3, 1, 2, 2, 3.5, 5]) / self.slowness}
        if self.rng.random() < self.accelerating_share:
            keys["acceleration"] = self.rng.choice([0.2, 1, 2.5, 10]) / self.slowness**2
        return keys
