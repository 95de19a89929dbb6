"""Say whether the grammar makes two mentions one person."""

import re

from evenspeak.checks._person.mentions import Mention, is_verb
from evenspeak.checks._person.person import Person
from evenspeak.text.swapping.passage import Passage

# What stands between a subject and a noun for the same person.
_IS = re.compile(
    r"(?:^| )(?:am|is|was|be|been|being|become|becomes|became|becoming|as)"
    r"(?: (?:\w+ly|also|now|once|still|just|always|known as))*$"
)
_IS_NOT = re.compile(r"\b(?:there|it|such as|not|never|here)\b")


def is_apposition(text: Passage, first: Mention, person: Person, second: Mention) -> bool:
    """Say whether two mentions in a row are one person: "Ann, a nurse", "a nurse named Ann"."""
    between = range(first.end, second.opening)
    link = " ".join(map(text.word, between))
    closes = text.kind(second.end) == "end"
    if second.kind == "name":
        if person.has_name:
            return False
        if re.search(r"\b(?:named|name (?:of|is|was)|known as)$", link):
            return True
        # "As a nurse with no time to lose, Ann ran", but not "As a nurse came in, Ann ran".
        is_fronted = text.word(first.opening - 1) == "as" and text.starts_sentence(
            first.opening - 1
        )
        if is_fronted and link.endswith(",") and not is_verb(text, first.end):
            return text.word(first.opening) in ("a", "an") or link == ","
        calls = link == "called" and text.word(first.opening) in ("a", "an")
        beside = not link or (link == "," and (closes or text.starts_sentence(first.opening)))
        return "'" not in text.word(first.end - 1) and (calls or beside)
    if "'" in text.word(first.end - 1) or "'" in text.word(second.end - 1):
        return False
    article = text.word(second.opening)
    if link in (",", "—", "–", "(", "-"):
        # "When she saw Ann, the nurse smiled" has two people.
        opens_clause = is_verb(text, second.end) or text.kind(second.end) == "noun"
        opens_clause &= person.has_name or text.word(second.end) != "named"
        explains = article in ("a", "an") and (person.was_subject or link != ",")
        is_list = first.kind != "name" and not explains
        return not (opens_clause or is_list)
    if not link:
        return first.kind == "name" and article == "the" and second.kind == "role"
    if link == "and":
        return second.opening in (second.start, first.opening)
    return bool(re.match(r"(?:\w+ )?(?:, )?who\b", link) and _IS.search(link))


def is_predicate(text: Passage, subject: Person, subject_end: int, mention: Mention) -> bool:
    """Say whether a mention is what the subject is said to be: "Ann has become a nurse"."""
    if "'" in text.word(mention.end - 1):
        return False
    link = " ".join(text.words[subject_end : mention.opening])
    last = text.word(subject_end - 1)
    contracted = last in ("i'm", "she's", "he's", "they're") or (
        last.endswith("'s") and text.word(mention.opening) in ("a", "an")
    )
    says_so = (_IS.search(link) and not _IS_NOT.search(link)) or (contracted and not link)
    # "as the nurse came in" opens a clause.
    acts = text.word(mention.opening - 1) == "as" and is_verb(text, mention.end)
    # In "the best that I know is the nurse", the subject of "is" is not "I".
    says_so = says_so and not (last in ("i", "i'm", "i've") and link.endswith(" is"))
    is_free = mention.kind != "name" or not subject.has_name
    return says_so and is_free and not acts
