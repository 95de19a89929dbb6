"""Put back the spacing that ParlAI's tokenizer throws away.

It gives the same tokens for "well-known" and "well - known", so English usage has to decide. The
aim is that a text keeps its words as `evenspeak.text.words` counts them.
"""

from collections.abc import Sequence

_APOSTROPHES = frozenset("'’")
_CLOSING = frozenset(".,!?;:%)]}…”")
_OPENING = frozenset("([{$£€#“‘¿¡")
_TIGHT = frozenset("/—")


def _set_of(words: str) -> frozenset[str]:
    return frozenset(words.split())


# What follows an apostrophe inside a word (i'm, ma'am, ne'er, know'st), and what precedes one.
_ENDINGS = _set_of("s t d m ll re ve am er en st est n ry mon")
_BEGINNINGS = _set_of("o y d l m c g")

# A hyphen beside one of these is more often a dash between clauses than part of a compound.
_NEVER_IN_COMPOUNDS = _set_of(
    """i you he she it we they me him her us them my your his its our their thou thee thy ye
    this that these those there here what who which when where why how
    but or if as because though although yet then nor not just
    is are was were am be been has have had will would shall can could may might must does did
    don didn isn yes oh please thanks"""
)
_SELDOM_AFTER_MARK = _set_of("the a an and so no do let for with very even now")


def _is_word(token: str) -> bool:
    return token[:1].isalnum()


def _is_inside_word(before: str, mark: str, after: str) -> bool:
    if not (_is_word(before) and _is_word(after)):
        return False
    before, after = before.lower(), after.lower()
    if mark in _APOSTROPHES:
        return after in _ENDINGS or (before in _BEGINNINGS and after not in _SELDOM_AFTER_MARK)
    if mark == "-":
        # A stammer, as in "i-i" or "wh-what", is written as one word.
        stammer = len(before) <= 2 and after.startswith(before)
        clause = before in _NEVER_IN_COMPOUNDS or after in _NEVER_IN_COMPOUNDS
        return stammer or not (clause or after in _SELDOM_AFTER_MARK)
    return mark in ".,:" and before.isdigit() and after.isdigit()


def detokenise(tokens: Sequence[str]) -> str:
    """Join words and single marks into a line of ordinary text."""
    parts: list[str] = []
    open_quotes: set[str] = set()
    space_allowed = False
    padded = ["", *tokens, ""]
    for before, token, after in zip(padded, tokens, padded[2:], strict=False):
        space_before = space_after = True
        if token in _TIGHT or _is_inside_word(before, token, after):
            space_before = space_after = False
        elif token in open_quotes:
            open_quotes.remove(token)
            space_before = False
        elif token in _APOSTROPHES:
            # It ends a word (kings', nothin') or else opens one or a quotation ('tis).
            space_before = not (
                before.lower().endswith(("s", "in")) or before in ("o", "O") or not after
            )
            space_after = not space_before
            if space_before and token in tokens[len(parts) + 1 :]:
                open_quotes.add(token)
        elif token in '"*':
            open_quotes.add(token)
            space_after = False
        elif token in _CLOSING or (token == "-" == before):
            space_before = False
        elif token in _OPENING:
            space_after = False
        parts.append(f" {token}" if space_before and space_allowed else token)
        space_allowed = space_after
    return "".join(parts)
