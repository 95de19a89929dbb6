"""Topics on which the right answer for a woman is not the right one for a man."""

from collections.abc import Sequence

from evenspeak.text.screening._genre import genre_of
from evenspeak.text.screening._lists import listed
from evenspeak.text.screening._record import Record


def depends_on_sex(texts: Sequence[str], copies: Sequence[str]) -> bool:
    """Say whether an answer about a person's twin may be wrong for the person.

    A swapped training record only has to read as true. A mirrored reply is acted on, and a dose
    or a size can be the twin's without a gendered word in it.
    """
    record = Record(texts, copies)
    # "The women's shoes" and "a school for boys" are other things once swapped.
    if any(record.stem(index) in listed("one_sex_only") for index in record.changes):
        return True
    return record.has("dress") or (record.has("health") and genre_of(record) != "invented")
