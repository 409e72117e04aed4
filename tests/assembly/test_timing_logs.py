"""Timing logs and time studies, against times worked out by hand."""

import datetime
from pathlib import Path

import openpyxl
import pytest

from cellwright.assembly.logs.timing_log import Timing, read_log
from cellwright.core.errors import InputError, Problem


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def read(text, **options):
    Path("log.csv").write_text(text, encoding="utf-8")
    return read_log("log.csv", **options)


def read_sheet(rows, merged=(), **options):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Times")
    for row in rows:
        sheet.append(row)
    for cells in merged:
        sheet.merge_cells(cells)
    book.save("log.xlsx")
    return read_log("log.xlsx", **options)


def refusal(text, **options):
    with pytest.raises(InputError) as caught:
        read(text, **options)
    return str(caught.value)


def seconds(log):
    return [[timing.seconds for timing in run] for run in log.runs()]


def test_people_are_numbered_and_their_runs_counted_in_order_of_practice():
    log = read(
        "operator,run,task,start,end,by\n"
        "Zoe,10,b,5,7,\nAl,1,a,0,4,operator+robot\nZoe,10,a,1,4,\nzoe ,9.0,a,0,6,\n"
    )
    assert log.runs() == [
        [Timing(0, 1, "a", "", 3, 1, 4), Timing(0, 1, "b", "", 2, 5, 2)],
        [Timing(1, 0, "a", "operator+robot", 4, 0, 3)],
        [Timing(0, 0, "a", "", 6, 0, 5)],
    ]
    assert (log.is_ordered, log.is_time_study) == (True, False)
    assert "zoe" not in repr(log).lower()
    assert str(log.locate(Problem("wrong"), log.timings[0])) == "log.csv:4: wrong."


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("task,duration\na,90\nb,4.5", {}),
        ("\ufeffShift 2;\r\n;\r\nTask;Duration [min]\r\na;1,5\r\nb;0,075\r\n", {}),
        ("task;duration\na;90,000\nb;4,5", {}),
        ("Times in centiminutes\ntask,duration\na,150\nb,7.5", {}),
        ("task,duration_tmu\na,2500\nb,125", {"unit": "min"}),
        ("Step,Took\na,90000\nb,4500", {"unit": "ms", "columns": {"task": "Step", "duration": "Took"}}),
        ("task,duration\na,1:30 min\nb,00:04.5", {}),
        ("task,start (min),end\nb,2,2.075\na,0,1.5", {}),
        ("task,start,end,duration\na,0,90,90\nb,90,95,4.5", {}),
        ("task,Start time,End time\nb,00:00:30,00:00:34.5\na,23:59:00,00:00:30", {}),
        ("task,start,end\na,11:59:00 AM,12:00:30 PM\nb,12:00:30 PM,12:00:34.5 PM", {}),
        ("task,start,end\na,1790000000,1790000090\nb,1790000090.1,1790000094.6", {}),
        (
            "task,start,end\na,2026-03-29T01:59:00+01:00,2026-03-29T03:00:30+02:00\nb,2026-03-29T01:01:00Z,2026-03-29T01:01:04.5Z",
            {},
        ),
        ("task;start;end\na;31.12.2026 23:59:00;01.01.2027 00:00:30\nb;1.1.27 0:01:00;1.1.27 0:01:04,5", {}),
        (
            "task,start,end\na,1/12/2026 23:59:00,1/13/2026 0:00:30\nb,1/13/2026 0:01:00,1/13/2026 0:01:04.5",
            {},
        ),
    ],
)
def test_logs_as_people_write_them(text, options):
    assert seconds(read(text, **options)) == [[90, 4.5]]


def test_a_workbook_with_timestamps_and_merged_names():
    def at(day, *time):
        return datetime.datetime(2026, 5, day, *time)

    rows = [
        ["operator", "run", "task", "start", "end"],
        ["Al", "late", 1.0, at(4, 23, 59, 50), at(5, 0, 0)],
        [None, "late", 2.0, at(5, 0, 0), at(5, 0, 0, 2, 500_000)],
        [None, "early", 1.0, at(4, 8, 0), at(4, 8, 1)],
    ]
    log = read_sheet(rows, merged=["A2:A4"])
    assert [timing[1:6] for timing in log.timings] == [
        (1, "1", "", 10, 0),
        (1, "2", "", 2.5, 10),
        (0, "1", "", 60, 0),
    ]
    assert str(log.locate(Problem("wrong"), log.timings[1])) == "log.xlsx: sheet Times, row 3: wrong."
    clock = [["task", "start", "end"], ["a", datetime.time(23, 59, 58), datetime.time(0, 0, 3)]]
    assert seconds(read_sheet(clock)) == [[5]]


def test_a_trace_has_a_run_for_each_product_and_no_tool_changes():
    log = read(
        "run,start,end,task,by,product,speed,attempt,tool_change\n"
        "0,0,9,a,robot,0,,0,4\n0,9,14,a,robot,0,,1,0\n0,14,20,'=b,operator+robot,1,fast,0,0\n"
    )
    assert seconds(log) == [[5, 5], [6]]
    assert (log.timings[0].start, log.timings[2].task, log.timings[2].speed) == (4, "=b", "fast")


def test_rows_sorted_by_task_say_nothing_about_order():
    assert read("run,task,duration\n1,a,1\n1,b,2\n2,a,3\n2,b,4").is_ordered
    assert not read("run,task,duration\n1,a,1\n2,a,3\n1,b,2\n2,b,4").is_ordered


def test_further_columns_are_skipped_with_a_note():
    log = read("operator,run,task,duration,torque 1,torque 2\nAl,1,a,5,7,8")
    assert (seconds(log), log.notes) == ([[5]], ("These columns are not read: E, F.",))


def test_a_log_may_be_longer_than_a_list():
    log = read("run,task,duration\n" + "".join(f"{n // 10},t{n % 10},2.5\n" for n in range(6000)))
    assert seconds(log) == [[2.5] * 10] * 600


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("task,duration\na,1\nb,-2", "log.csv:3: column B: a time must not be negative (-2)"),
        ("task,duration\na,1\nb,", "log.csv:3: column B: this row has no duration"),
        ("task,duration\na,nan", "log.csv:2: column B: this is not a time (nan)"),
        ("task,duration [mm]\na,1", "log.csv:1: column B: mm is not a unit of time"),
        ("task;duration\na;1,500", "decimals or thousands"),
        ("task,start\na,1", "the log has no times"),
        ("what,when\na,1", "there is no column for task"),
        ("operater,run,task,duration\nAl,1,a,1", "Did you mean operator?"),
        ("operator,run,task,duration,unit\nAl,1,a,1,min", "a column of units is not read"),
        ("run,task,duration\n1,a,1\n,b,1", "log.csv:3: column A: this row has no run"),
        ("task,start,end\na,5,4", "log.csv:2: column C: this ends before it starts"),
        ("task,start,end\na,08:00:10,08:00:05", "this ends before it starts"),
        ("task,start,end\na,8:10,8:12", "minutes and seconds, or hours and minutes"),
        ("task,start,end\na,0,8:12:00", "this is a clock time, while the log began with a number"),
        ("task,start,end\na,01/02/2026 23:59:00,02/02/2026 0:01:00", "the day or the month could come first"),
        ("task,start,end\na,46000.5,46000.5003", "next to no time"),
        ("task,start,end\na,1790000000000,1790000090000", "Check the unit"),
        ("task,start,end,duration\na,0,90,1.5", "start and end are 90 s apart"),
    ],
)
def test_doubtful_logs_are_refused(text, expected):
    assert expected in refusal(text)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("task,1,2\na,12,15\nb,6,3\nc,9,9", {}),
        (
            "Element,Cycle 1 (cmin),Cycle 2 (cmin),Mean\n"
            "a,20,25,22.5\nb,10,5,7.5\nc,15,15,15\nTotal,45,45,45",
            {},
        ),
        (
            "Pump (1/100 min),Shift 480 min\nNo.,Work,C1,C2,Min\n"
            "1,a,20,25,20\n2,b,10,5,5\n3,c,15,15,15\nMean,,15,15",
            {},
        ),
        ("Element;Cycles [min];;Rating\n;1;2;\na;0,16;0,2;125\nb;0,125;0,0625;80%\nc;0,15;0,15;", {}),
        ("task,obs_1,obs_2,obs_3\n,min,min,min\na,0.2,,0.25\nb,0.1,,0.05\nc,0.15,,0.15", {}),
        ("task,1,2\na,20,25\nb,10,5\nc,15,15", {"unit": "cmin"}),
        ("task,1,2\na,20,25\nb,10,5\nc,15,15\n\nAll times in cmin", {}),
        ("Rating:,150%\ntask,1,2\na,8,10\nb,4,2\nc,6,6", {}),
        ("task,1,2\na,8,15\nb,4,3\nc,6,9\nRating,1.5,1", {}),
        ("task,1,2\na,12,42\nb,18,45\nc,27,54", {}),
        ("task,1,2\nStart,100,200\na,112,215\nb,118,218\nc,127,227", {}),
        ("Continuous timing\ntask,1,2\na,12,15\nb,18,18\nc,27,27", {}),
        ("task,1,2\na,12,15\nb,18,18\nc,27,27\nCycle time,27,27", {}),
    ],
)
def test_time_studies_as_people_write_them(text, options):
    log = read(text, **options)
    assert seconds(log) == [[12, 6, 9], [15, 3, 9]]
    assert [(t.person, t.run, t.task) for t in log.timings] == [
        (0, run, task) for run in (0, 1) for task in "abc"
    ]
    assert (log.is_time_study, log.is_ordered) == (True, False)


def test_a_study_sheet_applies_the_rating_and_not_the_allowance():
    rows = [
        ["Time study, in TMU"],
        ["Element", "Cycle", None, None, "Rating", "Allowance", "Standard time (min)"],
        [None, 1, 2, 3],
        ["Start", 1000, "M", 500, 1.1, 0.15, 0.57],
        ["Fit", 250, 250, None, 0.8, 0.15, 0.14],
    ]
    log = read_sheet(rows, merged=["A2:A3", "B2:D2"])
    assert seconds(log) == [[39.6, 7.2], [7.2], [19.8]]
    assert {"Missed readings, which are left out: 2."} < set(log.notes)
    assert any("allowance is not added" in note for note in log.notes)


def test_a_running_watch_gives_nothing_after_a_missed_reading_or_an_unknown_start():
    log = read("task,1,2,3\na,510,540,570\nb,515,,576\nc,530,560,590")
    assert [(t.run, t.task, t.seconds) for t in log.timings] == [
        *((0, "b", 5), (0, "c", 15), (1, "a", 10)),
        *((2, "a", 10), (2, "b", 6), (2, "c", 14)),
    ]


@pytest.mark.parametrize("text", ["Snapback\ntask,1,2\na,5,6\nb,9,8", "task,1,2\na,5,6\nb,9,8\nTotal,14,14"])
def test_rising_durations_need_a_word_or_their_total(text):
    assert seconds(read(text)) == [[5, 9], [6, 8]]


def test_a_study_of_several_people():
    log = read("operator,task,1,2\nAl,a,9,8\n,b,4,5\nZoe,a,7,7\n,b,3,2")
    assert [(run[0].person, run[0].run) for run in log.runs()] == [(0, 0), (0, 1), (1, 0), (1, 1)]
    assert seconds(log) == [[9, 4], [8, 5], [7, 3], [7, 2]]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("task,1,2\na,12,15\nb,18,18\nc,27,27", "log.csv:2: these could be the readings of a running watch"),
        ("cmin\ntask,1,2,3,4\na,12,83,55,25\nb,42,14,85,56\nc,71,43,13,85", "running watch"),  # last digits
        ("task,1,2,3,4\na,12,83,155,225\nb,42,114,135,256\nc,71,143,213,285", "running watch"),  # one slip
        ("task,1,2\na,5,7\nb,6,8", "running watch"),  # too few to tell
        ("task,1,2,3\na,12,25,36\nb,5,11,16", "running watch"),  # along the rows
        ("Continuous\ntask,1,2\na,12,83\nb,42,14", "its readings do not always rise"),
        ("task,R1,T1,R2,T2\na,5,5,14,6", "two series of numbered columns"),
        ("task,,1,2\na,R,5,14\n,T,5,6", "log.csv:3: column A: this row has readings but no task"),
        ("task,1,2\na,5,14\na,5,6", "this task has a row already"),
        ("task,1,,2,\n,R,T,R,T\na,5,5,14,6", "this value is under no header"),
        ("cycle,t1,t2\n1,9,4\n2,8,5", "not clear which column names the tasks"),
        ("task,Operator 1,Operator 2\na,9,4", "people rather than cycles"),
        ("task,1,2,rating\na,9,4,7", "log.csv:2: column D: this is not a rating (7)"),
        ("task,1,2\na,9,soon", "log.csv:2: column C: this is not a time (soon)"),
        ("In TMU or cmin\ntask,1,2\na,9,4", "several units"),
        ("task,1,2,Normal time (min)\na,9,4,0.1", "the cycles have no unit, and another column is in min"),
    ],
)
def test_doubtful_studies_are_refused(text, expected):
    assert expected in refusal(text)
