"""An xlsx workbook's sheets as grids.

Calamine reads the values. The markup is looked through first, for what calamine does not tell: how a number
is shown, which formulas have no result, and whether a far cell would make it claim gigabytes.
"""

import datetime
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from xml.etree import ElementTree

from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from cellwright.core.errors import InputError, Problem, refuse
from cellwright.core.table_grid import DATE, MAX_COLUMNS, Address, Grid, Limits, column_number

MAX_AREA = 5_000_000  # rows times columns: calamine fills in the empty cells

_BUILT_IN_FORMATS = {"9": "0%", "10": "0.00%", "20": "h:mm"}  # those that matter here
_LITERAL_IN_FORMAT = re.compile(r'"[^"]*"|[\\_*].|\[\$[^\]]*\]|;.*')
_ADDRESS = re.compile(r"([A-Z]+)(\d+)")
_HOURS_AND_MINUTES = re.compile(r"\[?h+\]?:mm?", re.IGNORECASE)
_NO_RESULT = Problem("this formula has no saved result", "Open the workbook in Excel, and save it again")
_DAMAGE = (
    CalamineError,
    ElementTree.ParseError,
    EOFError,
    LookupError,
    OverflowError,
    RuntimeError,
    ValueError,
    zipfile.BadZipFile,
    zlib.error,
)


class Workbook:
    def __init__(self, content: bytes, limits: Limits) -> None:
        self._limits = limits
        with _readable():
            self._parts = _unpacked(content, limits.unpacked_bytes)
            self._formats = self._number_formats()
            self._book = CalamineWorkbook.from_filelike(_packed(self._parts))
        sheets = [sheet for sheet in self._book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        self.sheets = [sheet.name for sheet in sheets]
        self.visible_sheets = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]

    def grid(self, name: str) -> Grid:
        grid = Grid({}, sheet=name)
        with _readable():
            formats = self._survey(grid)
            sheet = self._book.get_sheet_by_name(name, load_merged_cells=True)
            values = sheet.to_python(skip_empty_area=False, preserve_errors=True)
        for (row, column), shown_as in formats.items():
            value = values[row][column] if row < len(values) and column < len(values[row]) else ""
            if isinstance(value, datetime.date):
                grid.unusable[row, column] = DATE
            if text := "=" if grid.unusable.get((row, column)) is _NO_RESULT else _text(value, shown_as):
                texts = grid.rows.setdefault(row, [])
                texts += [""] * (column + 1 - len(texts))
                texts[column] = text
        grid.merged = sheet.merged_cell_ranges
        return grid

    def _survey(self, grid: Grid) -> dict[Address, str]:
        """The number format of each cell that holds something."""
        formats: dict[Address, str] = {}
        limits, height, width = self._limits, 0, 0
        fix = "Clear this cell, or name another sheet"
        for (row, column), cell in _cells(self._markup_of(grid.sheet)):
            if row >= limits.rows or column >= MAX_COLUMNS or len(formats) == limits.values:
                message = f"{limits.too_large}, and hold at most {limits.values:,} values"
                refuse([grid.locate(Problem(message, fix), row, column)])
            if row >= height or column >= width:
                height, width = max(height, row + 1), max(width, column + 1)
                if height * width > MAX_AREA:
                    message = f"rows times columns may be at most {MAX_AREA:,}"
                    refuse([grid.locate(Problem(message, fix), row, column)])
            formats[row, column] = self._formats.get(cell.get("s", "0"), "")
            if cell[0].tag.endswith("}f") and not cell.findtext("{*}v") and cell.get("t") != "str":
                grid.unusable[row, column] = _NO_RESULT
        return formats

    def _markup_of(self, name: str) -> bytes:
        sheets = self._tree("xl/workbook.xml").iterfind(".//{*}sheet")
        sheet = {sheet.get("name"): sheet for sheet in sheets}[name]
        (link,) = (value for key, value in sheet.items() if key.endswith("}id"))
        target = {to.get("Id"): to.attrib["Target"] for to in self._tree("xl/_rels/workbook.xml.rels")}[link]
        return self._parts["xl/" + target.lower().removeprefix("/").removeprefix("xl/")]

    def _number_formats(self) -> dict[str, str]:
        """By the number of the style, without their literal text."""
        if "xl/styles.xml" not in self._parts:
            return {}
        styles = self._tree("xl/styles.xml")
        codes = _BUILT_IN_FORMATS | {
            own.attrib["numFmtId"]: _LITERAL_IN_FORMAT.sub("", own.attrib["formatCode"]).strip()
            for own in styles.iterfind("{*}numFmts/{*}numFmt")
        }
        used = styles.iterfind("{*}cellXfs/{*}xf")
        return {str(number): codes.get(style.get("numFmtId", ""), "") for number, style in enumerate(used)}

    def _tree(self, part: str) -> ElementTree.Element:
        return ElementTree.fromstring(self._parts[part])


@contextmanager
def _readable() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except _DAMAGE:
        fix = 'Open it in your spreadsheet program, and save it as "Excel Workbook (xlsx)"'
        raise InputError("this is not an xlsx workbook, or it is damaged", fix) from None


def _unpacked(content: bytes, most_bytes: int) -> dict[str, bytes]:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        parts = [part for part in archive.infolist() if part.filename.lower().endswith((".xml", ".rels"))]
        if sum(part.file_size for part in parts) > most_bytes:
            message = f"the workbook unpacks to more than {most_bytes / 1e6:g} MB"
            raise InputError(message, "Copy the list into a workbook of its own")
        return {
            part.filename.lower().replace("\\", "/"): archive.open(part).read(part.file_size)
            for part in parts
        }


def _packed(parts: dict[str, bytes]) -> io.BytesIO:
    """Calamine gets only the bytes that were counted, whatever sizes the file declared."""
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, part in parts.items():
            archive.writestr(name, part)
    packed.seek(0)
    return packed


def _cells(markup: bytes) -> Iterator[tuple[Address, ElementTree.Element]]:
    """Those that hold more than a style. A row or cell without an address follows the one before."""
    row = -1
    for _, element in ElementTree.iterparse(io.BytesIO(markup)):
        if element.tag.endswith("}row"):
            row, column = int(element.get("r", row + 2)) - 1, -1
            for cell in element:
                if address := _ADDRESS.fullmatch(cell.get("r", "").upper()):
                    row, column = int(address[2]) - 1, column_number(address[1])
                else:
                    column += 1
                if len(cell):
                    yield (row, column), cell
            element.clear()


def _text(value: object, shown_as: str) -> str:
    """A value as a user would type it, to the 15 digits that a spreadsheet keeps."""
    if isinstance(value, datetime.time):
        value = datetime.datetime.combine(datetime.date.min, value) - datetime.datetime.min
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(value.total_seconds(), 60)
        # Excel takes a typed 1:30 for hours, though minutes are often meant. So it stays as open as it looks.
        if not seconds and minutes > 0 and _HOURS_AND_MINUTES.fullmatch(shown_as):
            return f"{minutes // 60:.0f}:{minutes % 60:02.0f}"
        if minutes < 0:
            return f"{value.total_seconds():.15g} s"
        return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:09.6f}".rstrip("0").rstrip(".")
    if isinstance(value, float):
        return f"{100 * value:.15g}%" if "%" in shown_as else f"{value:.15g}"
    return (value.value if isinstance(value, CellError) else str(value)).strip()
