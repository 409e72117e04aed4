"""CSV text as a grid."""

import csv
import io
import re

from cellwright.core.errors import InputError
from cellwright.core.table_grid import MAX_COLUMNS, ROWS_SEARCHED, Fit, Grid, Limits

SEPARATORS = ",;\t|"

_SEPARATOR_LINE = re.compile(r'"?sep=([^"\r\n])"?[,;\t ]*(?=[\r\n])', re.IGNORECASE)
_SAVE_AS_UTF_8 = 'In Excel, save it as "CSV UTF-8" or as an xlsx workbook'


def read_csv(content: bytes, fit: Fit, limits: Limits) -> Grid:
    """Takes the separator whose grid has the best `fit`: counting separators would trip on titles."""
    if len(content) > limits.csv_bytes:
        raise InputError(
            f"a CSV file may have at most {limits.csv_bytes / 1e6:g} MB", "Check that it is the right one"
        )
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError("this is not UTF-8 text", _SAVE_AS_UTF_8, line=line) from None
    if "\0" in text:
        raise InputError("this is not UTF-8 text", _SAVE_AS_UTF_8)
    if stated := _SEPARATOR_LINE.match(text):
        return _split(text[stated.end() :], stated[1], limits, strict=True)
    best = max(SEPARATORS, key=lambda separator: fit(_split(text, separator, limits, strict=False)))
    return _split(text, best, limits, strict=True)


def _split(text: str, separator: str, limits: Limits, strict: bool) -> Grid:
    """Unless `strict`, only the first rows, to try the separator."""
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=separator != " ", strict=strict
    )
    rows, line = {}, 0
    try:
        for fields in reader:
            if any(texts := [field.strip() for field in fields]):
                if line >= limits.rows or (strict and any(texts[MAX_COLUMNS:])):
                    raise InputError(limits.too_large, "Keep only the list in this file", line=line + 1)
                rows[line] = texts[:MAX_COLUMNS]
            if not strict and len(rows) > ROWS_SEARCHED:
                break
            line = reader.line_num
    except csv.Error as error:
        if strict:
            fix = "Close each quote just before the next separator, and double any quote within a value"
            raise InputError("this row is not valid CSV", fix, value=error, line=line + 1) from None
    return Grid(rows, separator=separator)
