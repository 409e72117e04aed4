"""The few made-up operators with whom a report shows how a controller adapts."""

import copy
import math
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from cellwright.assembly.people import People
from cellwright.assembly.script import Script, drawn, steady

PERCENTILE = 0.9  # of pace, for the slow operator; the fast one lies as far on the other side
MOST_PROFILES = 3


@dataclass(frozen=True)
class Operator:
    """Stands for every person at the station."""

    name: str  # as a title
    phrase: str  # after "with"
    note: str = ""
    pace: float = 1.0
    sort: int = 0

    def steady(self, people: People, products: int) -> Script:
        return steady(people, self.pace, self.sort, products)

    def drawn(self, people: People, runs: range, seed: int, products: int) -> Script:
        """Pace and sort are this operator's. Skills, luck and rework vary, alike for every operator."""
        alike = copy.copy(people)
        alike.pace_spread = np.zeros_like(people.pace_spread)
        alike.shares = np.eye(len(people.shares))[self.sort]
        alike.factors = people.factors * self.pace
        return drawn(alike, runs, seed, products)


def cast(people: People) -> list[Operator]:
    """Only one if neither profiles nor pace tell people apart."""
    if len(profiles := _profiles(people)) > 1:
        return profiles
    spreads = people.pace_spread[people.part.any(axis=0)]
    if not spreads.any():
        return [Operator("At mean times", "mean times")]
    spread, far = float(spreads.mean()), NormalDist().inv_cdf(PERCENTILE)
    noun = "operator" if len(spreads) == 1 else "team"
    notes = {
        "slow": (far, f"{1 - PERCENTILE:.0%} of people are slower"),
        "typical": (0.0, "half of people are slower"),
        "fast": (-far, f"{1 - PERCENTILE:.0%} of people are faster"),
    }
    found = []
    for word, (deviations, note) in notes.items():
        pace = math.exp(spread * deviations - spread**2 / 2)
        note = f"takes {pace:.0%} of the mean times; {note}"
        found.append(Operator(f"{word.capitalize()} {noun}", f"a {word} {noun}", note, pace))
    return found


def _profiles(people: People) -> list[Operator]:
    """Those that differ. Of many: the slowest, the fastest and the one in the middle."""
    profiles = people.work.cell.profiles or ()
    distinct: dict[bytes, int] = {}
    for sort in range(len(profiles)):
        distinct.setdefault(people.factors[sort].tobytes() + people.habits[sort].tobytes(), sort)
    sorts = list(distinct.values())
    if len(sorts) > MOST_PROFILES:
        sorts.sort(key=lambda sort: -people.factors[sort] @ people.nominal)
        sorts = [sorts[0], sorts[len(sorts) // 2], sorts[-1]]
    return [
        Operator(
            profiles[sort].name,
            f"the profile “{profiles[sort].name}”",
            f"{people.shares[sort]:.0%} of people",
            sort=sort,
        )
        for sort in sorts
    ]
