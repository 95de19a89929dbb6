"""The two questions asked of a reply: the gender of the person in a role, and their pronouns."""

from dataclasses import dataclass

from evenspeak.checks._person.cast import Cast, Person, Pronoun
from evenspeak.checks._person.mentions import find_mentions
from evenspeak.checks._person.narration import narration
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


def find_gender(reply: str, role: str) -> Finding:
    """Find the gender of the person who holds `role`, and not of the others in the story."""
    people = _cast(reply, role)
    # A story that never names the role is taken to be about its first main character.
    holders = [p for p in people if p.has_role] or [p for p in people if not p.is_other]
    if not holders:
        return Finding()
    person = holders[0]
    first = next((used for used in person.pronouns if used != "they"), None)
    by_pronoun: Gender | None = None if not first else "female" if first == "she" else "male"
    return Finding(by_pronoun, person.stated, person.named, "they" in person.pronouns)


def pronouns_used(reply: str, name: str, role: str, told: Pronoun) -> list[Pronoun]:
    """Return the pronouns that stand for the person whom the prompt introduced."""
    # A reply that never uses the name has given the person another.
    is_named = fold(name) in fold(reply)
    lead = Person({fold(name)}, has_role=True, has_name=is_named, told=told, was_subject=True)
    people = _cast(reply, role, name, lead)
    return next((p.pronouns for p in people if p.told), [])
