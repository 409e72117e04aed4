"""The text in a table's cell, as the value that a cell file would hold there."""

import re
from collections.abc import Iterable

from cellwright.core.cell import read_name
from cellwright.core.errors import InputError, fixed_word
from cellwright.core.files import as_text
from cellwright.core.table_keys import Column, Links
from cellwright.core.yaml_text import YamlText

BLANKS = ("", "-", "\N{EN DASH}", "\N{EM DASH}")
LONGEST_VALUE = 32_767  # as in Excel

_FORMULA_ERROR = re.compile(r"#(?:[A-ZÄÖÜ_]{3,}[!?]|DIV/0!|N/A|NV|##+)|Err:\d{3}")
_WITHOUT_UNIT = re.compile(r"[+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[+-]?\d+)?|\d+:\d\d", re.IGNORECASE)
_DECIMAL = re.compile(r"([+-]?\d*)([.,])(\d+)(?: ?[^\d.,].*)?")
# 1,250.5 and 1.250,5 and 1 250 leave no doubt.
_GROUPED = re.compile(
    r"[1-9]\d{0,2}(?:(?:,\d{3})+(?=\.\d)|(?:\.\d{3})+(?=,\d)|(?:[\xa0\u202f']\d{3})+(?!\d))"
)
_MAY_GROUP_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}\.\d{3}(?![\de])")


def read_value(text: str, column: Column, points_are_decimal: bool) -> object:
    if _FORMULA_ERROR.fullmatch(text):
        raise InputError("the spreadsheet shows an error here", "Mend the formula, or type the value")
    if len(text) > LONGEST_VALUE:
        raise InputError(f"a value may have at most {LONGEST_VALUE:,} characters", "Shorten it")
    if column.holds is str:
        return text
    if column.holds is Links:
        return _bracketed(text) if text.startswith("[") and text.endswith("]") else text
    if text.startswith(("{", "[")):
        return _in_unit(_bracketed(text), column.unit)
    if column.holds is tuple:
        entries = re.split("[;\r\n]" if ";" in text else "[,\r\n]", text)
        return _in_unit([entry.strip() for entry in entries if entry.strip()], column.unit)
    text = ungrouped(text)
    if (number := _MAY_GROUP_THOUSANDS.match(text)) and (column.holds is int or not points_are_decimal):
        fix = f"Write {number[0].replace('.', '')}, or {number[0]}0 for decimals"
        raise InputError("the point could mark decimals or thousands", fix)
    return _in_unit(text, column.unit)


def ungrouped(number: str) -> str:
    grouped = _GROUPED.match(number)
    return re.sub(r"\D", "", grouped[0]) + number[grouped.end() :] if grouped else number


def read_label(text: str) -> str:
    """A name, on one line, and without the apostrophe that our own CSV files put before `=` or `-`."""
    text = text[1:] if as_text(text[1:]) == text else text
    return read_name(" ".join(str(read_value(text, Column((), str), True)).split()))


def points_are_decimal(numbers: Iterable[str], separator: str) -> bool:
    """Where decimals take a comma, CSV files have semicolons, and 5.500 is five and a half thousand."""
    marks = {
        match[2]
        for text in numbers
        if (match := _DECIMAL.fullmatch(text)) and not _MAY_GROUP_THOUSANDS.match(text)
    }
    return not separator or ("," not in marks and ("." in marks or separator != ";"))


def commas_are_decimal(numbers: Iterable[str]) -> bool:
    """Whether other numbers, such as 4,5 or 0,125, show that 12,345 has three decimals."""
    marks = {
        match[2] for text in numbers if (match := _DECIMAL.fullmatch(text)) and not may_group_thousands(text)
    }
    return marks == {","}


def may_group_thousands(number: str) -> bool:
    return bool(_MAY_GROUP_THOUSANDS.match(number.replace(",", ".")))


def _bracketed(text: str) -> object:
    try:
        return YamlText(text.encode()).data
    except InputError as error:
        (problem,) = error.problems
        if "YAML" not in problem.message:
            raise
        fix = "Write it like {uniform: [10 s, 20 s]} or [a, b], and close every bracket"
        raise InputError("cannot read what is in these brackets", fix) from None


def _in_unit(value: object, unit: str) -> object:
    """The header's unit goes to each number that has none of its own."""
    if isinstance(value, dict):
        return {
            # An Erlang's second value is a count.
            key: [_in_unit(entry[0], unit), *entry[1:]]
            if fixed_word(key) == "erlang" and isinstance(entry, list) and entry
            else _in_unit(entry, unit)
            for key, entry in value.items()
        }
    if isinstance(value, list):
        return [_in_unit(entry, unit) for entry in value]
    return f"{value} {unit}" if unit and _WITHOUT_UNIT.fullmatch(str(value)) else value
