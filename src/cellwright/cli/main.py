"""The command: parse, call the API, print."""

import io
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import cellwright
from cellwright.cli.options import (
    CellFile,
    Duration,
    Force,
    Json,
    PolicyName,
    Runs,
    Seed,
    Start,
    Steps,
    Time,
    Warmup,
)
from cellwright.cli.progress import shown_progress
from cellwright.core.errors import InputError

if TYPE_CHECKING:
    from cellwright.api.results import Result

INTERRUPTED = 130  # Typer's status for Ctrl-C

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"cellwright {cellwright.__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """From a description of a robot cell to a trained, stress-tested controller.

    Start with: cellwright example model-1, then: cellwright optimize model-1.yaml --out result
    """


@app.command()
def example(
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="The example to copy.")] = None,
    force: Force = False,
) -> None:
    """List the examples, or copy one into this folder."""
    if name is None:
        found = cellwright.examples()
        for known, description in found.items():
            print(f"{known:<{max(map(len, found))}}  {description}")
    else:
        print(f"Wrote {cellwright.example(name, overwrite=force)}")


@app.command()
def check(cell: CellFile, seed: Annotated[int, typer.Option(hidden=True)] = 0, json: Json = False) -> None:
    """Validate a cell; show its bottleneck and its bound."""
    _show(cellwright.check(cell), json)


@app.command()
def optimize(
    cell: CellFile,
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="Folder for the policy, the results and the report.")
    ],
    time: Time = None,
    steps: Steps = None,
    start: Start = None,
    runs: Runs = None,
    duration: Duration = None,
    warmup: Warmup = None,
    baseline: Annotated[
        str | None, typer.Option(metavar="P", help="FILE.py:FUNCTION or a policy file to compare with.")
    ] = None,
    seed: Seed = 0,
    json: Json = False,
    force: Force = False,
) -> None:
    """Train, compare with the rules, and write a report."""
    with shown_progress() as progress:
        result = cellwright.optimize(
            cell,
            out,
            time=time,
            steps=steps,
            start=start,
            runs=runs,
            duration=duration,
            warmup=warmup,
            baseline=baseline,
            seed=seed,
            overwrite=force,
            progress=progress,
        )
    _show(result, json, f"Wrote policy.safetensors, results.json and report.html to {out}")


@app.command()
def evaluate(
    cell: CellFile,
    policy: PolicyName = None,
    runs: Runs = None,
    duration: Duration = None,
    warmup: Warmup = None,
    trace: Annotated[Path | None, typer.Option(metavar="FILE.csv", help="Write every action here.")] = None,
    replay: Annotated[
        Path | None, typer.Option(metavar="LOG", help="Play the runs of this timing log.", readable=False)
    ] = None,
    seed: Seed = 0,
    json: Json = False,
    force: Force = False,
) -> None:
    """Simulate one policy."""
    with shown_progress() as progress:
        result = cellwright.evaluate(
            cell,
            policy,
            runs=runs,
            duration=duration,
            warmup=warmup,
            trace=trace,
            replay=replay,
            seed=seed,
            overwrite=force,
            progress=progress,
        )
    _show(result, json, f"Wrote {trace}" if trace else "")


@app.command()
def train(
    cell: CellFile,
    out: Annotated[Path, typer.Option(metavar="FILE", help="The policy file to write.")],
    method: Annotated[
        str, typer.Option(metavar="M", help="ppo, or dqn: the paper's method for lines.")
    ] = "ppo",
    setting: Annotated[
        list[str] | None,
        typer.Option(
            "--set", metavar="NAME=VALUE", help="A setting of dqn, such as penalties=true. May be repeated."
        ),
    ] = None,
    time: Time = None,
    steps: Steps = None,
    start: Start = None,
    seed: Seed = 0,
    json: Json = False,
    force: Force = False,
) -> None:
    """Train a policy, and nothing else."""
    with shown_progress() as progress:
        result = cellwright.train(
            cell,
            out,
            method=method,
            settings=_pairs(setting, "--set", "value", "discount=0.98"),
            time=time,
            steps=steps,
            start=start,
            seed=seed,
            overwrite=force,
            progress=progress,
        )
    _show(result, json, f"Wrote {out}")


@app.command()
def study(
    cell: CellFile,
    policy: PolicyName = None,
    vary: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Variations and a grid. Default: the usual improvements.", readable=False
        ),
    ] = None,
    target: Annotated[
        str | None, typer.Option(metavar="X", help="Parts an hour, or a cycle time, for a shift to reach.")
    ] = None,
    shift: Annotated[str | None, typer.Option(metavar="T", help="That shift's length. Default: 8h.")] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Folder for the results, a spreadsheet and a page.")
    ] = None,
    runs: Runs = None,
    duration: Duration = None,
    warmup: Warmup = None,
    seed: Seed = 0,
    json: Json = False,
    force: Force = False,
) -> None:
    """Find what limits a cell, and compare changes to it."""
    with shown_progress() as progress:
        result = cellwright.study(
            cell,
            policy,
            vary=vary,
            target=target,
            shift=shift,
            out=out,
            runs=runs,
            duration=duration,
            warmup=warmup,
            seed=seed,
            overwrite=force,
            progress=progress,
        )
    _show(result, json, f"Wrote study.json, study.xlsx and study.html to {out}" if out else "")


@app.command()
def fit(
    cell: CellFile,
    log: Annotated[
        Path, typer.Argument(metavar="LOG", help="A timing log or a time study: CSV or xlsx.", readable=False)
    ],
    out: Annotated[Path, typer.Option(metavar="CELL2", help="The fitted cell file to write.")],
    unit: Annotated[
        str | None,
        typer.Option(metavar="U", help="Unit of the log's bare numbers, such as min, cmin or TMU."),
    ] = None,
    sheet: Annotated[str | None, typer.Option(metavar="NAME", help="The sheet that holds the log.")] = None,
    column: Annotated[
        list[str] | None,
        typer.Option(metavar="KEY=HEADER", help="The log's own header for a key. May be repeated."),
    ] = None,
    seed: Seed = 0,
    json: Json = False,
    force: Force = False,
) -> None:
    """Estimate times and spreads from measurements."""
    columns = _pairs(column, "--column", "header", "task=Step")
    result = cellwright.fit(
        cell, log, out, unit=unit, sheet=sheet, columns=columns, seed=seed, overwrite=force
    )
    _show(result, json, f"Wrote {out}")


def _pairs(given: list[str] | None, option: str, what: str, sample: str) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for pair in given or ():
        key, _, value = (part.strip() for part in pair.partition("="))
        if not (key and value) or key in pairs:
            fix = f"Give each key once, as in {option} {sample}"
            raise InputError(f"this does not name one {what} for a key", fix, (option,), pair)
        pairs[key] = value
    return pairs


def _show(result: "Result", as_json: bool, closing: str = "") -> None:
    print(result.to_json() if as_json else f"{result}\n\n{closing}".rstrip())


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a Windows code page may lack a name's letters
    try:
        app(prog_name="cellwright")
    except InputError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
    except OSError as error:
        sys.exit(f"{error.filename or 'cellwright'}: {error.strerror or error}")
    except SystemExit as stop:
        if stop.code == INTERRUPTED:
            sys.exit("Interrupted. If it was training, its policy file holds the best policy so far.")
        raise
