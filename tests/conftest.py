import pytest

import cellwright


@pytest.fixture(scope="session")
def model_1(tmp_path_factory):
    return cellwright.example("model-1", tmp_path_factory.mktemp("examples"))
