"""The study of Zisgen and Hinrichs, with our policies beside theirs: python benchmarks/paper_study.py OUT

It prints its tables as Markdown, and writes study.md, study.json and study.html into OUT. Policies and
measurements are kept there too, so it goes on where it stopped, and its parts can be run at different times.
"""

import argparse
import json
import re
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import paper_report
from paper_cases import BASE, DURATION_S, EPISODES, HANDLING_S, HANDLING_TIMES, LONGER, RUNS, VARIATIONS, case
from paper_report import Column

import cellwright
from cellwright.core.files import write_text

PARTS = ("dqn", "ours", "report")


class Case(NamedTuple):
    model: str
    variation: str = BASE
    handling_s: float = HANDLING_S


class Recipe(NamedTuple):
    """How a policy is trained."""

    case: Case
    name: str  # with all else that tells it from other policies for the case
    arguments: dict[str, Any]


class Job(NamedTuple):
    case: Case
    column: Column
    policy: Recipe | str


def all_cases() -> Iterator[Case]:
    yield from (Case(model, variation) for model in EPISODES for variation in VARIATIONS)
    yield from (Case(model, BASE, s) for model in EPISODES for s in HANDLING_TIMES if s != HANDLING_S)


def dqn_jobs(scales: dict[str, float]) -> Iterator[Job]:
    def recipe(on: Case, penalties: bool, episodes: int | None = None) -> Recipe:
        usual, length = EPISODES[on.model]
        count = max(round((episodes or usual) * scales[on.model]), 1)
        settings = {"penalties": penalties, "episodes": count, "episode": length}
        name = f"dqn {'penalties' if penalties else 'masked'} {count} episodes"
        return Recipe(on, name, {"method": "dqn", "settings": settings})

    for each in all_cases():
        base = Case(each.model)
        yield Job(each, Column.SWAP, "swap")
        yield Job(each, Column.MASKED_BASE, recipe(base, False))
        yield Job(each, Column.MASKED_DIRECT, recipe(each, False))
        yield Job(each, Column.PENALTIES_BASE, recipe(base, True))
        if each.handling_s == HANDLING_S:
            yield Job(each, Column.PENALTIES_DIRECT, recipe(each, True))
        if longer := LONGER.get((each.model, each.variation)):
            yield Job(each, Column.MASKED_LONGER, recipe(each, False, longer))
            yield Job(each, Column.PENALTIES_LONGER, recipe(each, True, longer))


def our_jobs(steps: int) -> Iterator[Job]:
    for each in all_cases():
        yield Job(each, Column.SWAP, "swap")
        yield Job(each, Column.GENERAL, "general")
        yield Job(each, Column.OURS, Recipe(each, f"ppo {steps} steps", {"steps": steps, "start": "scratch"}))


def file_name(*parts: object) -> str:
    return re.sub(r"\W+", "-", " ".join(map(str, parts))).lower()


def trained(recipe: Recipe, folder: Path, seed: int) -> cellwright.Policy:
    """The file is written only at the end, so that an interrupted training is never taken for a whole one."""
    path = folder / "policies" / f"{file_name(*recipe.case, recipe.name, 'seed', seed)}.safetensors"
    if not path.exists():
        cellwright.train(case(*recipe.case), seed=seed, **recipe.arguments).policy.write(path)
    return cellwright.load_policy(path)


def measure(job: Job, folder: Path, seed: int) -> None:
    path = folder / "runs" / f"{file_name(*job.case, job.column.name)}.json"
    source = {"policy": job.policy.name if isinstance(job.policy, Recipe) else job.policy, "seed": seed}
    is_lasting = job.column != Column.GENERAL  # that one changes from release to release
    if is_lasting and path.exists() and source.items() <= json.loads(path.read_bytes()).items():
        return
    began = time.process_time()
    policy = trained(job.policy, folder, seed) if isinstance(job.policy, Recipe) else job.policy
    try:
        found = cellwright.evaluate(
            case(*job.case), policy, runs=RUNS, duration=DURATION_S, warmup=0, seed=seed
        )
    except cellwright.InputError as error:
        print(f"Left out {job.column}: {error}", file=sys.stderr)
        return
    record = job.case._asdict() | {"column": job.column} | source | found.measured()
    write_text(path, json.dumps(record | {"values": found.values.tolist()}))
    took = f"{time.process_time() - began:.0f} s of CPU"
    print(*job.case, job.column, paper_report.entry(record), took, sep=" | ", file=sys.stderr, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="the folder for policies and results")
    parser.add_argument("--only", choices=PARTS, help="one part; the report shows all that OUT holds")
    parser.add_argument(
        "--scale", type=float, nargs="+", default=[1.0], help="of the paper's episodes; or one for each model"
    )
    parser.add_argument("--steps", type=int, default=5_000_000, help="for each policy of ours")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if len(options.scale) > len(EPISODES) or not all(0 < scale <= 100 for scale in options.scale):
        parser.error("--scale takes one or two numbers above 0 and up to 100")
    scales = dict(zip(EPISODES, options.scale * len(EPISODES), strict=False))
    for name in ("policies", "runs"):
        (options.out / name).mkdir(parents=True, exist_ok=True)
    for part, jobs in (("dqn", dqn_jobs(scales)), ("ours", our_jobs(options.steps))):
        for job in jobs if options.only in (None, part) else ():
            measure(job, options.out, options.seed)
    records = [json.loads(path.read_bytes()) for path in sorted((options.out / "runs").glob("[!.]*.json"))]
    print(paper_report.write(records, options.out))


if __name__ == "__main__":
    main()
