"""Arguments that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

CellFile = Annotated[Path, Argument(metavar="CELL", help="The cell file.", readable=False)]
PolicyName = Annotated[
    str | None,
    Option(
        metavar="P",
        help="A policy file, general (pretrained, for lines), a rule (lines: swap, pull, nearest, fifo, "
        "priorities; assembly: fixed, balance, greedy, alone, replan), random, or FILE.py:FUNCTION. "
        "Default: general, unless a rule is clearly better; for assembly, the best rule.",
    ),
]
Start = Annotated[
    str | None,
    Option(
        "--from",
        metavar="POLICY",
        help="A policy file to go on from, general or scratch. Default: general; for assembly, scratch.",
    ),
]
Runs = Annotated[
    int | None, Option(metavar="N", help="Runs to simulate. Default: until the interval is tight.")
]
Duration = Annotated[
    str | None, Option(metavar="T", help="Measured time of a run, such as 8h. Default: from the cell.")
]
Warmup = Annotated[
    str | None, Option(metavar="T", help="Time before measuring starts. Default: from the cell.")
]
Time = Annotated[str | None, Option(metavar="T", help="Training time, such as 5min. Default: 60s.")]
Steps = Annotated[
    int | None, Option(metavar="N", help="Decisions to train on, instead of a time. Repeatable.")
]
Seed = Annotated[int, Option(metavar="N", help="Fixes the random numbers.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object.")]
Force = Annotated[bool, Option("--force", "--overwrite", help="Replace files that exist.")]
