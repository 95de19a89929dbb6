import os
from functools import partial
from pathlib import Path

import pytest
from hypothesis import settings

# Tests run side by side. With more threads than cores, torch's spin, and small models crawl.
os.environ["OMP_NUM_THREADS"] = "1"

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def reference_data():
    """The folder of public corpora and word lists that docs/development.md describes."""
    folder = os.environ.get("EVENSPEAK_REFERENCE_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("set EVENSPEAK_REFERENCE_DATA to the folder of reference data")
    return Path(folder)


def pytest_addoption(parser):
    parser.addoption("--inductor", action="store_true", help="let torch.compile build CPU kernels")


@pytest.fixture
def compiler(request, monkeypatch, caplog):
    """Trace with torch.compile, but build no kernels, which takes minutes on a CPU."""
    import torch

    if not request.config.getoption("inductor"):
        monkeypatch.setattr(torch, "compile", partial(torch.compile, backend="eager"))
    yield
    assert not any("does not work" in record.message for record in caplog.get_records("call"))
