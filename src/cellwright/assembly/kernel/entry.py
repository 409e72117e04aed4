"""The kernel's entry points. They release the GIL. In a batch, every array has a first axis for the run."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from cellwright.assembly.kernel import belief, loop, view
from cellwright.assembly.kernel import floor as physics
from cellwright.assembly.kernel import known as knowledge
from cellwright.assembly.kernel.records import (
    NONE,
    WAIT,
    Belief,
    Floor,
    Hidden,
    Known,
    Outlook,
    Progress,
    Records,
    Station,
)
from cellwright.core.jit import cached, jit, source_digest


class Batch(NamedTuple):
    known: Known
    hidden: Hidden
    truth: Outlook
    considered: Records  # OPTION: room to work in, shared by the runs


class Shown(NamedTuple):
    context: Records
    rows: Records
    keys: Records
    mask: Records


class Entry(NamedTuple):
    begin: Callable[..., object]
    advance: Callable[..., object]
    describe: Callable[..., object]
    allow: Callable[..., object]
    apply: Callable[..., object]
    estimate: Callable[..., object]


@jit
def _outlook(batch: Outlook, run: int) -> Outlook:
    return Outlook(batch.ways[run], batch.tasks[run], batch.resources[run])


@jit
def _known(batch: Known, run: int) -> Known:
    floor = batch.floor
    return Known(
        Floor(floor.clock[run], floor.queue[run], floor.items[run], floor.running[run], floor.tools[run]),
        Belief(batch.belief.sorts[run], batch.belief.skills[run]),
        _outlook(batch.outlook, run),
    )


@jit
def _hidden(batch: Hidden, run: int) -> Hidden:
    script = batch.first[run], batch.repeats[run], batch.whims[run], batch.sort[run]
    return Hidden(
        batch.run[run],
        batch.attempts[run],
        script[0],
        script[1],
        script[2],
        script[3],
        batch.finished[run],
        batch.worked[run],
        batch.log[run],
        batch.plan[run % len(batch.plan)],  # one may serve all
    )


def _entry_points(digest: int) -> Entry:
    # Each returns the digest only to close over it, which makes it part of the cache key.

    @cached
    def begin(station: Station, batch: Batch, which: Records) -> int:
        for run in which:
            loop.begin(
                station, _known(batch.known, run), _hidden(batch.hidden, run), _outlook(batch.truth, run)
            )
        return digest

    @cached
    def advance(
        station: Station, batch: Batch, which: Records, rule: int, answers: Records, budgets: Records
    ) -> int:
        for index, run in enumerate(which):
            known, hidden, truth = (
                _known(batch.known, run),
                _hidden(batch.hidden, run),
                _outlook(batch.truth, run),
            )
            loop.advance(
                station,
                known,
                hidden,
                truth,
                batch.considered,
                rule,
                answers[index],
                budgets[index],
            )
        return digest

    @cached
    def describe(station: Station, batch: Batch, which: Records, shown: Shown) -> int:
        for index, run in enumerate(which):
            keys, mask = shown.keys[index], shown.mask[index]
            if batch.hidden.run[run, 0].progress == Progress.DONE:
                view.describe_end(keys, mask)
            else:
                context, rows = shown.context[index], shown.rows[index]
                view.describe(station, _known(batch.known, run), batch.considered, context, rows, keys, mask)
        return digest

    @cached
    def allow(station: Station, batch: Known, run: int, mask: Records) -> int:
        floor = _known(batch, run).floor
        mask[WAIT] = physics.may_wait(floor)
        for number in range(len(station.ways)):
            way = station.ways[number]
            mask[number + 1] = physics.is_ready(floor, way.task) and physics.is_allowed(station, floor, way)
        return digest

    @cached
    def apply(station: Station, known: Known, run: int, events: Records) -> int:
        """Events from elsewhere, such as a log."""
        for entry in events:
            knowledge.apply(station, _known(known, run), entry.time, entry.event, entry.subject, entry.target)
        return digest

    @cached
    def estimate(station: Station, people: Belief, views: Records, way: int, seconds: float) -> int:
        """Takes in one time, or starts afresh if there is no way."""
        if way == NONE:
            belief.forget(station, people)
        else:
            belief.observe(station, people, way, seconds)
        belief.foresee(station, people, views)
        return digest

    return Entry(begin, advance, describe, allow, apply, estimate)


_KERNEL = Path(__file__).parent
_SOURCES = [*_KERNEL.glob("*.py"), _KERNEL.parent / "limits.py"]
begin, advance, describe, allow, apply, estimate = _entry_points(source_digest(_SOURCES))
