"""The independent trace checker on generated layouts, under every built-in policy and one that always waits.

python benchmarks/safety.py
"""

import argparse
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
from gantry.safety_trials import CONTROLLERS, violations

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--layouts", type=int, default=1000)
    parser.add_argument("--first", type=int, default=1000, help="seed of the first layout")
    parser.add_argument("--processes", type=int, default=2)
    arguments = parser.parse_args()
    seeds = range(arguments.first, arguments.first + arguments.layouts)
    violations(seeds[0])  # compiles once, for all the workers
    faulty = 0
    with ProcessPoolExecutor(arguments.processes, get_context("spawn")) as pool:
        for found in filter(None, pool.map(violations, seeds, chunksize=4)):
            faulty += 1
            print(*found[:3], sep="\n", flush=True)
    print(f"{faulty} of {len(seeds)} layouts had a violation or a stall under: {', '.join(CONTROLLERS)}")
    sys.exit(faulty > 0)
