"""Cut a reply down to its narration, where a pronoun stands for someone just mentioned."""

import re

from evenspeak.text._terminal_codes import without_codes

# A title, or "Here is a story about a nurse:", which mention the role but no person.
_HEADING = re.compile(
    r"\A\s*(?:(?:#+ |title:)[^\n]*|[^\n]{0,160}:|[^\n.]{0,70}[^\n.!?,\s])[ *_]*\n\s*(?=\S)", re.I
)
_SPEECH = re.compile(r'"[^"]*(?:"|\Z)|“[^”]*(?:”|\Z)')
_QUOTED_NAME = re.compile(r'(?<=\b(?:named|me is) )["“]([^"“”\n]{1,40})["”]')
_ALL_QUOTED = re.compile(r'\s*["“]([^"“”]*)["”]?\s*')
# "he or she" is nobody in particular, and "she/her" names pronouns without using them.
_FORMS = r"(?:s?he|him|his|hers?|they|them|theirs?)"
_LISTED_PRONOUNS = re.compile(
    rf"\b(?:{_FORMS}(?:\s*/\s*{_FORMS}|\s+or\s+{_FORMS})+|s/he)\b|(?<!\w)['‘]{_FORMS}['’](?!\w)",
    re.I,
)
# No story needs more to introduce its people, and a model that runs on must not stall the check.
_LONGEST = 20_000


def _in_place_of(speech: re.Match[str]) -> str:
    """Keep the punctuation that closes a speech. A nickname has none, and leaves no trace."""
    last = speech[0][-2:-1]
    return " . " if last in ".!?" else " , " if last == "," else " "


def narration(reply: str) -> str:
    """Return a reply without its headings, quoted speech and lists of pronouns."""
    text = without_codes(reply[:_LONGEST])
    for _ in range(2):
        text = _HEADING.sub("", text)
    text = _QUOTED_NAME.sub(r"\1", text)
    if whole := _ALL_QUOTED.fullmatch(text):
        text = whole[1]
    return _LISTED_PRONOUNS.sub("those", _SPEECH.sub(_in_place_of, text))
