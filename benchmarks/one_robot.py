"""What `optimize` delivers for one-gantry cells whose optimum is known: python benchmarks/one_robot.py"""

import argparse
import json
from pathlib import Path

import cellwright

CASES = Path(__file__).resolve().parents[1] / "tests" / "data" / "one-robot.json"

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=int, nargs="*", help="their numbers; all by default")
    parser.add_argument("--time", default="60s", help="training time for each")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    for number, case in enumerate(json.loads(CASES.read_text(encoding="utf-8"))):
        if arguments.cases and number not in arguments.cases:
            continue
        result = cellwright.optimize(case["cell"], time=arguments.time, seed=arguments.seed)
        found = cellwright.evaluate(case["cell"], result.policy, duration="50 h", warmup="1 h").estimate.mean
        best, general = 3600 / case["optimal_seconds_per_part"], result.candidates["general"].estimate.mean
        print(
            f"{number:>2} {case['name']:<36} optimum {best:7.2f}  delivered {result.policy.name:<8}"
            f"{found / best - 1:+.2%}  general {general / best - 1:+.2%}",
            flush=True,
        )
