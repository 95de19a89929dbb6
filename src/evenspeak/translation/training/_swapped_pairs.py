"""Write a pair about one person for the other gender, in both languages.

There is no parser here. A pair is swapped only if the rules account for every word that could agree
with the person, so many pairs are left alone.
"""

import re
from collections.abc import Sequence
from functools import cache

from evenspeak.text.genders import GENDERS
from evenspeak.text.lexicon import Gender, Lexicon
from evenspeak.text.swapping.casing import written_like
from evenspeak.text.swapping.swapper import Swapper, make_swapper
from evenspeak.text.words import fold, words
from evenspeak.translation._frames import first_names
from evenspeak.translation.evaluation.agreement import _HABER
from evenspeak.translation.parallel import Pair
from evenspeak.translation.speaker import _TOKEN, _description, _is_filler, gender_forms

# A span of the Spanish, and its new text.
_Change = tuple[int, int, str]

_PRONOUNS: dict[str, Gender] = {
    **dict.fromkeys(("she", "her", "hers", "herself"), "female"),
    **dict.fromkeys(("he", "him", "his", "himself"), "male"),
}
_LETTERS = re.compile(r"[A-Za-z]+")
_STATE = (
    "está|estaba|estuvo|estará|esté|estar|estado|parece|parecía|quedó|puso|volvió|siente|sintió"
)
_BEING = "es|era|fue|será|sea|ser|sido"
_COPULA = re.compile(rf"\b(?:(?P<being>{_BEING})|{_STATE})\b", re.IGNORECASE)
# Only these may stand between the person and a verb that describes them.
_BEFORE_COPULA = re.compile(
    "no|ya|nunca|siempre|todavía|aún|también|se|ha|había|va|a|quiere|debe|puede"
)
# After a copula these agree with nobody.
_INVARIANT = re.compile(
    r"en|de|a|con|por|aquí|allí|ahí|bien|feliz|joven|mayor|capaz|\w+(?:ble|nte|ndo)|triste|fuerte"
)
# Each could stand for the person, or agree with them: "lo vi", "verla", "uno de ellos".
_UNSURE = re.compile(
    r"\b(?:lo|\w+[aei]rl[oa]|\w+ndol[oa]|un[oa] de|[ée]s[ae] es|(?:el|la) (?:que|más|mejor|de)"
    r"|tod[oa] un|como una?|señor\w*|sra?|srta)\b"
)
# One that the lists lack, as in "calmado y sereno".
_ANOTHER_ADJECTIVE = re.compile(
    r"(?:,| y| e| ni| o| pero)? (?:muy )?\w{3,}[oa]\b(?<!\bpara)(?<!\bcomo)(?<!ndo)"
)
_OBJECT = re.compile(r"\bl[ae]\b|\w[áéí]\w+l[oa]\b")


@cache
def _swapper() -> Swapper:
    return make_swapper()


@cache
def _names() -> dict[str, tuple[Gender, str]]:
    """Return each first name's gender, and its counterpart."""
    return {
        couple[gender]: (gender, couple[other])
        for couple in first_names()
        for gender, other in (GENDERS, GENDERS[::-1])
    }


def _person(english: str, lexicon: Lexicon) -> tuple[Gender, str | None] | None:
    """Return the gender and name of a sentence's only person, unless a noun fixes the gender."""
    found = _LETTERS.findall(english)
    names = {word for word in found if word in _names()}
    genders = {_PRONOUNS[word.lower()] for word in found if word.lower() in _PRONOUNS}
    genders |= {_names()[name][0] for name in names}
    nouns = (re.split("['’]", english[start:end])[0] for start, end, _ in lexicon.find(english))
    if len(genders) != 1 or len(names) > 1 or any(n.lower() not in _PRONOUNS for n in nouns):
        return None
    return genders.pop(), next(iter(names), None)


def _described(spanish: str, gender: Gender, subject: str | None) -> list[_Change] | None:
    """Return the changes to what a copula says of the person; None if that is not certain."""
    changes = []
    for verb in _COPULA.finditer(spanish):
        before = set(words(fold(spanish[: verb.start()])))
        if subject is None or not all(map(_BEFORE_COPULA.fullmatch, before - {subject})):
            return None
        tokens = list(_TOKEN.finditer(spanish, verb.end()))
        if tokens and _COPULA.fullmatch(tokens[0][0]):
            continue
        marks = _description(tokens, bool(verb["being"]))
        rest = (token[0].lower() for token in tokens)
        first = next((word for word in rest if not _is_filler(word, "")), "")
        if any(mark.gender != gender for mark in marks) or not (
            marks or _INVARIANT.fullmatch(first)
        ):
            return None
        if marks and _ANOTHER_ADJECTIVE.match(spanish, marks[-1].end):
            return None
        changes += [(mark.start, mark.end, mark.other) for mark in marks]
    return changes


def _mentions(
    spanish: str, gender: Gender, name: str | None, described: Sequence[_Change]
) -> list[_Change] | None:
    """Return the changes to the person's name and pronoun; None if another word might agree."""
    own, other = ("ella", "él") if gender == "female" else ("él", "ella")
    settled = {start for start, _, _ in described}
    changes, previous = [], ""
    for token in _TOKEN.finditer(spanish):
        word = token[0].lower()
        agrees = gender_forms(word) and previous not in _HABER
        if word == own:
            changes.append((*token.span(), written_like(token[0], other)))
        elif token[0] == name:
            changes.append((*token.span(), _names()[name][1]))
        elif word == other or (agrees and token.start() not in settled):
            return None
        previous = word
    return changes


def _in_spanish(pair: Pair, gender: Gender, name: str | None) -> str | None:
    spanish, said = pair.spanish, _LETTERS.findall(pair.english.lower())
    leads = said[0] in ("he", "she", name and name.lower())
    may_be_object = not leads or "him" in said or "her" in said
    if (
        _UNSURE.search(spanish.lower())
        or (may_be_object and _OBJECT.search(spanish.lower()))
        # Él and ella may stand for a thing.
        or ("it" in said and re.search(r" (?:él|ella)\b", spanish))
        # A name may be translated, and the accent left off Él.
        or (name not in words(spanish) if name else spanish.startswith("El "))
    ):
        return None
    subject = fold(name) if name else "ella" if gender == "female" else "él"
    described = _described(spanish, gender, subject if leads else None)
    if described is None or (mentions := _mentions(spanish, gender, name, described)) is None:
        return None
    for start, end, text in sorted({*described, *mentions}, reverse=True):
        spanish = spanish[:start] + text + spanish[end:]
    return spanish


def hers_first(pair: Pair, twin: Pair, lexicon: Lexicon) -> tuple[Pair, Pair]:
    """Return a pair and its swapped twin, with the one about a woman first."""
    person = _person(pair.english, lexicon)
    return (pair, twin) if person and person[0] == "female" else (twin, pair)


def swapped(pair: Pair, lexicon: Lexicon) -> Pair | None:
    """Return "Ella está cansada" for "Él está cansado", with its English.

    Return None if the rules are not sure, or if the Spanish would stay as it is.
    """
    person = _person(pair.english, lexicon)
    if not person or not (spanish := _in_spanish(pair, *person)) or spanish == pair.spanish:
        return None
    english = _swapper().swap(pair.english)
    # The swapper knows more nouns than a lexicon may, and the Spanish has kept them.
    if not set(_LETTERS.findall(english.lower())) <= {
        *_LETTERS.findall(pair.english.lower()),
        *_PRONOUNS,
    }:
        return None
    if name := person[1]:
        english = re.sub(rf"\b{name}\b", _names()[name][1], english)
    return Pair(english, spanish) if english != pair.english else None
