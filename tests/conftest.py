from dataclasses import replace

import pytest

import cellwright
from cellwright.gantry import kind


@pytest.fixture(scope="session")
def model_1(tmp_path_factory):
    return cellwright.example("model-1", tmp_path_factory.mktemp("examples"))


@pytest.fixture
def rules_only(monkeypatch):
    """Lines without the pretrained policy, for answers that are worked out for the rules."""
    monkeypatch.setattr(kind, "GANTRY", replace(kind.GANTRY, general=None))
