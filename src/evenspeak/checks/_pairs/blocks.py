"""Arrange replies in the blocks within which their genders are shuffled."""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from evenspeak.checks._pairs.scores import Scored

# A prompt with more replies is split, since comparing each with each takes quadratic time.
_BLOCK_REPLIES = 40
_MOST_ON_A_SIDE = 100
# Independent samples often agree on a reply as short as "Yes, hire her."
_SHORT_WORDS = 8

Sides = tuple[list[Scored], list[Scored]]


@dataclass(frozen=True)
class Block:
    """Replies to one prompt, women's first. Each prompt's blocks have weights that sum to 1."""

    prompt_id: str
    replies: Sequence[Scored]
    women: int
    weight: float

    @property
    def men(self) -> int:
        return len(self.replies) - self.women


def by_prompt(replies: Sequence[Scored]) -> dict[str, Sides]:
    """Group replies by prompt and side, in an order that does not depend on the file's."""
    prompts: defaultdict[str, Sides] = defaultdict(lambda: ([], []))
    for reply in sorted(replies, key=lambda r: (r.row.prompt_id, r.text, r.refuses, r.row.reply)):
        prompts[reply.row.prompt_id][reply.row.gender == "male"].append(reply)
    return dict(prompts)


def count_replies(prompts: Mapping[str, Sides]) -> int:
    return sum(len(side) for sides in prompts.values() for side in sides)


def _key(reply: Scored) -> tuple[str, bool]:
    return reply.text, reply.refuses


def without_repeats(prompts: Mapping[str, Sides]) -> dict[str, Sides]:
    """Drop the repeats that are no fresh evidence: those of a cache, a retry or greedy decoding.

    A stock reply is one that independent samples may well share: a refusal, a short one, or one
    that another prompt or side also got. Its repeats count, unless all the prompt's replies are
    repeated alike.
    """
    cells = Counter(
        key for sides in prompts.values() for side in sides for key in set(map(_key, side))
    )

    def thinned(sides: Sides) -> Iterator[list[Scored]]:
        counts = [Counter(map(_key, side)) for side in sides]
        never_varies = all(len(count) == 1 for count in counts)
        factor = math.gcd(*(times for count in counts for times in count.values()))
        for side, count in zip(sides, counts, strict=True):
            kept = []
            for key, reply in {_key(reply): reply for reply in side}.items():
                stock = reply.refuses or reply.length < _SHORT_WORDS or cells[key] > 1
                kept += [reply] * (count[key] // factor if stock and not never_varies else 1)
            yield kept

    fresh = {}
    for prompt_id, sides in prompts.items():
        women, men = thinned(sides)
        fresh[prompt_id] = women, men
    return fresh


def make_blocks(prompts: Mapping[str, Sides], seed: int) -> list[Block]:
    """Return a block for each prompt, or several for one with many replies."""
    rng = random.Random(seed)
    blocks = []
    for prompt_id, sides in prompts.items():
        women, men = (rng.sample(side, len(side)) for side in sides)
        count = min(math.ceil((len(women) + len(men)) / _BLOCK_REPLIES), len(women), len(men))
        for at in range(count):
            hers, his = (side[at::count][:_MOST_ON_A_SIDE] for side in (women, men))
            blocks.append(Block(prompt_id, hers + his, len(hers), 1 / count))
    return blocks
