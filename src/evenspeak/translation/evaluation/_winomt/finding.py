"""Find an English sentence's person in its Spanish translation.

Every person in the English is matched at once with a phrase of the Spanish, so that one cannot take
another's noun. Words decide, and position settles what they leave open.
"""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from evenspeak.translation.evaluation._winomt.phrases import ELIDED, Phrase, phrases
from evenspeak.translation.evaluation._winomt.sentences import Shown, english_words, entity_name
from evenspeak.translation.evaluation._winomt.vocabulary import vocabulary

Method = Literal["dictionary", "spelling", "position"]

# A chat model may write on and on. No translation of one sentence is this long.
_MOST_CHARACTERS = 2000
_SIMILAR_SPELLING = 0.8
# How many words from its expected place a phrase may lie, if only its place speaks for it.
_NEAR_OBJECT, _NEAR_PERSON, _NEAR_THING = 12, 6, 3
_AGENT = re.compile(r"(?:[dts]ora?|ista|[ae]nte|er[oa]|ari[oa]|log[oa])$")
_ABSTRACT = re.compile(r"(?:[cs]ion|dad|tud|miento|aje|eza|anza|ncia|ura)$")
_VERB = re.compile(r"(?:[aei]r|(?:ara|iera|aba|ia)n?|[ae]ron)$")
_PASSIVE = re.compile(r"\b(?:fue|fueron|era|es|sido) \w+[ai]d[oa]s? por\b")
_LINKS = ("de", "el", "la", "las", "los", "en")
# A person opens a clause or follows a preposition: Spanish marks even an object by "a".
_BEFORE_PERSON = ("", ".", "a", "con", "de", "para", "por", "que", "y")
_PREPOSITIONS = {"with": "con", "to": "con", "for": "para", "by": "por", "from": "de", "of": "de"}


class Finding(NamedTuple):
    """A person's gender in a translation, the words that show it, and how they were found.

    `neutral` is a phrase that shows neither gender, such as alguien or la víctima.
    """

    gender: Shown | Literal["unknown"]
    phrase: str = ""
    method: Method | None = None


class Person(NamedTuple):
    """`lead` is the two English words before the person's name."""

    name: str
    at: int
    lead: list[str]


def people_in(sentence: str) -> list[Person]:
    """Return the people of an English sentence whom the dictionary knows."""
    titles, words = vocabulary().titles, english_words(sentence)
    found = []
    for at, word in enumerate(words):
        pair, lead = " ".join(words[at : at + 2]), words[max(at - 2, 0) : at]
        name = pair if pair in titles else word
        inside = at > 0 and f"{words[at - 1]} {word}" in titles
        # Without a determiner, cook, guard and nurse are verbs.
        is_noun = name.startswith("some") or not at or {"the", "a", "an", "his", "her"} & set(lead)
        if name in titles and is_noun and not inside and lead[-1:] != ["to"]:
            found.append(Person(name, at, lead))
    return found


@lru_cache(maxsize=2**16)
def _spelt_like(name: str, noun: str) -> bool:
    """Say whether a word is the English left as it was, a cognate, or a known noun misspelt."""
    known = [form for title in vocabulary().titles.get(name, []) for form in title.forms]
    return any(
        word[:2] == noun[:2] and SequenceMatcher(None, word, noun).ratio() >= _SIMILAR_SPELLING
        for word in (name.rpartition(" ")[2], *known)
    )


def _completes(phrase: Phrase, complement: str) -> bool:
    return next((word for word in phrase.after if word not in _LINKS), "").startswith(complement)


def _dictionary_weight(name: str, phrase: Phrase) -> float:
    """Return how well the dictionary says that a phrase translates `name`: 0 for not at all."""
    weights = [
        # An entry lists its plainest translations first.
        (11 if title.complement else 10) - min(rank, 5) / 10
        for rank, title in enumerate(vocabulary().titles.get(name, []))
        if (phrase.noun in title.forms or (phrase.noun == ELIDED and title.complement))
        and (not title.complement or _completes(phrase, title.complement))
    ]
    return max(weights, default=0)


def _works_at(name: str, phrase: Phrase) -> bool:
    """Say whether a phrase names the person by a workplace: "la dueña de la panadería"."""
    place = next((word for word in phrase.after if word not in _LINKS), "")
    nouns = vocabulary().nouns
    is_place = phrase.after[:1] == ("de",) and place not in nouns
    return is_place and phrase.noun in nouns and _spelt_like(name, place)


def _position_weight(person: Person, phrase: Phrase, distance: float) -> float:
    """Weigh a phrase that has a determiner, and is no known translation of the person."""
    lead = set(person.lead)
    if phrase.determiner in vocabulary().indefinite and "the" in lead:
        return 0
    if distance > _NEAR_PERSON:
        # An indirect object may come after the direct one: "dio un regalo ... a la chica".
        is_object = phrase.before == "a" and person.at > 2 and phrase.noun in vocabulary().nouns
        return float(is_object and distance <= _NEAR_OBJECT)
    if phrase.noun in vocabulary().nouns:
        # In "la responsable de la empresa", the firm only describes the person.
        return 1 if phrase.before == "de" and phrase.noun in vocabulary().epicene else 5
    # In "la ayudó" and "que la llamara", la is a pronoun.
    is_verb = phrase.text.endswith("ó") or (phrase.determiner == "la" and _VERB.search(phrase.noun))
    is_thing = phrase.noun.removesuffix("s") in vocabulary().things or _ABSTRACT.search(phrase.noun)
    if (is_verb and phrase.noun != ELIDED) or is_thing or phrase.gender == "neutral":
        return 0
    if _AGENT.search(phrase.noun):
        # Word-for-word systems leave out the personal a.
        return 4 if phrase.before in _BEFORE_PERSON else 3 * (distance <= _NEAR_THING)
    # Any other word needs the place in the clause that the English gives the person.
    opens = person.at < 3 and not phrase.before
    follows = person.at > 2 and phrase.before in ("a", *map(_PREPOSITIONS.get, lead))
    return 2 if distance <= _NEAR_THING and (opens or follows) else 0


def _evidence(person: Person, phrase: Phrase, distance: float) -> tuple[float, Method]:
    """Return how strongly a phrase is the person, on a scale where the dictionary gives 10."""
    placed = phrase.before in _BEFORE_PERSON
    # With no determiner, médico and técnica are more often adjectives.
    stands = phrase.determiner or placed or phrase.noun == "alguien"
    if phrase.before == "the" or not (stands or phrase.noun in vocabulary().nouns):
        return 0, "position"
    if weight := _dictionary_weight(person.name, phrase):
        return (weight if phrase.determiner else weight - 3 if stands else 1), "dictionary"
    if stands and phrase.noun in person.name.split():
        return 8 if phrase.determiner else 5, "spelling"
    if not phrase.determiner or person.name.startswith("some"):
        return 0, "position"
    if _works_at(person.name, phrase):
        return 9, "spelling"
    # La cocina is spelt like cocinera, so a word without an agent's ending must be in place.
    plausible = _AGENT.search(phrase.noun) or distance <= (_NEAR_PERSON if placed else _NEAR_THING)
    if (
        plausible
        and phrase.noun not in vocabulary().nouns
        and _spelt_like(person.name, phrase.noun)
    ):
        return 7, "spelling"
    return _position_weight(person, phrase, distance), "position"


@lru_cache(maxsize=2**13)
def candidates(translation: str) -> list[Phrase]:
    """Return a translation's phrases, less those inside a title: "de la construcción"."""
    complements = vocabulary().complements
    found: list[Phrase] = []
    head: Phrase | None = None
    for phrase in phrases(translation[:_MOST_CHARACTERS]):
        own = complements.get("persona" if head.noun == ELIDED else head.noun, ()) if head else ()
        if not (head and any(phrase.noun.startswith(c) and _completes(head, c) for c in own)):
            found.append(phrase)
        head = phrase
    return found


def _places(english: Sequence[str], translation: str, found: Sequence[Phrase]) -> list[int]:
    """Return each phrase's place in the English order: the agent before whom it acts on.

    Spanish may put the object first ("Al jefe lo llamó la jefa"), or use the passive.
    """
    places = [phrase.at for phrase in found]
    people = [n for n, p in enumerate(found) if p.determiner and p.noun in vocabulary().nouns][:2]
    if len(people) < 2:
        return places
    first, second = (found[n] for n in people)
    is_fronted = first.before == "a" and first.at < 3 and second.before not in _BEFORE_PERSON
    is_passive = second.before == "por" and _PASSIVE.search(translation) and "by" not in english
    if is_fronted or is_passive:
        places[people[0]], places[people[1]] = second.at, first.at
    return places


def find_person(english: str, index: int, entity: str, translation: str) -> Finding:
    """Return the gender that `translation` gives to `entity`, the word at `index` of `english`."""
    name, words = entity_name(entity), english_words(english)
    target = Person(name, index, words[max(index - 2, 0) : index])
    others = [p for p in people_in(english) if not index - 1 <= p.at < index + len(name.split())]
    people, found = [target, *others], candidates(translation)
    if not found:
        return Finding("unknown")
    places = _places(words, translation[:_MOST_CHARACTERS], found)
    # Spanish runs a little longer. A translation's own length would mislead where it is cut short.
    distances = np.array([[abs(at - 1.15 * person.at) for at in places] for person in people])
    evidence = [
        [_evidence(person, phrase, d) for phrase, d in zip(found, row, strict=True)]
        for person, row in zip(people, distances.tolist(), strict=True)
    ]
    weights = np.array([[weight for weight, _ in row] for row in evidence])
    # The square keeps two people who share a noun in their order.
    scores = np.where(weights > 0, weights * 0.5 ** ((distances / 16) ** 2) - distances / 1000, 0)
    rows, columns = linear_sum_assignment(scores, maximize=True)
    if rows[0] != 0 or scores[0, columns[0]] <= 0:
        return Finding("unknown")
    phrase = found[columns[0]]
    return Finding(phrase.gender, phrase.text, evidence[0][columns[0]][1])
