"""The lists of pinned packages agree."""

from tests.studies import PROJECT


def pins(name):
    lines = (PROJECT / "envs" / name).read_text().splitlines()
    return {line for line in lines if not line.startswith("#")}


def test_the_light_install_has_the_versions_of_the_full_one_but_for_pyarrow():
    others = pins("light-requirements.txt") - pins("requirements.txt")
    assert [pin.partition("==")[0] for pin in others] == ["pyarrow"]
