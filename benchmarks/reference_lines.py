"""`optimize` on the two reference lines, through the command: python benchmarks/reference_lines.py

Each policy is then measured on 100 runs of 2 h from empty. The slow line is model I with all times 20 times
as long. Peak memory is reported where the system can tell it.
"""

import argparse
import json
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import cellwright
from cellwright.core.distributions import read_time

SLOWER = 20


def slowed(cell: Path) -> Path:
    data = cellwright.load(cell).model_dump(mode="json")
    for block in (data["handling"], *data["stations"]):
        for key in block.keys() & {"pick", "drop", "time", "arrivals", "mtbf", "mttr"}:
            block[key] = read_time(block[key]).scaled(SLOWER).as_written()
    for gantry in data["gantries"]:
        gantry["speed"] /= SLOWER
    target = cell.with_name("slow.json")
    target.write_text(json.dumps(data), encoding="utf-8")
    return target


def command(*arguments: object) -> tuple[str, float]:
    began = time.perf_counter()
    line = [sys.executable, "-m", "cellwright", *map(str, arguments)]
    return subprocess.run(
        line, capture_output=True, check=True, text=True
    ).stdout, time.perf_counter() - began


def measure(cell: Path, training: int, hours: int, seed: int) -> None:
    out = cell.with_suffix("")
    printed, seconds = command("optimize", cell, "--out", out, "--time", training, "--seed", seed, "--json")
    rule = json.loads(printed)["best_rule"]
    learned, ruled = (
        cellwright.evaluate(cell, policy, runs=100, duration=f"{hours} h", warmup=0, seed=seed)
        for policy in (out, rule)
    )
    print(
        f"{cell.stem}: {training} s of training, {seconds:.0f} s in all; "
        f"{learned.policy} {learned.estimate}, {rule} {ruled.estimate} parts/h; "
        f"guard {learned.fallback_share:.2%}",
        flush=True,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--slow", action="store_true", help="the slow line too")
    options = parser.parse_args()
    seed = options.seed
    with TemporaryDirectory() as folder:
        one, two = (cellwright.example(name, folder) for name in ("model-1", "model-2"))
        for line in (("--help",), ("check", one), ("evaluate", one, "--runs", 100)):
            print(
                f"{line[0]}: {sorted(command(*line)[1] for _ in range(5))[2]:.2f} s, median of 5", flush=True
            )
        measure(one, 60, 2, seed)
        measure(two, 120, 2, seed)
        if options.slow:
            measure(slowed(one), 60, 2 * SLOWER, seed)
    if sys.platform == "linux":
        import resource

        print(f"Peak memory: {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1e6:.2f} GB")
