"""10 s of fine-tuning against 60 s from scratch, after a line is changed: python benchmarks/transfer.py

Fine-tuning starts from the built-in policy, and from that policy after 20 s on the line as it was.
Each policy is measured on 200 runs of 2 h from empty, in parts an hour.
"""

import argparse
from collections.abc import Iterator
from typing import Any

from paper_cases import DURATION_S, case

import cellwright

RUNS = 200
BEFORE_S, TUNING_S, SCRATCH_S = 20, 10, 60


def changed_lines() -> Iterator[tuple[str, str, dict[str, Any]]]:
    data = case("I").model_dump(mode="json")
    c, d = data["stations"][3:5]
    data["stations"].insert(4, c | {"name": "New", "position": (c["position"] + d["position"]) / 2})
    yield "I", "a third machine for the second step", data

    data = case("II").model_dump(mode="json")
    first, second, third = data["gantries"]
    data["gantries"] = [
        first,
        second | {"reach": ["C", "F"]},
        second | {"name": "New", "reach": ["E", "H"]},
        third,
    ]
    yield "II", "a fourth gantry", data


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    seed = parser.parse_args().seed
    print("| Model, with | `general` | 10 s from `general` | 10 s from the old policy | 60 s from scratch |")
    print("|---" * 5 + "|")
    for model, change, data in changed_lines():
        old = cellwright.train(case(model), time=BEFORE_S, start="general", seed=seed).policy
        plans = (("general", TUNING_S), (old, TUNING_S), ("scratch", SCRATCH_S))
        trained = [cellwright.train(data, time=time, start=start, seed=seed).policy for start, time in plans]
        found = (
            str(
                cellwright.evaluate(
                    data, policy, runs=RUNS, duration=DURATION_S, warmup=0, seed=seed
                ).estimate
            )
            for policy in ("general", *trained)
        )
        print(f"| {model}, {change} |", " | ".join(found), "|", flush=True)
