"""In a table of tasks or profiles, a way of doing a task heads a column."""

import re
from collections.abc import Mapping
from functools import partial

from cellwright.assembly.model import NOBODY
from cellwright.assembly.naming import Index, names_in, workers_in
from cellwright.core.cell import ShortHeaders
from cellwright.core.errors import InputError, child

_GAP = re.compile(r"[ ._:/-]+")
_WORD_TIME = re.compile(r"^times?[ ._:/-]+|[ ._-]+time$", re.IGNORECASE)


def way_headers(key: str, data: Mapping[str, object]) -> ShortHeaders | None:
    workers = Index(names_in(child(data, "workers")), "worker")
    if key == "tasks":
        return ShortHeaders(partial(_task_time, workers), [*workers.names, NOBODY])
    return ShortHeaders(partial(_profile_time, workers)) if key == "profiles" else None


def _task_time(workers: Index, header: str) -> tuple[str, ...] | None:
    """`operator`, `time.operator+robot` or `robot time`."""
    if not workers.names:  # that is the mistake to report, rather than each column
        return ("time", header)
    way = _way(workers, header) or _way(workers, _WORD_TIME.sub("", header))
    return ("time", way) if way else None


def _profile_time(workers: Index, header: str) -> tuple[str, ...] | None:
    """`times.seal.operator`."""
    if prefix := _WORD_TIME.match(header):
        for gap in _GAP.finditer(header, prefix.end()):
            if way := _way(workers, header[gap.end() :]):
                return ("times", header[prefix.end() : gap.start()], way)
    return None


def _way(workers: Index, text: str) -> str:
    """Spelt as the list of workers has them. Empty if the text is no way."""
    try:
        crew = workers_in(text, workers)
    except InputError:
        return ""
    return "+".join(workers.names[workers[name.strip()]] for name in text.split("+")) if crew else NOBODY
