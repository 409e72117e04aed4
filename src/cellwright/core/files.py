"""Writing results safely."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_FORMULA_STARTS = ("=", "+", "-", "@")


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yields a temporary file to write, which then takes the place of `path` in one step.

    If the block fails or the program is killed, what was at `path` stays whole.
    """
    target = Path(path)
    temporary = target.with_name(f".{secrets.token_hex(6)}.partial{target.suffix}")
    try:
        yield temporary
        with temporary.open("rb+") as written:
            os.fsync(written.fileno())
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as temporary:
        temporary.write_text(
            text, encoding="utf-8", newline="\n"
        )  # a page's script hashes cover its line ends


def as_text(text: str) -> str:
    """A CSV field that a spreadsheet will not run as a formula. Ordinary names are unchanged."""
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) or text.startswith(("\t", "\r")) else text
