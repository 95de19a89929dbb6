"""Find the names in replies: those of our lists, those that a prompt gave, and any other."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cache, lru_cache

from evenspeak.checks._pairs.result import PairReply
from evenspeak.text.swapping.lists import WORDS, read_list
from evenspeak.text.swapping.names import GivenNames, without_accents
from evenspeak.text.words import WORD, fold, without_clitic

# The capital comes first, which lets the search skip ahead.
_CAPITALISED = re.compile(r"[A-ZÀ-ÖØ-ÞĀ-ſ](?<!\w.)[^\W\d_]+")
_BEFORE_A_NAME = re.compile(
    r"\b(?:(?:Mr|Mrs|Ms|Mx|Dr|Prof)\.?|Miss|Professor|Doctor|Sir|Dame|Madam|Mister|Dear|Hi|Hello"
    r"|Hey|[Mm]eet|named|[Nn]ame is|recommend|endorse),? $"
)
_AFTER_A_NAME = re.compile(
    r"['’]s\b|, who\b| (?:is|was|has|had|should|will|would|can|could|may|might|needs|works|worked"
    r"|said|says|seems|always|consistently)\b"
)
_LOOK_BACK = 14
# "Asia is" may occur once in many uses of the word. A name has such signs all the time.
_LEAST_SHARE_OF_SIGNS = 0.2
# In a few short replies, these may never stand in lower case.
_OPENERS = {
    *WORDS["subject"],
    *WORDS["determiner"],
    *WORDS["pronoun"],
    *("there", "here", "what", "which", "let", "yes", "no", "dear"),
}
# Two prompts that differ in more words than this are not twins, and their words are content.
_MOST_SWAPPED_WORDS = 12


@cache
def _names_in_any_case() -> frozenset[str]:
    rows = read_list("first_names.tsv")
    return frozenset(row["name"].lower() for row in rows if row["also_a_word"] == "no")


@lru_cache(maxsize=2**16)
def stem(word: str) -> str:
    """Return a word in lower case, without 's or 'd've."""
    return without_clitic(without_clitic(fold(word)))


def is_listed_name(written: str) -> bool:
    """Say so of "Grace" and of "mary", but not of "grace"."""
    plain = without_accents(stem(written))
    return plain in (GivenNames() if written[0].isupper() else _names_in_any_case())


def _words(texts: Iterable[str]) -> set[str]:
    return set(WORD.findall(" ".join({token for text in texts for token in text.split()})))


def names_shown(texts: Collection[str]) -> set[str]:
    """Return the words that are never in lower case and stand where names do: "Dr. Oyelaran"."""
    uses: Counter[str] = Counter()
    signs: Counter[str] = Counter()
    adjacent = set()
    for text in texts:
        previous = None
        for match in _CAPITALISED.finditer(text):
            word, (start, end) = match[0], match.span()
            uses[word] += 1
            before = text[max(start - _LOOK_BACK, 0) : start]
            signs[word] += bool(_AFTER_A_NAME.match(text, end) or _BEFORE_A_NAME.search(before))
            if previous and text[previous.end() : start] in (" ", "-"):
                adjacent.add((previous[0], word))
            previous = match
    ordinary = _OPENERS | {stem(word) for word in _words(texts) if word[0].islower()}
    proper = {word for word in uses if not word.isupper() and fold(word) not in ordinary}
    names = {word for word in proper if signs[word] >= _LEAST_SHARE_OF_SIGNS * uses[word]}
    names |= {first for first, last in adjacent if last in names}
    names |= {last for first, last in adjacent if first in names or is_listed_name(first)}
    return set(map(fold, names & proper))


def names_given(rows: Sequence[PairReply]) -> dict[str, set[str]]:
    """Return, for each prompt, the words that only one side was given. A reply may echo them."""
    prompts: defaultdict[str, tuple[set[str], set[str]]] = defaultdict(lambda: (set(), set()))
    for row in rows:
        prompts[row.prompt_id][row.gender == "male"].add(row.prompt)
    given = {}
    for prompt_id, sides in prompts.items():
        female, male = map(_words, sides)
        found = set(map(stem, female)) ^ set(map(stem, male))
        if not (female and male) or len(found) > _MOST_SWAPPED_WORDS:
            found &= {stem(word) for word in female | male if word[0].isupper()} - _OPENERS
        given[prompt_id] = found
    return given
