"""Tasks, workers and profiles from tables, against the same station written out."""

import csv
from pathlib import Path

import openpyxl
import pytest

from cellwright import InputError, load

WORKERS = [{"name": "operator", "type": "human"}, {"name": "robot", "type": "robot"}]
TASKS = [
    {"name": 1, "time": {"operator": 30, "operator+robot": 24}},
    {"name": 2, "time": {"robot": 60}},
    {"name": 3, "after": [1, 2], "time": {"nobody": 6}},
]


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def station(tasks, **keys):
    return load({"kind": "assembly", "tasks": tasks, "workers": WORKERS, **keys})


def table(text, file="tasks.csv", **keys):
    if file.endswith(".xlsx"):
        book = openpyxl.Workbook()
        for row in csv.reader(text.splitlines()):
            book.active.append([float(v) if v.lstrip("-").replace(".", "").isdigit() else v for v in row])
        book.save(file)
    else:
        Path(file).write_text(text, encoding="utf-8")
    return {"file": file, **keys}


def refusal(read, *arguments, **keys):
    with pytest.raises(InputError) as caught:
        read(*arguments, **keys)
    return str(caught.value)


def after(text, names):
    tasks = [{"name": name, "time": {"operator": 1}} for name in names]
    return station([*tasks, {"name": "last", "after": text, "time": {"operator": 1}}]).tasks[-1].after


@pytest.mark.parametrize("file", ["tasks.csv", "tasks.xlsx"])
@pytest.mark.parametrize(
    "text",
    [
        'name,operator,robot,operator+robot,nobody,after\n1,30,,24,,\n2,,60,,,\n3,,,,6,"1, 2"',
        "Name,Operator [min],time.robot,Operator + Robot (s),nobody_cmin,After\n"
        "1,0.5,,24,,\n2,,60,,,\n3,,,,10,1 2",
        "name,operator time,time robot in min,time_operator+robot,NOBODY,after\n"
        "1,30,,24,,\n2,,1,,,\n3,,,,6,1;2",
        "name,operator,robot,operator+robot,nobody,after\n,min,s,s,s,\n1,0.5,,24,,\n2,,60,,,\n3,,,,6,1.2",
    ],
)
def test_each_way_is_a_column(text, file):
    assert station(table(text, file)) == station(TASKS)


@pytest.mark.parametrize("file", ["tasks.csv", "tasks.xlsx"])
def test_a_published_table_needs_only_its_mapping(file):
    text = (
        "Instance,Tasks\nsmall,3\nProduct,Id,Hand,Arm,Both,Idle,Needs\n"
        "pump,1,30,-1,24,n/a,-1\nvalve,1,5,5,5,5,\npump,2,-1.0,60,-1,N/A,\nPump,3,-1,-1,-1,6,1 2\n"
    )
    ways = {"operator": "Hand", "time.robot": "Arm", "operator+robot": "Both", "nobody": "Idle"}
    keys = {"columns": {"name": "Id", "after": "Needs", **ways}, "missing": [-1, "n/a"]}
    assert station(table(text, file, where={"product": "pump"}, **keys)) == station(TASKS)
    message = refusal(station, table(text, file, where={"product": "fan"}, **keys))
    assert "no row has this Product (fan). Use one of: Pump, valve" in message
    assert "named for where is missing" in refusal(
        station, table(text, file, where={"produkt": "pump"}, **keys)
    )


def test_a_filter_does_not_lose_the_rows_below_a_groups_first():
    source = table("product,name,operator\npump,a,1\n,b,2\nvalve,c,3", where={"product": "pump"})
    assert "tasks.csv:3: column A: this row has no product" in refusal(station, source)


def test_a_mark_that_is_also_a_task_stays_a_link():
    tasks = station(table("name,operator,robot,after\n0,5,0,\n1,0,7,0", missing=0)).tasks
    assert [(task.name, list(task.time), task.after) for task in tasks] == [
        ("0", ["operator"], ()),
        ("1", ["robot"], ("0",)),
    ]
    assert station(table("name,operator,after\n1,5,0", missing=0)).tasks[0].after == ()


@pytest.mark.parametrize(
    ("text", "names", "expected"),
    [
        ("t1, t2", ["t1", "t2"], ["t1", "t2"]),
        ("T1 t2;t3\nt4,", ["t1", "t2", "t3", "t4"], ["t1", "t2", "t3", "t4"]),
        ("fit seal fit  cover", ["fit seal", "fit cover"], ["fit seal", "fit cover"]),
        ("pin, left, pin, right", ["pin, left", "pin, right"], ["pin, left", "pin, right"]),
        ("fit seal, glue", ["fit", "seal", "fit seal", "glue"], ["fit seal", "glue"]),
        (["fit seal"], ["fit", "seal", "fit seal"], ["fit seal"]),
        ("1.0 20", ["1", "020"], ["1", "020"]),
        (1.2, [1, 20], ["1", "20"]),
        (1.2, [1, 2, 1.2], ["1.2"]),
        (" ".join(f"task {n}" for n in range(90)), [f"task {n}" for n in range(90)], None),
    ],
)
def test_lists_of_tasks_are_split_by_the_names_that_exist(text, names, expected):
    assert list(after(text, names)) == (expected or names)


@pytest.mark.parametrize(
    ("text", "names", "expected"),
    [
        ("fit seal", ["fit", "seal", "fit seal"], 'could mean ["fit seal"] or ["fit", "seal"]'),
        (1.2, [1, 2, 20], 'could mean ["1", "2"] or ["1", "20"]'),
        (99100, [99, 100], "a spreadsheet makes this of 99,100"),
        ("t1 t9", ["t1", "t2"], "no such task (t9)"),
        ("fit seal, fit cuver", ["fit seal", "fit cover"], "(fit cuver). Did you mean fit cover?"),
    ],
)
def test_doubtful_lists_are_refused(text, names, expected):
    assert expected in refusal(after, text, names)


@pytest.mark.parametrize("file", ["cell.yaml", "tasks.csv", "tasks.xlsx"])
@pytest.mark.parametrize(
    ("time", "link", "expected"),
    [
        (5, "rotor", "tasks[seal].after: these tasks wait for each other in a cycle: seal is after rotor"),
        (5, "base, rotr", "tasks[seal].after: there is no such task (rotr). Did you mean rotor?"),
        (-1, "base", "tasks[seal]: nobody can do this task"),
    ],
)
def test_mistakes_are_refused_with_name_and_line(file, time, link, expected):
    if file == "cell.yaml":
        Path(file).write_text(
            "tasks:\n- {name: base, time: {operator: 1}}\n"
            f'- {{name: seal, after: "{link}", time: {{operator: {time if time > 0 else ""}}}}}\n'
            f"- {{name: rotor, after: seal, time: {{operator: 2}}}}\nkind: assembly\nworkers: {WORKERS}",
            encoding="utf-8",
        )
        message = refusal(load, file)
    else:
        text = f'name,operator,after\nbase,1,\nseal,{time},"{link}"\nrotor,2,seal'
        message = refusal(station, table(text, file, missing=-1))
    assert expected in message
    assert message.startswith(
        (f"{file}:3: ", *(f"{file}: sheet Sheet, {at}3: " for at in ("cell C", "row ")))
    )


def test_a_misspelt_way_is_not_skipped():
    assert "unknown column (robbot). Did you mean robot?" in refusal(
        station, table("name,operator,robbot\na,1,2")
    )


def test_workers_and_profiles_may_be_tables_too():
    workers = "name,type,pace spread [%],free,habit\nfitter,Human,10,yes,fit cover fit seal\narm,robot,,,"
    profiles = "name,share,factors.wiring,times.fit seal.fitter+arm [min]\nquick,30%,0.8,\nslow,70%,,0.5"
    cell = station(
        table("name,fitter,fitter+arm,skill\nfit seal,9,7,wiring\nfit cover,4,,"),
        workers=table(workers, "workers.csv"),
        profiles=table(profiles, "profiles.xlsx"),
    )
    assert (cell.workers[0].pace_spread, cell.workers[0].habit) == (0.1, ("fit cover", "fit seal"))
    assert cell.profiles[0].factors == {"wiring": 0.8}
    assert cell.profiles[1].times == {"fit seal": {"fitter+arm": 30}}
    assert load(cell.model_dump(mode="json")) == cell


def test_a_total_is_not_a_task():
    text = "name;operator\na;1.250,5\nb;2\nTotal;"
    assert [task.time["operator"].mean for task in station(table(text + "1252,5")).tasks] == [1250.5, 2]
    assert "tasks.csv:4: column A: this looks like a row of totals" in refusal(station, table(text + "7"))


def test_an_undeclared_mark_gets_its_fix():
    assert "add missing: -1 beside file" in refusal(station, table("name,operator,robot\na,5,-1"))
