"""Report sections as plain text for a terminal. Charts are left to the page."""

import shutil
from collections.abc import Iterable

import rich.table
import rich.text
from rich.console import Console, Group, RenderableType

from cellwright.core.sections import Block, Bullets, Figures, Section, Table, Text

NARROWEST = 100  # columns; any less would fold numbers


def render(sections: Iterable[Section]) -> str:
    width = max(shutil.get_terminal_size().columns, NARROWEST)
    console = Console(
        width=width, color_system=None, markup=False, emoji=False, highlight=False, force_jupyter=False
    )
    with console.capture() as captured:
        for section in sections:
            for part in (section.title, *map(_shown, section.blocks)):
                if part:
                    console.print(part)
                    console.line()
    return "\n".join(line.rstrip() for line in captured.get().rstrip().splitlines())


def _shown(block: Block) -> RenderableType | None:
    match block:
        case Text(text):
            return text
        case Bullets(items):
            return _grid(("-", item) for item in items)
        case Figures(items):
            return _grid((item.label, item.value + f" ({item.note})" * bool(item.note)) for item in items)
        case Table(header, rows, brief) if brief and len(rows) > brief + 1:
            return Group(_grid((header, *rows[:brief])), f"... and {len(rows) - brief:,} more")
        case Table(header, rows):
            return _grid((header, *rows))
    return None


def _grid(rows: Iterable[tuple[str, ...]]) -> rich.table.Table:
    grid = rich.table.Table.grid(padding=(0, 2))
    for row in rows:
        grid.add_row(*(rich.text.Text(entry, overflow="fold") for entry in row))
    return grid
