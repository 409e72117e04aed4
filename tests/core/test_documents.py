import json
import pickle

import pytest

from cellwright.core.cell import Cell, FileModel, Name
from cellwright.core.distributions import Time
from cellwright.core.documents import parse_cell, read_cell
from cellwright.core.errors import InputError


class Job(FileModel):
    name: Name
    time: Time


class Bench(Cell):
    jobs: tuple[Job, ...]


SCHEMAS = {"bench": Bench}
HEAD = "kind: bench\njobs:\n"
SAW = Bench(kind="bench", jobs=[Job(name="Säge", time=90)])


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def read(text, encoding="utf-8"):
        (tmp_path / "cell.yaml").write_bytes(text.encode(encoding))
        return read_cell("cell.yaml", SCHEMAS)

    return read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_from_windows_editors(read, encoding):
    assert read("kind: bench\r\nJobs:\r\n- Name: Säge\r\n  TIME: 1,5 Min\r\n", encoding) == SAW


@pytest.mark.parametrize("style", [{"indent": "\t"}, {"separators": (",", ":")}])
def test_a_dump_reads_back_as_json(read, style):
    cell = Bench(kind="bench", jobs=[{"name": "\N{ROBOT FACE}", "time": {"samples": [1e-7, 4, 5.5]}}])
    assert parse_cell(cell.model_dump(mode="json"), SCHEMAS) == cell
    assert read(json.dumps(cell.model_dump(mode="json"), **style)) == cell


@pytest.mark.parametrize("name", ["NO", "true", "010", "10", "1.10", "1e3", "2024-01-02", "12:30", "nan"])
def test_names_stay_as_typed(read, name):
    assert read(f"{HEAD}- name: {name}\n  time: 010").jobs == (Job(name=name, time=10),)


def test_a_list_without_spaces_may_span_lines(read):
    cell = read(HEAD + "- {name: a, time: {samples: [1,2,\n    3,4]}}\n---\n")
    assert cell.jobs[0].time.parameters == (1, 2, 3, 4)


def test_aliases_and_merges(read):
    cell = read(HEAD + "- &saw {name: a, time: &t 5}\n- {<<: *saw, name: b}\n- {name: c, time: *t}")
    assert [(job.name, job.time.mean) for job in cell.jobs] == [("a", 5), ("b", 5), ("c", 5)]


def test_every_problem_has_its_file_line_value_and_fix(read):
    with pytest.raises(InputError) as caught:
        read(HEAD + "- name: saw\n  Time: 5 kg\n- name: file\n  tmie: 3\n- time: 3\n")
    assert str(caught.value).splitlines() == [
        "cell.yaml:4: jobs[saw].time: kg is not a unit for a time (5 kg). "
        "Write a number and a unit, such as 4.5 s, 2 min or 8 h.",
        "cell.yaml:6: jobs[file].tmie: unknown key. Did you mean time?",
        "cell.yaml:7: jobs[#3]: name is missing. Add the key name with a value.",
    ]
    assert pickle.loads(pickle.dumps(caught.value)).problems == caught.value.problems  # for worker processes


ALIAS_BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))
BAD_FILES = {
    "nothing in it": "# only a comment",
    "does not describe a cell": "name;time\nsaw;5",
    "kind is missing": "jobs: []",
    ":1: kind: unknown kind.*Did you mean bench": "kind: bensh",
    ":2: jobs: a list is needed": "kind: bench\njobs: saw",
    ":3: .*keys with values are needed": HEAD + "- saw",
    ":4: Time is given twice, first on line 3": HEAD + "- time: 1\n  Time: 2",
    ":3: this is not valid YAML": HEAD + "\t- name: a",
    "not valid YAML.*from line 3": HEAD + "- {name: a, time: 1\n- {name: b}",
    "not valid YAML 1.2": 'kind: "\\UFFFFFFFF"',
    "write decimals with a point": HEAD + "- {name: a, time: 4,5 s}",
    "4,5 could be one value or two": HEAD + "- {name: a, time: {samples: [4,5, 6,5]}}",
    "4,5 s could be one value or two": HEAD + "- {name: a, time: {samples: [4,5 s]}}",
    "space after the colon": HEAD + "- {name: a, time:4}",
    "second document": "kind: bench\n---\nkind: bench",
    "tag .* has no meaning": "kind: !!python/name:os.getcwd ''",
    "stands for nothing": "a: &a [*a]",
    "nested more than 20": "[" * 5000,
    "more than 50,000 values": ALIAS_BOMB,
    "larger than 1 MB": "#" * 1_000_001,
    "not UTF-8": "PK\x03\x04",
}


@pytest.mark.parametrize("says", BAD_FILES)
def test_bad_files_are_refused(read, says):
    with pytest.raises(InputError, match=f"^cell.yaml.*{says}"):
        read(BAD_FILES[says])


def test_files_that_cannot_be_opened(tmp_path):
    with pytest.raises(InputError, match="no such file"):
        read_cell(tmp_path / "absent.yaml", SCHEMAS)
    with pytest.raises(InputError, match="cannot read it"):
        read_cell(tmp_path, SCHEMAS)


def test_python_callers_get_the_same_errors():
    with pytest.raises(InputError, match=r"^time: a time must not be negative \(-1\)"):
        Job(name="saw", time=-1)
    with pytest.raises(InputError, match="time is missing"):
        Job.model_validate({"name": "saw"})
