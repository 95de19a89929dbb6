"""Group a text's mentions into people, and give each pronoun to one of them.

This is a small rule-based resolver after Lappin and Leass (1994): a pronoun goes to the most
salient person whose gender allows it, where subjects and recent mentions are the most salient.
"""

import re

from evenspeak.checks._person.equating import is_apposition, is_predicate
from evenspeak.checks._person.mentions import ADULTS, GROUPS, OTHERS, Mention, is_verb
from evenspeak.checks._person.person import Person, Pronoun
from evenspeak.text.swapping.kinds import is_plural
from evenspeak.text.swapping.lists import WORDS
from evenspeak.text.swapping.passage import Passage
from evenspeak.text.swapping.pronouns import her_is_determiner
from evenspeak.text.words import without_clitic

_FORMS: dict[Pronoun, str] = {
    "she": "she her hers herself",
    "he": "he him his himself",
    "they": "they them their theirs themself themselves",
}
_PRONOUNS = {form: pronoun for pronoun, forms in _FORMS.items() for form in forms.split()}
_OPENS_CLAUSE = frozenset(["when", "while", "but", "because", "as", "until", "that", ";", "where"])


class Cast:
    """The people of one text, in the order in which they enter. `lead` is known beforehand."""

    def __init__(self, text: Passage, mentions: dict[int, Mention], lead: Person | None) -> None:
        self.people = [lead] if lead else []
        self._text, self._sentence = text, 0
        self._subject: Person | None = None
        self._subject_end = 0
        self._last: tuple[Mention, Person] | None = None
        self._last_plural = self._last_other = -2
        self._clause_is_new = True
        index = 0
        while index < len(text.words):
            mention = mentions.get(index)
            if self._starts_sentence(index):
                self._sentence += 1
                self._subject, self._last, self._clause_is_new = None, None, True
            if mention:
                self._read_mention(mention)
            else:
                self._read_word(index)
            index = mention.end if mention else index + 1

    def _starts_sentence(self, index: int) -> bool:
        text = self._text
        ended = text.word(index - 1) in (".", "!", "?") and text.kind(index) != "end"
        return ended or "\n" in text.gap_before(index) + text.word(index - 1)

    def _between(self, start: int, end: int) -> str:
        return " ".join(self._text.words[start:end])

    def _notice(self, person: Person, end: int, is_subject: bool) -> None:
        if is_subject:
            self._subject, self._subject_end, self._clause_is_new = person, end, False
        same_sentence = person.last_sentence == self._sentence
        person.was_subject = is_subject or (same_sentence and person.was_subject)
        person.last_sentence = self._sentence
        if person not in self.people:
            self.people.append(person)

    def _restates(self, mention: Mention) -> Person | None:
        """Return the person whom the grammar equates with a mention."""
        if self._last and is_apposition(self._text, *self._last, mention):
            return self._last[1]
        subject = self._subject
        if subject and is_predicate(self._text, subject, self._subject_end, mention):
            return subject
        return None

    def _met_before(self, mention: Mention) -> Person | None:
        opener = self._text.word(mention.opening)
        if mention.kind == "role":
            is_new = opener in ("another", "his", "her") or "fellow" in self._between(
                mention.opening, mention.start
            )
            return None if is_new else next((p for p in self.people if p.has_role), None)
        if mention.kind == "noun" and opener in ("a", "an", "another"):
            return None
        for person in reversed(self.people):
            agrees = not (mention.stated and person.stated and mention.stated != person.stated)
            if person.words & mention.words and agrees:
                return person
        return None

    def _awaited(self, index: int) -> Person | None:
        """Return the holder of the role, if the sentence opens here and nothing is known yet."""
        holder = next((p for p in self.people if p.has_role), None)
        is_unknown = holder and not (holder.has_name or holder.expected or holder.is_narrator)
        return holder if is_unknown and self._starts_sentence(index) else None

    def _read_mention(self, mention: Mention) -> None:
        text = self._text
        restated, earlier = self._restates(mention), self._met_before(mention)
        # "Here is a plumber. Meet Ann."
        if mention.kind == "name" and text.word(mention.opening - 1) == "meet":
            earlier = earlier or self._awaited(mention.opening - 1)
        person = restated or earlier or Person()
        if restated and earlier and restated is not earlier:
            person = self._merge(earlier, restated)
        opener = text.word(mention.opening)
        is_owned = opener in WORDS["possessive"] or opener.endswith("'s")
        if person not in self.people and mention.kind == "noun":
            is_kin = bool(mention.stated) and not mention.words & ADULTS
            person.is_other = is_owned or is_kin or bool(mention.words & OTHERS)
        before = text.word(mention.opening - 1)
        if person not in self.people:
            is_job = text.word(mention.opening - 2) in ("job", "work", "life", "career", "years")
            acts = before == "as" and is_verb(text, mention.end) and not is_job
            person.is_predicate = before in ("as", "being") and not acts
            has_title = text.word(mention.start) in ("mr", "mrs", "ms")
            person.by_surname = has_title and len(mention.words) == 1
        person.words |= mention.words
        person.has_role |= mention.kind == "role"
        person.has_name |= mention.kind == "name"
        person.stated = person.stated or mention.stated
        person.named = person.named or mention.named
        if person.is_other and not person.expected:
            self._last_other = self._sentence
        governed = before in WORDS["preposition"] and before not in ("as", "until", "after")
        is_subject = (self._clause_is_new and not governed) or person is self._subject
        if before == "and" and self._last and self._last[0].end == mention.opening - 1:
            self._last_plural = self._sentence
        self._notice(person, mention.end, is_subject)
        self._last = mention, person

    def _merge(self, kept: Person, other: Person) -> Person:
        """Make two people one, unless their names or genders show that they are two."""
        differ = kept.expected and other.expected and kept.expected != other.expected
        if (kept.has_name and other.has_name) or (differ and not kept.told):
            return other
        kept.words |= other.words
        kept.pronouns += other.pronouns
        kept.stated, kept.named = kept.stated or other.stated, kept.named or other.named
        kept.has_role |= other.has_role
        kept.has_name |= other.has_name
        kept.is_narrator |= other.is_narrator
        kept.told = kept.told or other.told
        self.people.remove(other)
        self._subject = kept if self._subject is other else self._subject
        return kept

    def _read_word(self, index: int) -> None:
        text = self._text
        word = without_clitic(text.word(index))
        if word in _PRONOUNS:
            self._read_pronoun(index, word)
        elif word in ("i", "i'm") and self._subject and self._last and self._last[0].end == index:
            # In "the nurse I work with is Ann", the nurse stays the subject.
            return
        elif word in ("i", "i'm") or (word, text.word(index + 1)) == ("my", "name"):
            narrator = next((p for p in self.people if p.is_narrator), None)
            # "As a nurse, I ..."
            if self._last and text.word(self._last[0].opening - 1) in ("as", "being"):
                role = self._last[1]
                narrator = self._merge(role, narrator) if narrator not in (None, role) else role
            narrator = narrator or Person()
            narrator.is_narrator = True
            self._notice(narrator, index + 1, is_subject=True)
        elif word in _OPENS_CLAUSE or (word == "and" and text.word(index - 1) == ","):
            self._clause_is_new = True
        elif word in GROUPS or self._is_plural_noun(index):
            self._last_plural = self._sentence
        elif word in OTHERS and text.word(index - 1) in ("every", "any", "no"):
            self._last_other = self._sentence

    def _is_plural_noun(self, index: int) -> bool:
        text = self._text
        word, before = text.word(index), text.word(index - 1)
        if not is_plural(word) or text.kind(index) != "noun" or word == "pronouns":
            return False
        # "Alex starts their day" and "she always checks" have verbs.
        follows_subject = self._subject is not None and all(
            text.kind(i) == "adverb" or text.word(i) in WORDS["adverb"]
            for i in range(self._subject_end, index)
        )
        takes_object = text.word(index + 1) in ("their", "the", "a", "an", "themselves")
        return not (follows_subject or takes_object or before in ("who", "she", "he"))

    def _salience(self, person: Person, pronoun: Pronoun, is_possessive: bool) -> float:
        distance = min(self._sentence - person.last_sentence, 2)
        weight: float = ((6, 4, 2) if person.was_subject else (5, 1, 0))[distance]
        weight += 2 * (is_possessive and person is self._subject)
        return weight + person.has_role + 4.5 * (person.expected == pronoun)

    def _read_pronoun(self, index: int, word: str) -> None:
        pronoun, text = _PRONOUNS[word], self._text
        is_object = word in ("him", "them") or (
            word == "her" and not her_is_determiner(text, index)
        )
        is_subject = word == pronoun
        candidates = [p for p in self.people if not p.is_narrator]
        # "The nurse thanked him": an object is not the subject of its own clause.
        link = self._between(self._subject_end, index)
        if is_object and not re.search(r"\b(?:around|behind|before|with|that|who|which)\b", link):
            candidates = [p for p in candidates if p is not self._subject]
        elif "sel" in word and self._subject in candidates:
            candidates = [p for p in candidates if p is self._subject]
        if pronoun == "they":
            candidates = self._singular_they(word, candidates)
        fitting = [p for p in candidates if p.expected in (None, pronoun)]
        # With nobody else to stand for, the pronoun contradicts a name or the prompt.
        pool = fitting or ([] if is_object else candidates)
        if not pool and pronoun == "they":
            if is_subject:
                self._subject, self._clause_is_new = None, False
            return
        is_possessive = not (is_subject or is_object)
        person = max(pool, key=lambda p: self._salience(p, pronoun, is_possessive), default=None)
        person = person or Person(is_other=is_object and bool(self.people))
        # "As a nurse, she ..."
        if is_subject and self._last and self._last[0].end == index - 1:
            mention, described = self._last
            is_fronted = self._text.starts_sentence(mention.opening - 1) and described.is_predicate
            if is_fronted and described is not person and person in self.people:
                person = self._merge(person, described)
        person.pronouns.append(pronoun)
        self._notice(person, index + 1, is_subject)

    def _singular_they(self, word: str, candidates: list[Person]) -> list[Person]:
        """Return whom "they" may stand for. A doubtful one is plural, unless it was asked for."""
        if told := [p for p in candidates if p.told == "they"]:
            return told
        # In "she helps every patient find their feet", it is the patient's.
        is_free = max(self._last_plural, self._last_other) < self._sentence
        if word == "their" and self._subject in candidates and is_free:
            return [p for p in candidates if p is self._subject]
        is_alone = len(self.people) == 1 and max(self._last_plural, self._last_other) < 0
        return candidates if word == "themself" or (is_alone and word != "them") else []
