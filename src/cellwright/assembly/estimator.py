"""The running estimate of the people at a station, on its own."""

from cellwright.assembly import packing
from cellwright.assembly.kernel import entry
from cellwright.assembly.kernel.records import NONE
from cellwright.assembly.people import People
from cellwright.core.process import Floats


class Estimator:
    def __init__(self, people: People) -> None:
        self._station = packing.pack(people, 1.0)
        self._belief, self._views = packing.beliefs(self._station), packing.outlooks(self._station).ways
        self.reset()

    @property
    def expected(self) -> Floats:
        """[ways] mean seconds for these people, with rework."""
        times: Floats = self._views["time"].copy()
        return times

    def observe(self, way: int, seconds: float) -> None:
        """A first attempt took this long."""
        entry.estimate(self._station, self._belief, self._views, int(way), float(seconds))

    def reset(self) -> None:
        self.observe(NONE, 0.0)
