"""Tables, on a kind of cell that is not the gantry line: nothing in the reader knows a station."""

import datetime
import subprocess
import sys
import zipfile
from pathlib import Path

import openpyxl
import pytest

from cellwright.core.cell import Cell, FileModel, Name
from cellwright.core.distributions import Time
from cellwright.core.documents import parse_cell, read_cell
from cellwright.core.errors import InputError
from cellwright.core.fields import Count, Names, Share
from cellwright.core.quantities import Length


class ToolChange(FileModel):
    every: Count
    time: Time


class Job(FileModel):
    name: Name
    position: Length
    time: Time | None = None
    after: Names | None = None
    scrap: Share | None = None
    times: dict[Name, Time] | None = None
    tool_change: ToolChange | None = None


class Bench(Cell):
    jobs: tuple[Job, ...]


SCHEMAS = {"bench": Bench}
JOBS = (Job(name="Säge", position=2.5, time=90), Job(name="20", position=4))
HEADER, ROWS = ["name", "position", "time"], [["Säge", 2.5, 90], [20, 4]]


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def load(file, **keys):
    return parse_cell({"kind": "bench", "jobs": {"file": file, **keys}}, SCHEMAS).jobs


def from_csv(text, encoding="utf-8", **keys):
    Path("jobs.csv").write_bytes(text.encode(encoding))
    return load("jobs.csv", **keys)


def save(rows, formats=(), merged=(), cells=(), others=()):
    book = openpyxl.Workbook()
    book.active.title = "Line"
    for name, own_rows in {"Line": rows, **dict(others)}.items():
        sheet = book[name] if name in book else book.create_sheet(name, 0)
        for row in own_rows:
            sheet.append(row)
    for address, code in dict(formats).items():
        book["Line"][address].number_format = code
    for address, value in dict(cells).items():
        book["Line"][address] = value
    for cell_range in merged:
        book["Line"].merge_cells(cell_range)
    book.save("jobs.xlsx")
    return "jobs.xlsx"


def refusal(read, *arguments, **keys):
    with pytest.raises(InputError) as caught:
        read(*arguments, **keys)
    return str(caught.value)


@pytest.mark.parametrize(
    "text",
    [
        "name,position,time\nSäge,2.5,90\n20,4",
        "\ufeffname;position;time\r\nSäge;2,5;90\r\n20;4;\r\n",
        "name\tposition\ttime\rSäge\t2,5\t0:01:30\r20\t4\t-\r",
        "name,position,time\n,[mm],min\nSäge,2500,1.5\n20,4000,\n",
        "sep=|\nname|position|time\nSäge|2.5|90\n20|4|\n",
        "Line 2, hall 3, as built, draft;;\nName;Smith;\n;;\nname;position;time\nSäge;2,5;90\n;;\n\n20;4;\n",
        ',name,,position,time,spare\n,Säge,,"2,5",90,\n,20,,4,,\n',
        ' NAME , "Position\n(mm)",Time [min]\n Säge , 2500, 1.5\n20, 4 m,\n',
        "name,position_mm,time in min\nSäge,2500,1:30\nname,position_mm,time in min\n20,4000,\n",
        "name,position,time,Comment,# owner\nSäge,2.5,90,#REF!,Ann\n,,,second half,\n20,4,,,\n",
    ],
)
def test_csv_files_as_people_save_them(text):
    assert from_csv(text) == JOBS


@pytest.mark.parametrize(
    ("headers", "values", "keys"),
    [
        ("after", "wash1, wash2", {"after": ["wash1", "wash2"]}),
        ("after", '["a, b", c]', {"after": ["a, b", "c"]}),
        ("time", "{uniform: [10, 20]}", {"time": {"uniform": [10, 20]}}),
        ("time (min)", "{uniform: [30 s, 2]}", {"time": {"uniform": [30, 120]}}),
        ("time (min)", "{erlang: [2, 3]}", {"time": {"erlang": [120, 3]}}),
        ("scrap [%]", "0,5", {"scrap": 0.005}),
        ("Times.Turn [h];times wash 2", "1;5", {"times": {"Turn": 3600, "wash 2": 5}}),
        ("Tool change every (parts);tool_change.time", "50;4", {"tool_change": {"every": 50, "time": 4}}),
        ("tool_change", "{every: 50, time: 4}", {"tool_change": {"every": 50, "time": 4}}),
    ],
)
def test_lists_distributions_and_nested_keys(headers, values, keys):
    assert from_csv(f"name;position;{headers}\nA;1;{values}") == (Job(name="A", position=1, **keys),)


def test_the_users_own_headers():
    text = "Maschine;X [mm];Takt;Name\nSäge;2500;1,5;Ann\n20;4000;;Bo"
    columns = {"name": "maschine", "position": "X [mm]", "time [min]": "Takt"}
    assert from_csv(text, columns=columns, ignore="Name") == JOBS
    assert "column D: column A already gives name (Name)" in refusal(from_csv, text, columns=columns)
    assert "(Takd). Did you mean Takt?" in refusal(from_csv, text, columns=columns | {"time [min]": "Takd"})


def test_a_point_is_decimal_where_the_file_shows_it():
    assert from_csv("name;position;time\nA;2.125;1.5")[0].position == 2.125
    assert from_csv("name,position\nA,2.125")[0].position == 2.125


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("name,position,tmie\nA,1,5", "jobs.csv:1: column C: unknown column (tmie). Did you mean time?"),
        ("name,position,Vendor\nA,1,x", 'or ignore: ["Vendor"] to skip it'),
        ("name,position,time max\nA,1,5 s", "unknown column (time max)"),
        ("name,position (kg)\nA,1", "jobs.csv:1: column B: kg is not a unit (position (kg))"),
        ("name,position,Position [mm]\nA,1,2", "column B already gives position"),
        ("Maschine;Ort\nA;1", "jobs.csv:1: there is no column for name"),
        ("Title\n\nname,position\n\nA,5 kg", "jobs.csv:5: column B: jobs[A].position: kg is not a unit"),
        ("name,position\nA,", "jobs.csv:2: jobs[A]: position is missing"),
        ("name;position [mm]\nA;5.500", "could mark decimals or thousands (5.500). Write 5500"),
        ("name;position [mm]\nA;5,500", "could mark decimals or thousands"),
        ("name,position\nA,2,5", "jobs.csv:2: column C: this value is under no header (5)"),
        ("name,position,time\nA,2,5,\nB,3,", "jobs.csv:2: this row has more fields than the header"),
        ('name,position\n"A,1\nB,2', "jobs.csv:2: this row is not valid CSV"),
        ("name,position\n#REF!,1", "jobs.csv:2: column A: the spreadsheet shows an error here (#REF!)"),
        ("name;position;time\nA;1;{uniform: [1, 2}", "close every bracket"),
        ("name,position\n", "there are no rows below the header"),
        ("", "jobs.csv: the table is empty"),
        pytest.param("name,position" + "\n" * 5000 + "A,1", "within 5,000 rows", id="long"),
        pytest.param("x" * 1_000_001, "at most 1 MB", id="large"),
    ],
)
def test_a_mistake_in_a_csv_file_is_named(text, expected):
    assert expected in refusal(from_csv, text)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_other_encodings_are_refused(encoding):
    assert 'save it as "CSV UTF-8"' in refusal(from_csv, "name,position\nSäge,1", encoding)


def test_a_table_lies_beside_its_cell_file_and_is_not_needed_afterwards():
    Path("plant").mkdir()
    Path("plant/jobs.csv").write_text("name,position,time\nSäge,2.5,90\n20,4", encoding="utf-8")
    Path("plant/cell.yaml").write_text("kind: bench\nJobs: jobs.csv", encoding="utf-8")
    dumped = read_cell("plant/cell.yaml", SCHEMAS).model_dump(mode="json")
    Path("plant/jobs.csv").unlink()
    assert parse_cell(dumped, SCHEMAS).jobs == JOBS
    assert refusal(read_cell, "plant/cell.yaml", SCHEMAS).startswith(f"{Path('plant/jobs.csv')}: there is no")


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ("shet: A", "cell.yaml:4: jobs.shet: unknown key. Did you mean sheet?"),
        ("columns: {nme: A}", "cell.yaml:4: jobs.columns.nme: unknown key. Did you mean name?"),
    ],
)
def test_a_mistake_beside_the_file_name_lies_in_the_cell_file(keys, expected):
    Path("cell.yaml").write_text(f"kind: bench\njobs:\n  file: jobs.csv\n  {keys}", encoding="utf-8")
    assert refusal(read_cell, "cell.yaml", SCHEMAS) == expected


def test_a_workbook_with_a_title_a_margin_and_a_cover_sheet():
    rows = [["Line 2"], [], *([None, *row] for row in [HEADER, ROWS[0], [], ROWS[1]])]
    assert load(save(rows, merged=["A1:D1"], others={"Cover": [["Offer", 17]]})) == JOBS


def test_one_of_several_lists_must_be_named():
    file = save([HEADER, *ROWS], others={"Old": [HEADER, ["X", 1]]})
    assert load(file, sheet="line") == JOBS
    assert "several sheets ([Old, Line])" in refusal(load, file)
    assert "Did you mean Line?" in refusal(load, file, sheet="Lien")


@pytest.mark.parametrize(
    ("header", "value", "code", "keys"),
    [
        ("time", datetime.time(0, 1, 30), "mm:ss", {"time": 90}),
        ("time [min]", datetime.time(0, 1, 30), "h:mm:ss", {"time": 90}),
        ("time", datetime.timedelta(hours=30), "[h]:mm:ss", {"time": 108_000}),
        ("time [min]", datetime.time(1, 30), "h:mm", {"time": 90}),
        ("time [h]", datetime.time(1, 30), "h:mm", {"time": 5400}),
        ("time", 0.1 + 0.2, "General", {"time": 0.3}),
        ("scrap", 0.015, "0.0%", {"scrap": 0.015}),
        ("scrap [%]", 0.01, "0%", {"scrap": 0.01}),
        ("scrap [%]", 0.5, '0.0"%"', {"scrap": 0.005}),
    ],
)
def test_a_cell_means_what_it_shows(header, value, code, keys):
    file = save([["name", "position", header], ["A", 1, value]], formats={"C2": code})
    assert load(file) == (Job(name="A", position=1, **keys),)


def test_merged_headers_and_values():
    rows = [["name", "position", "Tool change"], [None, None, "every", "time"], ["A", 1, 5, 6], ["B", 2, 7]]
    jobs = load(save(rows, merged=["A1:A2", "B1:B2", "C1:D1", "D3:D4"]))
    assert [job.tool_change for job in jobs] == [ToolChange(every=5, time=6), ToolChange(every=7, time=6)]


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"cells": {"C2": -1}}, "cell C2: jobs[Säge].time: a time must not be negative (-1)"),
        ({"cells": {"B3": None}}, "row 3: jobs[20]: position is missing"),
        ({"cells": {"C3": "#DIV/0!"}}, "cell C3: the spreadsheet shows an error here (#DIV/0!)"),
        ({"cells": {"C3": "=C2*2"}}, "cell C3: this formula has no saved result"),
        ({"cells": {"B2": datetime.date(2024, 5, 2)}}, "cell B2: this is a date (2024-05-02)"),
        ({"cells": {"C2": 1.5 / 24}, "formats": {"C2": "h:mm"}}, "cell C2: jobs[Säge].time: this could be"),
        ({"merged": ["B1:C1"]}, "cell C2: this value is under no header (90). Its header is merged"),
        ({"cells": {"XFD1048576": 1}}, "cell XFD1048576: a table must lie within 5,000 rows"),
    ],
)
def test_a_mistake_in_a_sheet_is_named(change, expected):
    assert refusal(load, save([HEADER, *ROWS], **change)).startswith(f"jobs.xlsx: sheet Line, {expected}")


def test_a_far_cell_that_holds_only_a_format_does_no_harm():
    assert load(save([HEADER, *ROWS], formats={"XFD1048576": "0%"})) == JOBS


def test_a_workbook_that_unpacks_to_too_much_is_refused():
    with zipfile.ZipFile(save([HEADER, *ROWS]), "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet2.xml", b" " * 20_000_001)
    assert "unpacks to more than 20 MB" in refusal(load, "jobs.xlsx")


def test_damaged_and_old_workbooks_are_refused():
    path = Path(save([HEADER, *ROWS]))
    path.write_bytes(path.read_bytes()[:2000])
    assert "it is damaged" in refusal(load, path)
    path.write_bytes(b"\xd0\xcf\x11\xe0" + bytes(508))
    assert "old xls workbook, or it has a password" in refusal(load, path)


def test_a_line_from_a_csv_file_loads_no_workbook_library():
    Path("line.csv").write_text("name,role,position\nIn,input,0\nOut,output,4", encoding="utf-8")
    Path("gantries.csv").write_text('name,grippers,speed [m/min],reach\ng,2,120,"In, 4"', encoding="utf-8")
    cell = (
        "{kind: gantry, handling: {pick: 1, drop: 1}, route: [], stations: line.csv, gantries: gantries.csv}"
    )
    Path("cell.yaml").write_text(cell, encoding="utf-8")
    code = (
        "import sys, cellwright; cell = cellwright.load('cell.yaml'); (gantry,) = cell.gantries;"
        "print(gantry.speed, cell.reach_of(gantry), {'python_calamine', 'openpyxl'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "2.0 (0.0, 4.0) set()"
