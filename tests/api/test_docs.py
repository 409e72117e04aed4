"""The manual's Python and YAML run as written."""

import re
from pathlib import Path

import pytest

import cellwright

ROOT = Path(__file__).parents[2]
BLOCKS = [
    pytest.param(language, code, id=f"{page.stem}-{number}")
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    for number, (language, code) in enumerate(
        re.findall(r"```(python|yaml)\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)
    )
    if language == "python" or code.startswith("kind:")
]


@pytest.mark.parametrize(("language", "code"), BLOCKS)
def test_block(language, code, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    if language == "python":
        exec(code, names := {})
        assert "cell" in names
    else:
        Path("cell.yaml").write_text(code, encoding="utf-8")
        assert cellwright.evaluate("cell.yaml").estimate.mean > 0
