"""From a cell file and a log to a fitted cell file."""

from threadpoolctl import threadpool_limits

from cellwright.assembly.fitting import summary
from cellwright.assembly.fitting.findings import Findings
from cellwright.assembly.fitting.notes import notes
from cellwright.assembly.fitting.station import Station
from cellwright.assembly.fitting.writing import cell_text
from cellwright.assembly.timing_log import read_log
from cellwright.core.fitting import FitRequest, Fitted


def fit(request: FitRequest) -> Fitted:
    log = read_log(request.log, unit=request.unit, sheet=request.sheet, columns=request.columns)
    station = Station(request.data, request.folder, log)
    with threadpool_limits(
        1
    ):  # the matrices are small, and the result must not depend on the machine's cores
        found = Findings(station, request.seed)
    cell, text, lost_comments = cell_text(station, found.edits, request.source, request.as_json)
    said = list(notes(found))
    if lost_comments:
        said.append("The file's layout and comments could not be kept, so it was written afresh.")
    return Fitted(cell, text, summary.as_data(found, said), summary.sections(found, said))
