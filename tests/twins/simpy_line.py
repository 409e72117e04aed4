"""A gantry line in plain SimPy, from a cell as plain data. It shares no code with the kernel.

At one instant the machines come first, then the gantries decide in rail order, then moves start.
"""

import math
import random
from itertools import count, groupby

import simpy
from simpy.events import NORMAL

from twins import layouts
from twins.simpy_control import RULES, decide, next_move, same_place


def simulate(cell, rule, duration, seed=0):
    """Parts an hour in one run from empty."""
    return Line(cell, rule, seed).run(duration).delivered * 3600 / duration


def trace(cell, rule, duration, seed=0, outages=None):
    """The rows of one run. `outages` replaces drawn failures: each station's (start, end) pairs, by name."""
    return Line(cell, rule, seed, outages, traced=True).run(duration).rows


def supports(cell):
    """Each gantry has one stretch of the route to itself, so that none can wait for another in a circle."""
    carriers = [{index for _, index, _ in legs} for legs in layouts.usable_legs(cell)]
    shifts = [carrier for carrier, _ in groupby(map(min, carriers))]
    return all(len(stage) == 1 for stage in carriers) and len(shifts) == len(set(shifts))


def sampler(time, rng):
    match time:
        case {"uniform": [low, high]}:
            return lambda: rng.uniform(low, high)
        case {"triangular": [low, mode, high]}:
            return lambda: rng.triangular(low, high, mode)
        case {"exponential": mean}:
            return lambda: rng.expovariate(1 / mean)
        case {"erlang": [mean, phases]}:
            return lambda: rng.gammavariate(phases, mean / phases)
        case {"lognormal": [mean, deviation]}:
            variance = math.log(1 + (deviation / mean) ** 2)
            return lambda: rng.lognormvariate(math.log(mean) - variance / 2, math.sqrt(variance))
        case {"samples": values}:
            return lambda: rng.choice(values)
    return lambda: time


def drawn_outages(spec, rng):
    mtbf, mttr = spec["mtbf"], spec["mttr"]
    up = sampler(mtbf if isinstance(mtbf, dict) else {"exponential": mtbf}, rng)
    repair = sampler(mttr if isinstance(mttr, dict) or not mttr else {"erlang": [mttr, 2]}, rng)
    end = 0.0
    while True:
        start = end + up()
        end = start + repair()
        yield start, end


class Turn(simpy.Event):
    """Happens now, but after all ordinary events of this instant and all turns of a lower rank."""

    def __init__(self, env, rank):
        super().__init__(env)
        self._ok, self._value = True, None
        env.schedule(self, NORMAL + 1 + rank)


class Station:
    """As it stands, an output. Inputs and machines add to it."""

    is_machine = False

    def __init__(self, line, spec, stage):
        self.line, self.env, self.stage = line, line.env, stage
        self.name, self.position = spec["name"], spec["position"]
        handling = layouts.handling(line.cell, spec)
        self.handling = {action: sampler(time, line.rng) for action, time in handling.items()}
        self.mean_repair = layouts.mean(spec.get("mttr", 0))
        self.unloader = None
        self.watchers = []  # the gantries that reach it
        self.ready = 0  # parts that can be picked
        self.part = None  # a machine's part, from the start of its drop to the start of its pick
        self.down = False

    def notify(self):
        for gantry in self.watchers:
            gantry.wake()

    def break_down(self, outages):
        for start, end in outages:
            yield self.env.timeout(start - self.env.now)
            self.down, self.repair = True, self.env.timeout(end - start)
            self.line.record(self.name, "down", end - start, self, self.position)
            self.halt()
            self.notify()
            yield self.repair
            self.down = False
            self.notify()

    def halt(self):
        """Only a machine has work to stop."""

    def time_left(self):
        return self.mean_repair if self.down else 0.0

    def receive(self):
        self.line.delivered += 1


class Input(Station):
    def __init__(self, line, spec, stage):
        super().__init__(line, spec, stage)
        self.last_pick = 0.0
        if "arrivals" in spec:
            self.mean_gap = layouts.mean(spec["arrivals"])
            self.env.process(self.supply(sampler(spec["arrivals"], line.rng)))
        else:
            self.ready = math.inf

    def supply(self, gap):
        while True:
            yield self.env.timeout(gap())
            self.ready += 1
            if self.ready == 1:
                self.notify()

    def time_left(self):
        return max(self.last_pick + self.mean_gap - self.env.now, 0.0)

    def release(self):
        self.ready -= 1
        self.last_pick = self.env.now
        return next(self.line.part_numbers)


class Machine(Station):
    is_machine = True

    def __init__(self, line, spec, stage):
        super().__init__(line, spec, stage)
        self.work_time, self.mean_work = sampler(spec["time"], line.rng), layouts.mean(spec["time"])
        self.job = None
        self.worked = 0.0  # on this part, up to the last failure
        self.running_since = None

    def receive(self):
        self.job = self.env.process(self.work(self.work_time()))

    def work(self, needed):
        while not self.ready:
            while self.down:
                yield self.repair
            self.running_since = self.env.now
            try:
                yield self.env.timeout(max(needed - self.worked, 0.0))
                self.ready = 1
            except simpy.Interrupt:
                self.worked += self.env.now - self.running_since
            self.running_since = None
        self.job, self.worked = None, 0.0
        self.notify()

    def halt(self):
        if self.running_since is not None:
            self.job.interrupt()

    def time_left(self):
        """By the nominal figures: a controller does not know the drawn ones."""
        left = super().time_left()
        if self.part and not self.ready:
            running = 0.0 if self.running_since is None else self.env.now - self.running_since
            left += max(self.mean_work - self.worked - running, 0.0)
        return left

    def release(self):
        part, self.part, self.ready = self.part, None, 0
        return part


class Gantry:
    def __init__(self, line, spec, index, position):
        self.line, self.env, self.spec, self.index = line, line.env, spec, index
        self.name, self.grippers = spec["name"], spec["grippers"]
        self.swaps = line.rule == "swap" and self.grippers == 2
        self.served, self.neighbours = [], []
        self.parts = []  # (number, next stage), the longest held first
        self.origin = self.position = position  # during a move, `position` is the destination
        self.station = None
        self.departed = 0.0
        self.target = self.ticket = None  # the station that it has asked to go to, and its place in the queue
        self.order = None  # while it stands idle, the event that ends that: a destination, or None to decide
        self.last_action = "wait"

    def travel_time(self, position):
        return layouts.move_time(self.spec, abs(position - self.position))

    def station_here(self):
        return next((s for s in self.served if same_place(s.position, self.position)), None)

    def is_held_up(self):
        return self.target is not None and not same_place(self.target.position, self.position)

    def wake(self):
        if self.order and not self.target:
            self.give_order(None)

    def give_order(self, destination):
        if destination is not None:
            self.origin, self.position, self.departed = self.position, destination, self.env.now
        self.order.succeed(destination)
        self.order = None

    def operate(self):
        self.station = self.station_here()
        self.line.record(self.name, "place", 0.0, None, self.position)
        while True:
            yield Turn(self.env, self.index)
            action, station = decide(self)
            if action == "pick":
                yield from self.pick(station)
            elif action == "drop":
                yield from self.drop(station)
            elif action == "move":
                yield from self.go_to(station)
            else:
                yield from self.stand_by()

    def pick(self, station):
        part = station.release()
        self.parts.append((part, station.stage + 1))
        self.pick_time = station.handling["pick"]()
        yield from self.act("pick", self.pick_time, part)
        station.notify()

    def drop(self, station):
        held = next(held for held in self.parts if held[1] == station.stage)
        self.parts.remove(held)
        if station.is_machine:
            station.part = held[0]
        if self.last_action == "pick" and "swap" in station.handling:
            seconds = max(station.handling["swap"]() - self.pick_time, 0.0)
        else:
            seconds = station.handling["drop"]()
        yield from self.act("drop", seconds, held[0])
        station.receive()
        station.notify()

    def go_to(self, station):
        self.target, self.ticket = station, next(self.line.tickets)
        while self.is_held_up():
            yield from self.stand_by()
        self.station, self.target, self.last_action = station, None, "move"

    def stand_by(self):
        """Until something happens nearby, or traffic control sends it somewhere."""
        self.order, self.last_action = self.env.event(), "wait"
        self.line.call_traffic_control()
        if (yield self.order) is not None:
            self.station = self.station_here()
            yield from self.act("move", self.travel_time(self.origin))

    def act(self, action, seconds, part=None):
        self.line.record(self.name, action, seconds, self.station, self.position, part)
        yield self.env.timeout(seconds)
        self.last_action = action
        for neighbour in self.neighbours:
            neighbour.wake()


class Line:
    def __init__(self, cell, rule, seed, outages=None, traced=False):
        if rule not in RULES:
            raise ValueError(f"the twin has the rules {RULES}, not {rule!r}")
        if not supports(cell):
            raise ValueError("the twin needs one gantry to unload each step, and no part to come back to one")
        self.env, self.rng = simpy.Environment(), random.Random(seed)
        self.cell, self.rule, self.clearance = cell, rule, cell.get("clearance", 0.0)
        self.rows = [] if traced else None
        self.delivered = 0
        self.part_numbers, self.tickets = count(1), count()
        self.traffic_called = False
        places = layouts.start_places(cell)
        self.gantries = [Gantry(self, spec, i, places[i]) for i, spec in enumerate(cell["gantries"])]
        self.stages = self._build_stages(outages)
        stations = sorted((s for stage in self.stages for s in stage), key=lambda s: s.position)
        for gantry, reach in zip(self.gantries, layouts.reaches(cell), strict=True):
            gantry.neighbours = [other for other in self.gantries if abs(other.index - gantry.index) == 1]
            for station in stations:
                loader = self.stages[station.stage - 1][0].unloader
                if gantry in (loader, station.unloader):
                    gantry.served.append(station)
                if layouts.within(reach, station.position):
                    station.watchers.append(gantry)
            self.env.process(gantry.operate())

    def _build_stages(self, outages):
        legs = layouts.usable_legs(self.cell)
        used = {end["name"] for stage in legs for source, _, target in stage for end in (source, target)}
        stages = []
        for stage, specs in enumerate(layouts.stages(self.cell)):
            kind = Input if stage == 0 else Station if stage == len(legs) else Machine
            stages.append([])
            for spec in sorted((s for s in specs if s["name"] in used), key=lambda s: s["position"]):
                station = kind(self, spec, stage)
                stages[-1].append(station)
                if stage < len(legs):
                    station.unloader = self.gantries[legs[stage][0][1]]
                if "mtbf" in spec:
                    spans = drawn_outages(spec, self.rng) if outages is None else outages[station.name]
                    self.env.process(station.break_down(spans))
        return stages

    def run(self, duration):
        self.env.run(math.nextafter(duration, math.inf))  # a drop that ends at the last instant counts
        return self

    def record(self, resource, event, seconds, station, position, part=None):
        if self.rows is not None:
            now, name = self.env.now, station.name if station else ""
            row = {"start": now, "end": now + seconds, "resource": resource, "event": event}
            self.rows.append(row | {"station": name, "position": position, "part": part})

    def call_traffic_control(self, _event=None):
        if not self.traffic_called:
            self.traffic_called = True
            Turn(self.env, len(self.gantries)).callbacks.append(self._start_moves)

    def _start_moves(self, _event):
        self.traffic_called = False
        while move := next_move(self):
            delay, gantry, destination = move
            if delay:
                self.env.timeout(delay).callbacks.append(self.call_traffic_control)
                return
            gantry.give_order(destination)
