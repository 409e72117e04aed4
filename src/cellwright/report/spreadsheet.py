"""Tables as an xlsx workbook, in which numbers are numbers and text is only ever text."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from io import BytesIO

from xlsxwriter import Workbook

Value = str | float | bool | None

COLUMN_WIDTHS = 12, 60  # letters


@dataclass(frozen=True)
class Sheet:
    name: str
    header: Sequence[str]
    rows: Sequence[Sequence[Value]]
    percentages: frozenset[int] = frozenset()  # the columns that hold shares of 1


def workbook(sheets: Iterable[Sheet]) -> bytes:
    content = BytesIO()
    with Workbook(content, {"in_memory": True, "nan_inf_to_errors": True}) as book:
        heading = book.add_format({"bold": True, "text_wrap": True, "valign": "top", "bottom": 1})
        share, decimal = (book.add_format({"num_format": form}) for form in ("0.0%", "#,##0.00#"))
        for sheet in sheets:
            page = book.add_worksheet(sheet.name)
            for column, title in enumerate(sheet.header):
                page.write_string(0, column, title, heading)
                values = [row[column] for row in sheet.rows]
                longest = max((len(value) for value in values if isinstance(value, str)), default=0)
                page.set_column(column, column, min(max(longest + 2, COLUMN_WIDTHS[0]), COLUMN_WIDTHS[1]))
                for row, value in enumerate(values, 1):
                    # The general write() would take some texts for formulas or links.
                    if isinstance(value, str):
                        page.write_string(row, column, value)
                    elif isinstance(value, bool):
                        page.write_boolean(row, column, value)
                    elif value is not None:
                        plain = decimal if isinstance(value, float) else None
                        page.write_number(row, column, value, share if column in sheet.percentages else plain)
            page.freeze_panes(1, 1)
            page.autofilter(0, 0, len(sheet.rows), len(sheet.header) - 1)
    return content.getvalue()
