import pytest

from tests.arms.storyteller import make_storyteller


@pytest.fixture(scope="session")
def storyteller(tmp_path_factory):
    return make_storyteller(tmp_path_factory.mktemp("storyteller"))
