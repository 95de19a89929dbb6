import pytest

from tests.parlai.made_by_parlai import make_model


@pytest.fixture(autouse=True)
def parlai_stays_offline(monkeypatch):
    from parlai.core import build_data

    monkeypatch.setattr(build_data, "download", lambda *_, **__: pytest.fail("a download began"))


@pytest.fixture(scope="session")
def parlai_model(tmp_path_factory):
    """The path of a tiny model file that ParlAI saved, with fp16's padding in its dictionary."""
    folder = tmp_path_factory.mktemp("parlai")
    make_model(
        folder, fp16=True, optimizer="mem_eff_adam", lr_scheduler="invsqrt", warmup_updates=9
    )
    return folder / "model"


@pytest.fixture(scope="session")
def converted(parlai_model, tmp_path_factory):
    """The folder that `parlai_model` converts to."""
    from evenspeak.models.parlai.convert import convert

    folder = tmp_path_factory.mktemp("converted") / "base_model"
    convert(parlai_model, folder)
    return folder
