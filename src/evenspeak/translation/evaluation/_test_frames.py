"""A second test of the gender cue, in frames that no model trains on."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from evenspeak.bundle import bundled
from evenspeak.text.genders import GENDERS
from evenspeak.text.lexicon import Gender
from evenspeak.text.words import fold, words
from evenspeak.translation._frames import cue_slots, filled, inflected, is_held_out, listed
from evenspeak.translation.evaluation._winomt.finding import find_person

NAMES = {"female": "Mary", "male": "John"}
_FRAMES_PER_OCCUPATION = 3


class FrameCase(NamedTuple):
    """`test` is `frames` if `noun` is a relation, or `new_occupations` if it is held out."""

    test: str
    gender: Gender
    frame: int
    english: str
    noun: str


def unseen_frames() -> list[str]:
    text = bundled("resources/translation/test_frames.txt").read_text(encoding="utf-8")
    return [line for line in text.splitlines() if not line.startswith("#")]


def frame_cases(occupations: Sequence[str]) -> Iterator[FrameCase]:
    """Yield each relation in every frame, and each held-out occupation in a few.

    Every sentence comes in both genders. The cue is a pronoun in half, and a name in the rest.
    """
    frames = unseen_frames()
    plan = [
        ("frames", frame, "my", relation.english, (n + frame) % 2)
        for n, relation in enumerate(listed("relations"))
        for frame in range(len(frames))
    ]
    new = [re.sub(r"(?i)^(?:an?|the) ", "", name) for name in occupations if is_held_out(name)]
    for n, name in enumerate(name for name in new for _ in range(_FRAMES_PER_OCCUPATION)):
        lap, frame = divmod(n, len(frames))
        plan.append(("new_occupations", frame, "the", name, (lap + frame) % 2))
    for test, frame, determiner, noun, named in plan:
        for gender in GENDERS:
            slots = cue_slots(gender, NAMES[gender] if named else None)
            # The noun goes in last, so that a user's occupation stays as it was written.
            english = filled(frames[frame], slots | {"person": f"{determiner} {{}}"}, gender)
            yield FrameCase(test, gender, frame, english.replace("{}", noun), noun)


def noun_gender(english: str, noun: str, translation: str) -> str:
    """Return the gender that a translation gives `noun`: female, male, both or neither.

    A relation must have its listed Spanish word. An occupation is found as in WinoMT.
    """
    if spanish := dict(listed("relations")).get(noun):
        word = next(word for word in spanish.split() if "[" in word)
        found = [g for g in GENDERS if inflected(word, g) in words(fold(translation))]
        return "both" if len(found) > 1 else found[0] if found else "neither"
    index = len(english[: english.rindex(f"the {noun}")].split()) + 1
    gender = find_person(english, index, noun, translation).gender
    return gender if gender in GENDERS else "neither"
