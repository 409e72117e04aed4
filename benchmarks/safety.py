"""The independent trace checker on generated layouts, under every built-in policy and one that always waits.

python benchmarks/safety.py
"""

import argparse
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
from gantry.safety_trials import CONTROLLERS, GENERATORS, violations


def count_faulty(pool, family, seeds):
    faulty = 0
    for found in filter(None, pool.map(partial(violations, family), seeds, chunksize=4)):
        faulty += 1
        print(*found[:3], sep="\n", flush=True)
    print(f"{faulty} of {len(seeds)} {family} layouts had a violation or a stall", flush=True)
    return faulty


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--layouts", type=int, default=1000, help="of each family")
    parser.add_argument("--families", nargs="+", choices=GENERATORS, default=list(GENERATORS))
    parser.add_argument("--first", type=int, default=1000, help="seed of the first layout")
    parser.add_argument("--processes", type=int, default=2)
    arguments = parser.parse_args()
    seeds = range(arguments.first, arguments.first + arguments.layouts)
    violations(arguments.families[0], seeds[0])  # compiles once, for all the workers
    print(f"Policies: {', '.join(CONTROLLERS)}", flush=True)
    with ProcessPoolExecutor(arguments.processes, get_context("spawn")) as pool:
        counts = [count_faulty(pool, family, seeds) for family in arguments.families]
    sys.exit(any(counts))
