"""The one error for bad input. It says where the problem is, what was found and what to do."""

import difflib
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Self

KeyPath = tuple[str | int, ...]

MOST_PROBLEMS_SHOWN = 10
LONGEST_VALUE_SHOWN = 60


@dataclass(frozen=True)
class Problem:
    """One thing wrong with the input. It prints as `file:line: spot: where: message (value). Fix.`"""

    message: str
    fix: str = ""
    at: KeyPath = ()  # keys and list indices, from the top of the document
    value: object = None
    file: str = ""
    line: int | None = None
    where: str = ""  # `at` in the user's own names, once they are known
    spot: str = ""  # in a table: the sheet, row or column

    def __str__(self) -> str:
        source = f"{self.file}:{self.line}" if self.file and self.line else self.file
        found = "" if self.value is None else f" ({shown(self.value)})"
        finding = f"{self.message.rstrip('.')}{found}."
        fix = self.fix if not self.fix or self.fix.endswith((".", "?")) else f"{self.fix}."
        parts = (source, self.spot, self.where or describe_path(self.at), finding)
        return f"{': '.join(filter(None, parts))} {fix}".rstrip()

    def under(self, path: KeyPath) -> Self:
        return replace(self, at=(*path, *self.at), where="")


class InputError(ValueError):
    """Input that the user has to correct. `problems` holds everything that was found."""

    def __init__(
        self,
        message: str,
        fix: str = "",
        at: KeyPath = (),
        value: object = None,
        file: str = "",
        line: int | None = None,
    ) -> None:
        super().__init__(message)
        self.problems: tuple[Problem, ...] = (Problem(message, fix, tuple(at), value, file, line),)

    @classmethod
    def of(cls, problems: Iterable[Problem]) -> Self:
        """One error for several problems; there must be at least one."""
        found = tuple(problems)
        error = cls(found[0].message)
        error.problems = found
        return error

    def __str__(self) -> str:
        lines = [str(problem) for problem in self.problems[:MOST_PROBLEMS_SHOWN]]
        if len(self.problems) > len(lines):
            lines.append(f"... and {len(self.problems) - len(lines)} more.")
        return "\n".join(lines)


def refuse(problems: Iterable[Problem]) -> None:
    """Raises all the problems together, if there are any."""
    if found := list(problems):
        raise InputError.of(found)


def suggest(word: object, choices: Iterable[str]) -> str:
    """A fix for an unknown word: the nearest choice, or else the choices."""
    by_lower_case = {choice.lower(): choice for choice in choices}
    if nearest := difflib.get_close_matches(shown(word).lower(), by_lower_case, n=1):
        return f"Did you mean {by_lower_case[nearest[0]]}?"
    listed = list(by_lower_case.values())
    return f"Use one of: {', '.join(listed[:20])}{', ...' if listed[20:] else ''}"


def shown(value: object) -> str:
    """A value as a file would spell it, short and on one line."""
    if isinstance(value, Mapping):
        text = "{" + ", ".join(f"{key}: {shown(item)}" for key, item in value.items()) + "}"
    elif isinstance(value, list | tuple):
        text = f"[{', '.join(map(shown, value[:LONGEST_VALUE_SHOWN]))}]"
    else:
        text = str(value).strip() or "empty"
    if len(text) > LONGEST_VALUE_SHOWN:
        text = f"{text[: LONGEST_VALUE_SHOWN - 3]}..."
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def describe_path(path: KeyPath, data: object = None) -> str:
    """`stations[A].time`: an entry of a list goes by its name in `data`, or else by its number from 1."""
    text = ""
    for key in path:
        data = child(data, key)
        if isinstance(key, int):
            name = child(data, "name") or getattr(data, "name", None)
            text += f"[{shown(name) if name else f'#{key + 1}'}]"
        else:
            text += f".{shown(key)}"
    return text.removeprefix(".")


def child(data: object, key: str | int) -> object:
    """What `data` holds at a key of any letter case, or at an index. None if it holds nothing there."""
    if isinstance(data, list | tuple):
        return data[key] if isinstance(key, int) and key < len(data) else None
    if isinstance(data, Mapping):
        return next((item for name, item in data.items() if fixed_word(name) == fixed_word(key)), None)
    return None


def fixed_word(word: object) -> str:
    """Keys and the format's own words mean the same in any letter case."""
    return unicodedata.normalize("NFKC", str(word)).strip().lower()
