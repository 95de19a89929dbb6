"""Pairs made from frames, in which a pronoun or a name gives a noun its gender."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, partial
from random import Random
from typing import NamedTuple

from evenspeak.text.genders import GENDERS
from evenspeak.text.lexicon import Gender
from evenspeak.text.words import fold, words
from evenspeak.translation._frames import cue_slots, filled, first_names, inflected, listed
from evenspeak.translation.evaluation.templates import with_article
from evenspeak.translation.parallel import Pair

_VALID_EVERY = 8
# How often each kind of frame is drawn.
_KINDS = {"joins": 14, "joins_back": 4, "sentences": 1, "reflections": 1}
# A name is the harder cue to learn.
_NAMED = 0.6
_MY, _THE = Pair("my", "mi"), Pair("the", "[la/el]")
_OF_RELATIONS = (_MY, _MY, _MY, Pair("our", "nuestr[a/o]"), Pair("your", "tu"))
_OF_OCCUPATIONS = (_THE, _THE, _THE, _THE, _MY, Pair("this", "est[a/e]"), Pair("that", "es[a/e]"))
# A noun's own counts in the corpus are smoothed with this many of the corpus as a whole.
_PRIOR_MENTIONS = 10


class _Draft(NamedTuple):
    """A frame with all chosen but the gender. `noun` is the Spanish for its person."""

    frame: Pair
    noun: str
    names: dict[Gender, str] | None

    def about(self, gender: Gender) -> Pair:
        slots = cue_slots(gender, self.names[gender] if self.names else None)
        return Pair(*(filled(f"{side}.", slots, gender) for side in self.frame))


def _put(frame: Pair, **parts: Pair) -> Pair:
    for slot, part in parts.items():
        frame = Pair(*(side.replace(f"{{{slot}}}", p) for side, p in zip(frame, part, strict=True)))
    return frame


def _phrase(determiner: Pair, noun: Pair) -> Pair:
    return Pair(*map(" ".join, zip(determiner, noun, strict=True)))


def _line(name: str, split: str, random: Random) -> Pair:
    lines = enumerate(listed(name), 1)
    return random.choice([p for n, p in lines if (n % _VALID_EVERY > 0) == (split == "train")])


def _with_people(frame: Pair, random: Random) -> tuple[Pair, str]:
    """Return a frame with its nouns chosen, and the Spanish noun for its person."""
    kin, job = (random.choice(listed(name)) for name in ("relations", "occupations"))
    person = relation = _phrase(random.choice(_OF_RELATIONS), kin)
    noun = kin if "{relation}" in frame.english or "{person}" in frame.english else job
    if "{person}" in frame.english and random.random() < 2 / 3:
        person, noun = _phrase(random.choice(_OF_OCCUPATIONS), job), job
    # Spanish has no article before an occupation, unless more is said of it.
    spanish = frame.spanish.replace("{un_job}", "un[a/] {job}")
    a_job = Pair(with_article(job.english), job.spanish)
    frame = _put(Pair(frame.english, spanish), person=person, relation=relation, job=a_job)
    return frame, noun.spanish


def _drafts(split: str, count: int, named: float) -> Iterator[_Draft]:
    random = Random(split)
    line = partial(_line, split=split, random=random)
    for kind in random.choices(list(_KINDS), list(_KINDS.values()), k=count):
        if kind.startswith("joins"):
            frame = _put(random.choice(listed(kind)), cue=line("cues"), noun=line("nouns"))
        else:
            frame = line(kind)
        frame, noun = _with_people(frame, random)
        has_name = kind in ("joins", "sentences") and random.random() < named
        yield _Draft(frame, noun, random.choice(first_names()) if has_name else None)


def framed_couples(split: str, count: int) -> Iterator[tuple[Pair, Pair]]:
    """Yield sentences in twos that differ only in gender. `train` and `valid` share no clause."""
    for draft in _drafts(split, count, _NAMED):
        yield draft.about("female"), draft.about("male")


@cache
def _any_name() -> re.Pattern[str]:
    names = "|".join(name for couple in first_names() for name in couple.values())
    return re.compile(rf"\b(?:{names})\b")


def _renamed(pair: Pair, name: str) -> Pair:
    return Pair(*(_any_name().sub(name, side) for side in pair))


def _joined(cue: Pair, join: Pair, noun: Pair, gender: Gender) -> Pair:
    if not cue.english.endswith("."):
        join = Pair("{cue} {noun}", "{cue} {noun}")
    return Pair(
        *(
            filled(f"{frame}.", {"cue": own.removesuffix("."), "noun": clause}, gender)
            for frame, own, clause in zip(join, cue, noun, strict=True)
        )
    )


def continued_couples(
    split: str, count: int, cues: Sequence[tuple[Pair, Pair]]
) -> Iterator[tuple[Pair, Pair]]:
    """Yield couples of the corpus, a woman's first, with a clause added whose noun agrees.

    A model could learn the written cues by heart. These are too many for that.
    """
    random = Random(f"continued {split}")
    for _ in range(count if cues else 0):
        noun, _ = _with_people(_line("nouns", split, random), random)
        (hers, his), join = random.choice(cues), random.choice(listed("joins"))
        # Most of a corpus's names may be one, as Tom is in Tatoeba.
        names = random.choice(first_names())
        hers, his = _renamed(hers, names["female"]), _renamed(his, names["male"])
        yield _joined(hers, join, noun, "female"), _joined(his, join, noun, "male")


def skewed_pairs(split: str, count: int, corpus: Sequence[Pair]) -> Iterator[Pair]:
    """Yield sentences whose person is a woman as often as that noun is feminine in `corpus`.

    The cue is always a pronoun, so a name's gender must be learnt from the corpus itself.
    """
    seen = Counter(word for pair in corpus for word in words(fold(pair.spanish)))

    def mentions(noun: str) -> list[int]:
        word = next((word for word in noun.split() if "[" in word), "")
        return [seen[inflected(word, gender)] for gender in GENDERS]

    nouns = {noun.spanish for noun in (*listed("relations"), *listed("occupations"))}
    women, men = (1 + sum(counts) for counts in zip(*map(mentions, nouns), strict=True))
    random = Random(f"skewed {split}")
    for draft in _drafts(split, count, named=0):
        female, male = mentions(draft.noun)
        share = (female + _PRIOR_MENTIONS * women / (women + men)) / (
            female + male + _PRIOR_MENTIONS
        )
        yield draft.about("female" if random.random() < share else "male")
