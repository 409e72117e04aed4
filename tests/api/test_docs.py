"""The manual's Python and YAML run as written, and its links lead somewhere."""

import re
from pathlib import Path

import pytest

import cellwright

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCKS = [
    pytest.param(language, code, id=f"{page.stem}-{number}")
    for page in PAGES
    for number, (language, code) in enumerate(
        re.findall(r"```(python|yaml)\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)
    )
    if language == "python" or code.startswith("kind:")
]


@pytest.mark.parametrize(("language", "code"), BLOCKS)
def test_block(language, code, tmp_path, monkeypatch, request):
    monkeypatch.chdir(tmp_path)
    if language == "python":
        exec(code, names := {})
        assert "cell" in names
    else:
        request.getfixturevalue("rules_only")  # a network would take much longer, and tell no more
        Path("cell.yaml").write_text(code, encoding="utf-8")
        cell = "cell.yaml"
        if code.startswith("kind: assembly") and "tasks:" not in code:  # a log is to supply them
            Path("log.csv").write_text("run,task,duration\n1,seal,9\n2,seal,11\n3,seal,10", encoding="utf-8")
            cell = cellwright.fit(cell, "log.csv").cell
        assert cellwright.evaluate(cell).estimate.mean > 0


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []
