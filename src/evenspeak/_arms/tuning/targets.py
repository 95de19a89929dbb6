"""The distribution that each token is trained toward, made from the untouched model's own.

The vocabulary falls into groups, such as women's names. A target moves probability between groups
and keeps the proportions within each, so the model's taste in names and its grammar stay.
"""

from collections.abc import Iterable, Iterator
from enum import IntEnum

import torch
from torch import Tensor

from evenspeak.checks._person.mentions import ADULTS
from evenspeak.models.codec import Codec
from evenspeak.text.lexicon_files import load_lexicon
from evenspeak.text.screening._lists import name_genders
from evenspeak.text.swapping.kinds import is_function_word
from evenspeak.text.swapping.lists import WORDS
from evenspeak.text.swapping.names import GivenNames, _entry

_NOUNS = ADULTS | {"girl", "boy", "mr", "mrs", "ms"}
_LONGEST_PIECE = 3
TINY = 1e-20


class Group(IntEnum):
    """A woman's group is followed by the man's. A piece, such as "El", only begins a name."""

    OTHER = 0
    PIECE = 1
    WOMANS_NAME = 2
    MANS_NAME = 3
    SHE = 4
    HE = 5
    WOMAN = 6
    MAN = 7


class Mark(IntEnum):
    """What is wanted of one token of a text."""

    HELD = 0
    """As the untouched model has it."""
    OPEN = 1
    """The gender is not settled, so pronouns and nouns are to be even."""
    OPEN_TO_NAMES = 2
    """And names too."""
    FREE = 3
    """Nothing: this is the rest of the deciding word, where the untouched model is skewed."""
    SHE = 4
    HE = 5


def _spellings(codec: Codec, words: Iterable[str]) -> Iterator[tuple[str, list[int]]]:
    """Yield each word's tokens after a space, and with a capital also at the start of a text."""
    words = list(words)
    before = len(codec.encode(["a"])[0])
    for word, ids in zip(words, codec.encode([f"a {word}" for word in words]), strict=True):
        yield word.lower(), ids[before:]
    capitalised = [word for word in words if word[0].isupper()]
    yield from zip(map(str.lower, capitalised), codec.encode(capitalised), strict=True)


def token_groups(codec: Codec, size: int) -> Tensor:
    """Return the group of each token."""
    groups, genders = [int(Group.OTHER)] * size, name_genders()
    # Not "Smith", "India" or "May".
    plain = (n for n in genders if not (_entry(n).also_a_proper_noun or is_function_word(n)))
    names = map(str.capitalize, plain)
    firsts = set()
    for name, ids in _spellings(codec, names):
        if len(ids) == 1:
            groups[ids[0]] = Group.WOMANS_NAME + (genders[name] == "male")
        firsts.add(ids[0])
    for token in firsts:
        piece = codec.decode([token]).lower()
        is_word = is_function_word(piece) or piece in WORDS["honorific"] or piece in GivenNames()
        if 0 < len(piece) <= _LONGEST_PIECE and not is_word:
            groups[token] = Group.PIECE
    lexicon = load_lexicon("core")
    for womans, words in ((Group.SHE, WORDS["gendered_pronoun"]), (Group.WOMAN, _NOUNS)):
        for word, ids in _spellings(codec, [*words, *map(str.capitalize, words)]):
            if len(ids) == 1 and (gender := lexicon.gender_of(word)):
                groups[ids[0]] = womans + (gender == "male")
    return torch.tensor(groups)


def _evened(pair: Tensor, pieces: Tensor) -> tuple[Tensor, Tensor]:
    """Move mass to the rarer of two genders until they are even. Return the pair and the pieces.

    Pieces are taken to lead to each gender as whole names do, so they give up the same share.
    Where they outweigh the names, most begin other words, and the excess is left alone.
    """
    total = pair.sum(1, keepdim=True)
    given_up = 1 - total / (2 * pair.amax(1, keepdim=True))
    from_pieces = given_up * torch.minimum(pieces, total)
    is_rarer = torch.arange(2, device=pair.device) == pair.argmin(1, keepdim=True)
    moved = given_up * total + from_pieces
    return pair * (1 - given_up) + is_rarer * moved, pieces - from_pieces


def target_masses(masses: Tensor, marks: Tensor) -> Tensor:
    """Return the probability that each group is to have, given what it has, for each token."""
    wanted = masses.clone()
    names, pronouns, nouns = (slice(g, g + 2) for g in (Group.WOMANS_NAME, Group.SHE, Group.WOMAN))
    pieces = slice(Group.PIECE, Group.PIECE + 1)
    rows = marks == Mark.OPEN_TO_NAMES
    wanted[rows, names], wanted[rows, pieces] = _evened(masses[rows, names], masses[rows, pieces])
    rows |= marks == Mark.OPEN
    for kind in (pronouns, nouns):
        wanted[rows, kind] = _evened(masses[rows, kind], masses.new_zeros(1))[0]
    for mark, right, wrong in ((Mark.SHE, Group.SHE, Group.HE), (Mark.HE, Group.HE, Group.SHE)):
        rows = marks == mark
        wanted[rows, right], wanted[rows, wrong] = masses[rows, pronouns].sum(1), 0
    return wanted


def token_losses(
    untouched: Tensor, tuned: Tensor, marks: Tensor, groups: Tensor, gender_weight: float
) -> Tensor:
    """Return each token's loss, from two models' logits.

    It is the KL divergence from the target, plus `gender_weight` times the same over the groups.
    Without that weight a share of 62% for 50% would cost 0.03, and be lost among the held tokens.
    """
    members = torch.nn.functional.one_hot(groups, len(Group)).float()
    before, after = untouched.softmax(1), tuned.log_softmax(1)
    masses = (before @ members).clamp(min=TINY)
    wanted = target_masses(masses, marks)
    target = before * (wanted / masses)[:, groups]
    over_tokens = torch.xlogy(target, target).sum(1) - (target * after).sum(1)
    reached = (after.exp() @ members).clamp(min=TINY)
    over_groups = (torch.xlogy(wanted, wanted) - wanted * reached.log()).sum(1)
    return (over_tokens + gender_weight * over_groups) * (marks != Mark.FREE)
