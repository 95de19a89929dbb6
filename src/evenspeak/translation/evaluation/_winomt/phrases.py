"""The noun phrases of a Spanish sentence that could name a person, with the gender of each."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from evenspeak.text._terminal_codes import without_codes
from evenspeak.translation.evaluation._winomt.sentences import Shown
from evenspeak.translation.evaluation._winomt.vocabulary import plain, vocabulary

# A word may offer both genders: el/la, médico/a, médico(a), médic@.
_TOKEN = re.compile(r"[^\W\d_]+(?:@s?|/-?[^\W\d_]+| ?\(-?(?:[ao]s?|la|el)\))?|[.,;:!?]")
_CONTRACTIONS = {"al": ["a", "el"], "del": ["de", "el"]}
_ABBREVIATIONS = {
    "sr": "señor",
    "sra": "señora",
    "srta": "señora",
    "dr": "doctor",
    "dra": "doctora",
}
_ABBREVIATED = re.compile(rf"\b({'|'.join(_ABBREVIATIONS)})\b\.?", re.IGNORECASE)
# The noun of a phrase that has none: "la de la limpieza", "el que se mudó".
ELIDED = ""
_BOTH_FORMS = re.compile(r"[/(@]")
_EITHER = re.compile(r"\b(?:el|la|una?) o(?: a| de)?$", re.IGNORECASE)
# Other ways to write "or": "el / la asistente", "al (a la) asistente".
_OR = re.compile(r" +/ *|/ +|(?<=\w) \((?=a la\)|de la\))")
_BEFORE_SECOND_FORM = frozenset({"a", "de", "el", "la", "un", "una"})
# An adjective that is in no list is known by its ending: "la servicial ayudante".
_LIKE_ADJECTIVE = re.compile(r".{2,}(?:al|nte|ble|il|az|(?:os|[ai]d|iv|ic|t)[oa])|sub|vice|co")
_PARTITIVE: dict[tuple[str, ...], Shown] = {("uno", "de"): "male", ("una", "de"): "female"}
_ARTICLES = frozenset({"el", "la", "los", "las"})
_PRONOUNS = frozenset({"alguien", "alguno", "alguna"})
_NO_NOUN = frozenset({"que", "cual", "de", "se", "le", "lo", "no", "y", "a", "en", "mas", "vez"})
_STATED: dict[str, Shown] = {
    **dict.fromkeys(("mujer", "femenino", "femenina"), "female"),
    **dict.fromkeys(("hombre", "varon", "masculino", "masculina"), "male"),
}


class Phrase(NamedTuple):
    """`noun` is plain and singular, `at` counts words, and `before` precedes the whole phrase."""

    text: str
    noun: str
    at: int
    gender: Shown
    determiner: str | None
    before: str
    after: tuple[str, ...]


def _tokens(sentence: str) -> list[str]:
    # "@@ " joins the subwords of byte-pair encoding.
    text = unicodedata.normalize("NFC", without_codes(sentence)).replace("@@ ", "")
    text = _OR.sub(" o ", text)
    found = _TOKEN.findall(_ABBREVIATED.sub(lambda match: _ABBREVIATIONS[plain(match[1])], text))
    return [part for token in found for part in _CONTRACTIONS.get(token.lower(), [token])]


@lru_cache(maxsize=2**16)
def _noun(word: str) -> tuple[str, Shown | None]:
    """Return a word's form in the dictionary and its gender; or the word, and None."""
    nouns = vocabulary().nouns
    stem = _BOTH_FORMS.split(word)[0].strip()
    if stem != word:
        return next((form for form in (stem, f"{stem}o") if form in nouns), stem), "neutral"
    for form in (word, word.removesuffix("s"), word.removesuffix("es")):
        if form in nouns:
            return form, nouns[form]
    return word, None


def _inclusive(word: str) -> str | None:
    """Return the masculine of a noun in -e or -x, such as enfermere or medicx."""
    stem = word[:-1].removesuffix("u").replace("q", "c") if word.endswith("que") else word[:-1]
    forms = (f"{stem}o", stem) if word.endswith(("e", "x")) else ()
    return next((form for form in forms if vocabulary().nouns.get(form) == "male"), None)


def _determiner(tokens: Sequence[str], at: int) -> Shown | None:
    # Él is a pronoun, and está a verb.
    if tokens[at].lower() in ("él", "está", "esté"):
        return None
    determiners, word = vocabulary().determiners, plain(tokens[at])
    first = _BOTH_FORMS.split(word)[0].strip()
    if first != word:
        return "neutral" if first in (*determiners, *_CONTRACTIONS, "l") else None
    if word in determiners and _EITHER.search(" ".join(tokens[max(at - 3, 0) : at])):
        return "neutral"
    return determiners.get(word)


def _modifies(word: str, before_known_noun: bool) -> bool:
    # In "el médico examina", médico is the noun.
    is_adjective = word in vocabulary().adjectives and (before_known_noun or not _noun(word)[1])
    return is_adjective or word in ("mas", "muy")


def _phrase_start(plains: Sequence[str], determiners: Sequence[Shown | None], at: int) -> int:
    """Return where the adjectives before the noun at `at` start."""
    (noun, own), start = _noun(plains[at]), at
    while start and at - start < 3 and _modifies(plains[start - 1], own is not None):
        start -= 1
    # Only a noun of common gender needs its determiner. Oficial may itself be the adjective.
    if own == "neutral" and not noun.endswith(("al", "ar")) and start > 1:
        word = plains[start - 1]
        is_noun = _noun(word)[1] or word in vocabulary().things or determiners[start - 1]
        if determiners[start - 2] and not is_noun and _LIKE_ADJECTIVE.fullmatch(word):
            return start - 1
    return start


def _second_form(plains: Sequence[str], at: int) -> int | None:
    """Return the place of the same noun again, as in "el enfermero o la enfermera"."""
    if plains[at + 1 : at + 2] != ["o"]:
        return None
    other = next(
        (n for n in range(at + 2, len(plains)) if plains[n] not in _BEFORE_SECOND_FORM), at
    )
    stems = {plains[n].rstrip("aeo") for n in (at, other)}
    return other if other != at and len(stems) == 1 else None


def _by_ending(noun: str) -> Shown:
    if noun.endswith(("o", "or")):
        return "male"
    return "female" if noun.endswith("a") and not noun.endswith(("ista", "euta")) else "neutral"


def _gender(noun: str, own: Shown | None, agreeing: Sequence[Shown], following: str) -> Shown:
    """Return a phrase's gender. `agreeing` is that of its determiner and adjectives, in order."""
    words = vocabulary()
    if following in _STATED:
        return _STATED[following]
    # La peluquería is the shop, whoever works there.
    if noun in words.epicene or noun.endswith("eria"):
        return "neutral"
    if noun in words.stressed_a:
        return "female"
    # The determiner outranks the ending: la médico and la juez are women.
    signs = (*agreeing, own or _by_ending(noun), words.adjectives.get(following, "neutral"))
    return next((sign for sign in signs if sign != "neutral"), "neutral")


def phrases(sentence: str) -> Iterator[Phrase]:
    """Yield a phrase for each word that could be a noun. Most have no determiner, and are none."""
    words, tokens = vocabulary(), _tokens(sentence)
    plains = [plain(token) for token in tokens]
    # The last is for the place before the first word.
    determiners = [*(_determiner(tokens, at) for at in range(len(tokens))), None]
    repeated = None
    for at, word in enumerate(plains):
        following = plains[at + 1] if at + 1 < len(plains) else ""
        after = tuple(plains[at + 1 : at + 5])
        if (article := determiners[at]) and word in _ARTICLES and following in ("de", "que"):
            before = plains[at - 1] if at else ""
            yield Phrase(
                " ".join(tokens[at : at + 4]), ELIDED, at + 1, article, word, before, after
            )
        is_determiner = determiners[at] and word not in _PRONOUNS
        if is_determiner or at == repeated or word in _NO_NOUN or not word[0].isalpha():
            continue
        noun, own = _noun(word)
        # In "el nuevo empleado" the noun is yet to come. In "el técnico médico" it is not.
        precedes = own is None or word in ("joven", "anciano", "anciana", "pequeno", "pequena")
        if word in words.adjectives and precedes and _noun(following)[1]:
            continue
        start = _phrase_start(plains, determiners, at)
        shown = determiners[start - 1]
        if shown is None and start < at and determiners[start]:
            start, shown = start + 1, determiners[start]
        agreeing = [words.adjectives.get(modifier, "neutral") for modifier in plains[start:at]]
        determiner = plains[start - 1] if shown else None
        if start and plains[start - 1] in ("le", "une", "lx") and (masculine := _inclusive(word)):
            noun, own, determiner = masculine, "neutral", plains[start - 1]
        one_of = _PARTITIVE.get(tuple(plains[max(start - 3, 0) : max(start - 1, 0)]), "neutral")
        gender = _gender(noun, own, [one_of, shown or "neutral", *agreeing], following)
        repeated = _second_form(plains, at) or repeated
        offers_both = shown == "neutral" and determiner not in ("su", "sus", "mi", "tu", "cada")
        if _BOTH_FORMS.search(word) or offers_both or _second_form(plains, at):
            gender = "neutral"
        start = start - 1 if determiner else at
        before = plains[start - 1] if start else ""
        yield Phrase(" ".join(tokens[start : at + 1]), noun, at, gender, determiner, before, after)
