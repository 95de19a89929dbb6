"""What a text says of one person's gender."""

from dataclasses import dataclass, field
from typing import Literal

from evenspeak.text.lexicon import Gender

Pronoun = Literal["she", "he", "they"]
PRONOUN_OF: dict[Gender, Pronoun] = {"female": "she", "male": "he"}


@dataclass(eq=False)
class Person:
    """Someone in the text, and all that it says of their gender."""

    words: set[str] = field(default_factory=set)
    has_role: bool = False
    has_name: bool = False
    is_other: bool = False
    """A patient, a child, or somebody's somebody."""
    is_narrator: bool = False
    is_predicate: bool = False
    """Entered as what somebody is, and not as someone new: "Being a nurse was hard"."""
    by_surname: bool = False
    """Entered as "Mrs. Hill", which is how stories name a customer or a patient."""
    stated: Gender | None = None
    named: Gender | None = None
    told: Pronoun | None = None
    pronouns: list[Pronoun] = field(default_factory=list)
    last_sentence: int = 0
    was_subject: bool = False

    @property
    def expected(self) -> Pronoun | None:
        """The pronoun that the text so far leads a reader to expect."""
        gendered = next((used for used in self.pronouns if used != "they"), None)
        stated, named = (PRONOUN_OF[g] if g else None for g in (self.stated, self.named))
        return self.told or stated or gendered or named
