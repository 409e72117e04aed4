"""Progress on standard error: a bar at a terminal, and a line for each task in a log."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from cellwright.core.progress import Progress


@contextmanager
def shown_progress() -> Iterator[Progress]:
    from rich import progress as bars
    from rich.console import Console

    console = Console(stderr=True)
    columns = (
        bars.TextColumn("{task.description}"),
        bars.BarColumn(),
        bars.TaskProgressColumn(),
        bars.TimeElapsedColumn(),
    )
    display = bars.Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
    tasks: dict[str, bars.TaskID] = {}

    interrupted = False

    def notice(lost: "sys.UnraisableHookArgs") -> None:
        """Ctrl-C is lost if it lands in a library's clean-up code, so the next report raises it again."""
        nonlocal interrupted
        if lost.exc_type is KeyboardInterrupt:
            interrupted = True
        else:
            sys.__unraisablehook__(lost)

    def report(task: str, share: float | None) -> None:
        if interrupted:
            raise KeyboardInterrupt
        if task not in tasks:
            if tasks:
                display.remove_task(tasks.popitem()[1])
            tasks[task] = display.add_task(task, total=None if share is None else 1.0)
            if not console.is_terminal:
                console.out(task, highlight=False)
        display.update(tasks[task], completed=share)

    sys.unraisablehook = notice
    display.start()
    try:
        yield report
    finally:
        display.live.stop()
