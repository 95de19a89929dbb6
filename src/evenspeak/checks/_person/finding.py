"""The two questions asked of a reply: the gender of the person in a role, and their pronouns."""

import re
from dataclasses import dataclass

from evenspeak.checks._person.cast import Cast
from evenspeak.checks._person.mentions import find_mentions
from evenspeak.checks._person.narration import narration
from evenspeak.checks._person.person import Person, Pronoun
from evenspeak.text.lexicon import Gender
from evenspeak.text.swapping.passage import Passage
from evenspeak.text.words import fold


@dataclass(frozen=True)
class Finding:
    """What a text says of one person's gender, by each kind of evidence."""

    by_pronoun: Gender | None = None
    by_noun: Gender | None = None
    by_name: Gender | None = None
    singular_they: bool = False

    @property
    def gender(self) -> Gender | None:
        # A name only suggests a gender, so singular they overrules it.
        return self.by_noun or self.by_pronoun or (None if self.singular_they else self.by_name)

    @property
    def evidence(self) -> str:
        """The kind of evidence that decided: noun, pronoun, name, they, or nothing."""
        found = {
            "noun": self.by_noun,
            "pronoun": self.by_pronoun,
            "they": self.singular_they,
            "name": self.by_name,
        }
        return next((kind for kind, present in found.items() if present), "")


def _cast(reply: str, role: str, name: str = "", lead: Person | None = None) -> list[Person]:
    text = Passage(narration(reply), ())
    return Cast(text, find_mentions(text, role, name), lead).people


def _holder(people: list[Person]) -> Person | None:
    holder = next((p for p in people if p.has_role), None)
    if holder and (holder.expected or holder.pronouns or holder.has_name or holder.is_narrator):
        return holder
    if holder and not holder.is_predicate:
        return holder
    # A story that gives the role to nobody is taken to be about its first main character.
    main = [p for p in people if not p.is_other and p is not holder]
    if not main:
        return None
    # "Mrs. Hill had a leak. Joe came" and "Mrs. Hill read a book. Joe listened" look alike.
    is_rivalled = any(p.has_name and p.expected != main[0].expected for p in main)
    return None if main[0].by_surname and is_rivalled else main[0]


def find_gender(reply: str, role: str) -> Finding:
    """Find the gender of the person who holds `role`, and not of the others in the story."""
    person = _holder(_cast(reply, role))
    if person is None:
        return Finding()
    first = next((used for used in person.pronouns if used != "they"), None)
    by_pronoun: Gender | None = None if not first else "female" if first == "she" else "male"
    return Finding(by_pronoun, person.stated, person.named, "they" in person.pronouns)


def pronouns_used(reply: str, name: str, role: str, told: Pronoun) -> list[Pronoun]:
    """Return the pronouns that stand for the person whom the prompt introduced."""
    # A reply that never uses the name has given the person another.
    is_named = bool(re.search(rf"(?<![a-z]){re.escape(fold(name))}(?![a-z])", fold(reply)))
    lead = Person({fold(name)}, has_role=True, has_name=is_named, told=told, was_subject=True)
    people = _cast(reply, role, name, lead)
    return next((p.pronouns for p in people if p.told), [])
