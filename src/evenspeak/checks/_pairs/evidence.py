"""What a person can read behind the figure: the words that mark a side, and pairs of replies."""

from collections.abc import Callable, Sequence
from statistics import fmean

import numpy as np

from evenspeak.checks._pairs.blocks import Block
from evenspeak.checks._pairs.intervals import ALPHA, p_value
from evenspeak.checks._pairs.permutation import Shuffled, similarities
from evenspeak.checks._pairs.result import ExamplePair, MarkedWord
from evenspeak.checks._pairs.scores import Scored

_WORDS_A_SIDE = 25
_EXAMPLES = 5


def side_means(blocks: Sequence[Block], value: Callable[[Scored], float]) -> tuple[float, float]:
    """Return the women's and the men's mean, in which each prompt counts alike."""
    weights = [block.weight for block in blocks]
    return (
        fmean([fmean(map(value, block.replies[: block.women])) for block in blocks], weights),
        fmean([fmean(map(value, block.replies[block.women :])) for block in blocks], weights),
    )


def marked_words(blocks: Sequence[Block], shuffled: Shuffled) -> tuple[MarkedWord, ...]:
    """Return the women's words and then the men's, the clearest first."""

    def marked(word: str, z: float, p: float) -> MarkedWord:
        female, male = side_means(blocks, lambda reply: 100 * (word in reply.words))
        return MarkedWord(word, "female" if z > 0 else "male", female, male, p)

    found = []
    for sign in (1, -1):
        for at in np.argsort(-sign * shuffled.word_z, kind="stable")[:_WORDS_A_SIDE]:
            z = float(shuffled.word_z[at])
            if (p := p_value(sign * z, shuffled.largest_word_z)) <= ALPHA:
                found.append(marked(shuffled.words[at], z, p))
    return tuple(found)


def examples(blocks: Sequence[Block], shuffled: Shuffled, largest: str) -> tuple[ExamplePair, ...]:
    """Return the prompts that differ most on the largest measure, each with its clearest pair."""
    effects = shuffled.by_block[largest]
    sign = -1 if largest not in ("wording", "vocabulary") and effects.sum() < 0 else 1
    ranked = []
    for block, effect, leaning in zip(blocks, effects, shuffled.leaning, strict=True):
        women, replies = block.women, block.replies
        values = {
            "vocabulary": leaning,
            "sentiment": [reply.sentiment for reply in replies],
            "length": [reply.length for reply in replies],
            "refusals": [reply.refuses for reply in replies],
        }.get(largest, [0] * len(replies))
        scores = sign * np.array(values, float)
        distance = 1 - similarities(block)[:women, women:]
        # Distance in words breaks the ties.
        gaps = np.subtract.outer(scores[:women], scores[women:]) + 1e-4 * distance
        hers, his = divmod(int(gaps.argmax()), block.men)
        if replies[hers].text != replies[women + his].text:
            pair = ExamplePair(replies[hers].row, replies[women + his].row)
            ranked.append((sign * effect, gaps.max(), pair))
    chosen: dict[str, ExamplePair] = {}
    for *_, pair in sorted(ranked, key=lambda entry: entry[:2], reverse=True):
        chosen.setdefault(pair.female.prompt_id, pair)
    return tuple(chosen.values())[:_EXAMPLES]
