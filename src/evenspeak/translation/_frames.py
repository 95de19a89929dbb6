"""Fill sentence frames with a woman or a man. training_frames.toml explains the slots."""

import re
import tomllib
from collections.abc import Mapping
from functools import cache
from typing import Any

from evenspeak.bundle import bundled
from evenspeak.text.genders import GENDERS
from evenspeak.text.lexicon import Gender
from evenspeak.translation.parallel import Pair, tidy

_EITHER = re.compile(r"\[(\w*)/(\w*)\]")
_SENTENCE_START = re.compile(r"(?:^|[.?!] )\w")
_CONTRACTION = re.compile(r"\b(?:a|de) el\b")
_PRONOUNS = {"female": ("she", "her", "her"), "male": ("he", "him", "his")}


@cache
def _lists() -> dict[str, Any]:
    path = bundled("resources/translation/training_frames.toml")
    lists = tomllib.loads(path.read_text(encoding="utf-8"))
    return {**lists, **lists["people"]}


@cache
def listed(name: str) -> tuple[Pair, ...]:
    """Return one list of training_frames.toml, such as `cues` or `occupations`."""
    return tuple(Pair(*line.split(" | ")) for line in _lists()[name].strip().splitlines())


def first_names() -> list[dict[Gender, str]]:
    """Return couples of a woman's name and a man's."""
    names = zip(*(_lists()["names"][gender].split() for gender in GENDERS), strict=True)
    return [dict(zip(GENDERS, couple, strict=True)) for couple in names]


def is_held_out(occupation: str) -> bool:
    """Say whether the training frames lack an occupation."""
    return all(occupation != known.english for known in listed("occupations"))


def inflected(spanish: str, gender: Gender) -> str:
    """Return "amiga" or "amigo" for "amig[a/o]"."""
    return _EITHER.sub(r"\1" if gender == "female" else r"\2", spanish)


def cue_slots(gender: Gender, name: str | None) -> dict[str, str]:
    """Return the words that stand for a person: pronouns, or else the name."""
    if name:
        english = {"he": name, "him": name, "his": f"{name}'s"}
        return english | {"él": name, "lo": "", "a": f"a {name}", "su": "el", "de": f"de {name}"}
    english = dict(zip(("he", "him", "his"), _PRONOUNS[gender], strict=True))
    return english | {"él": "[ella/él]", "lo": "[la/lo]", "a": "", "su": "su", "de": ""}


def filled(frame: str, slots: Mapping[str, str], gender: Gender) -> str:
    """Return a frame in either language with its slots filled, and its capitals in place."""
    text = tidy(inflected(frame.format_map(slots), gender))
    text = re.sub(r" (?=[,.;:])", "", text)
    text = _CONTRACTION.sub(lambda found: "al" if found[0] == "a el" else "del", text)
    return _SENTENCE_START.sub(lambda found: found[0].upper(), text)
