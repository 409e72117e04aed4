"""From a cell file and a log to a fitted cell file."""

from dataclasses import replace

from threadpoolctl import threadpool_limits

from cellwright.assembly.fitting import summary
from cellwright.assembly.fitting.findings import Findings
from cellwright.assembly.fitting.notes import notes
from cellwright.assembly.fitting.station import Station, draft_of
from cellwright.assembly.fitting.writing import cell_text
from cellwright.assembly.logs.timing_log import read_log
from cellwright.core.errors import InputError
from cellwright.core.fitting import FitRequest, Fitted


def fit(request: FitRequest) -> Fitted:
    draft = draft_of(request.data, request.folder)
    try:
        log = read_log(request.log, draft, unit=request.unit, sheet=request.sheet, columns=request.columns)
    except InputError as error:  # a problem without a file would be taken for the cell's
        raise InputError.of(replace(p, file=p.file or str(request.log)) for p in error.problems) from None
    station = Station(request.data, request.folder, draft, log)
    with threadpool_limits(
        1
    ):  # the matrices are small, and the result must not depend on the machine's cores
        found = Findings(station, request.seed)
    cell, text, lost_comments = cell_text(station, found.edits, request.source, request.as_json)
    said = list(notes(found))
    if lost_comments:
        said.append("Not all of the cell file's comments could be kept.")
    return Fitted(cell, text, summary.as_data(found, said), summary.sections(found, said))
