import pytest

from cellwright.core.files import as_text, replacing


def test_a_file_is_replaced_whole_or_not_at_all(tmp_path):
    target = tmp_path / "result.json"
    target.write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt), replacing(target) as temporary:
        temporary.write_bytes(b"ha")
        raise KeyboardInterrupt
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]
    with replacing(target) as temporary:
        temporary.write_bytes(b"new")
        assert target.read_bytes() == b"old"
    assert list(tmp_path.iterdir()) == [target]
    assert target.read_bytes() == b"new"


def test_only_names_that_would_be_formulas_are_marked():
    for name in ("=A1+1", "+M1", "-M1", "@sum", " =1"):
        assert as_text(name) == f"'{name}"
    for name in ("OP-10", "Fräse 2", "a=b", ""):
        assert as_text(name) == name
