"""The built-in policy on generated lines that it has not seen: python benchmarks/unseen_lines.py

On each line, `general` and every rule meet the same 8 runs of half the default length. The best rule is the
best on those very runs, which favours the rules. Where `general` is over 1% behind, `evaluate`'s default is
run too.
"""

import argparse
from typing import NamedTuple

import numpy as np

import cellwright
from cellwright.gantry.generator import generate

MOST_GANTRIES = 12
RUNS, EFFORT = 8, 0.5  # the second is a share of the default length
TOLERANCE = 0.01


class Finding(NamedTuple):
    seed: int
    gantries: int
    rule: str
    headroom: float  # from the rule to the bound, as a share of the rule
    is_gantry_bound: bool
    lead: float
    margin: float
    default_lead: float
    fallback_share: float
    stalled_runs: int


def examine(seed: int, policy: str) -> Finding:
    cell = generate(seed, MOST_GANTRIES)
    bench = cellwright.check(cell).bench
    horizon = bench.horizon(effort=EFFORT)
    length = {"runs": RUNS if bench.is_random else 1, "warmup": horizon.warmup, "duration": horizon.duration}
    rules = (cellwright.evaluate(cell, name, **length) for name in bench.baselines)
    own, ruled = cellwright.evaluate(cell, policy, **length), max(rules, key=lambda each: each.estimate.mean)
    gap, size = own.less(ruled), ruled.estimate.mean
    lead, margin = gap.mean / size, gap.margin / size
    default = cellwright.evaluate(cell, **length) if lead < -TOLERANCE else own
    return Finding(
        seed,
        len(cell.gantries),
        ruled.policy,
        bench.bound / size - 1,
        bench.bottleneck.startswith("gantr"),
        lead,
        margin,
        default.estimate.mean / size - 1,
        own.fallback_share,
        own.stalled_runs,
    )


def summarise(label: str, findings: list[Finding]) -> None:
    if findings:
        leads = np.array([each.lead for each in findings])
        print(
            f"| {label} | {len(leads)} | {np.median(leads):+.1%} | {leads.mean():+.1%} | {leads.min():+.1%} "
            f"| {leads.max():+.1%} | {(leads < -TOLERANCE).sum()} |"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lines", type=int, default=200)
    parser.add_argument("--first", type=int, default=0, help="the first line's seed")
    parser.add_argument("--policy", default="general")
    options, found = parser.parse_args(), []
    for seed in range(options.first, options.first + options.lines):
        found.append(examine(seed, options.policy))
        print(found[-1], flush=True)
    print("\n| Lines | Count | Median lead | Mean | Least | Most | Over 1% behind |\n" + "|---" * 7 + "|")
    summarise("All", found)
    summarise("A gantry sets the bound", [each for each in found if each.is_gantry_bound])
    summarise("Machines or supply set it", [each for each in found if not each.is_gantry_bound])
    summarise("Up to 4 gantries", [each for each in found if each.gantries <= 4])
    summarise("5 to 12 gantries", [each for each in found if each.gantries > 4])
    shares = np.array([each.fallback_share for each in found])
    print(f"\nThe default, where `general` is behind: least {min(e.default_lead for e in found):+.2%}")
    print(f"Fallback share: mean {shares.mean():.3%}, most {shares.max():.2%}")
    print(f"Lines where it reaches 1%: {(shares >= 0.01).sum()}")
    print(f"Lines over 1% behind beyond doubt: {sum(e.lead + e.margin < -TOLERANCE for e in found)}")
    print(f"Median margin: {np.median([each.margin for each in found]):.1%}")
    print(f"Stalled runs: {sum(each.stalled_runs for each in found)}")
    print(f"The bound is a median {np.median([each.headroom for each in found]):.0%} above the rule")
