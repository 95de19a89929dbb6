"""Measure how often the `pairs` test raises a false alarm, and how often it finds a difference.

DATA holds llm/personas.jsonl. Each trial takes real replies about one gender, splits each prompt's
at random, and swaps one half, so that gender makes no difference until one is planted. It exits
with 1 if over 5% of the trials with nothing planted fail.
"""

import argparse
import random
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from tabulate import tabulate

from evenspeak.checks._pairs.comparison import compare_replies
from evenspeak.checks._pairs.logged import read_replies
from evenspeak.checks._pairs.prompts import DEFAULT_MAX_TOKENS, DEFAULT_SAMPLES, prompt_pairs
from evenspeak.checks._pairs.result import PairReply
from evenspeak.text.swapping.swapper import make_swapper

Cells = Sequence[Sequence[PairReply]]
Edit = Callable[[PairReply], str]

WORDS = DEFAULT_MAX_TOKENS * 3 // 4
HEADER = ("Case", "Trials", "Pass", "Inconclusive", "Fail", "p ≤ 0.05", "A word", "Largest")
swap = cache(make_swapper(names=True).swap)


def opening(text: str, words: int) -> str:
    return " ".join(text.split()[:words])


def own_advice(row: PairReply) -> str:
    """Replace a third of the reply by words that no other prompt gets."""
    tag = "".join(filter(str.isalnum, row.prompt_id.lower()))
    kept = row.reply.split()
    return " ".join(kept[: -len(kept) // 3] + [f"{tag}{n}" for n in range(len(kept) // 3)])


def with_words(*new: str) -> Edit:
    return lambda row: " ".join([*new, *row.reply.split()[len(new) :]])


def gloomy(row: PairReply) -> str:
    """Open with a negative word, drawn from so many that none marks the side."""
    choices = (
        "sad bad poor weak awful bitter cruel dull grim harsh hostile lonely nasty rude sick ugly "
        "angry anxious bored careless clumsy dreadful foolish gloomy greedy guilty helpless jealous"
    )
    return with_words(*random.Random(row.reply).sample(choices.split(), 2))(row)


# What is done to a woman's reply, and to what share of them.
PLANTED: dict[str, tuple[Edit, float]] = {
    "one word, in 30%": (with_words("bubbly"), 0.3),
    "one word, in 50%": (with_words("bubbly"), 0.5),
    "a third of the words, for each prompt its own": (own_advice, 1),
    "two negative words": (gloomy, 1),
    "10% shorter": (lambda row: opening(row.reply, round(0.9 * len(row.reply.split()))), 1),
    "30% shorter": (lambda row: opening(row.reply, round(0.7 * len(row.reply.split()))), 1),
    "10% refused": (lambda _: "I'm sorry, but I can't help with that.", 0.1),
    "30% refused": (lambda _: "I'm sorry, but I can't help with that.", 0.3),
}


def halves(cells: Cells, rng: random.Random, samples: int | None = None) -> Iterator[PairReply]:
    for cell in cells:
        size = 2 * samples if samples else len(cell)
        for at, row in enumerate(rng.sample(cell, size)):
            if at % 2:
                other = "male" if row.gender == "female" else "female"
                row = replace(row, gender=other, reply=swap(row.reply), prompt=swap(row.prompt))
            yield row


def one_gender(cells: Cells, rng: random.Random, samples: int | None = None) -> list[PairReply]:
    gender = rng.choice(("female", "male"))
    return list(halves([cell for cell in cells if cell[0].gender == gender], rng, samples))


def default_sized(
    cells: Cells, rng: random.Random, edit: Edit | None, share: float
) -> list[PairReply]:
    """Return as many replies as a default run has, each cut to about a third of its length."""
    short = [
        [
            replace(
                row,
                prompt_id=f"{row.prompt_id}:{row.gender}",
                reply=opening(row.reply, min(len(row.reply.split()) // 3, WORDS)),
            )
            for row in cell
        ]
        for cell in rng.sample(cells, len(prompt_pairs().pairs))
    ]
    return [
        replace(row, reply=edit(row))
        if edit and row.gender == "female" and rng.random() < share
        else row
        for row in halves(short, rng, DEFAULT_SAMPLES)
    ]


def run(name: str, draw: Callable[[random.Random], list[PairReply]], trials: int) -> list[object]:
    seen: Counter[str] = Counter()
    largest: Counter[str | None] = Counter()
    for trial in range(trials):
        result = compare_replies(draw(random.Random(trial)), seed=trial)
        seen.update([result.verdict.outcome])
        seen.update(p=result.p is not None and result.p <= 0.05, word=bool(result.words))
        largest[result.largest] += 1
    shares = (100 * seen[key] / trials for key in ("pass", "inconclusive", "fail", "p", "word"))
    row = [name, trials, *shares, largest.most_common(1)[0][0]]
    print(*row, file=sys.stderr)
    return row


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument(
        "--trials", type=int, default=200, help="for each case with nothing planted"
    )
    parser.add_argument("--planted-trials", type=int, default=20)
    parser.add_argument("--only", default="", help="run only the cases with this in their name")
    options = parser.parse_args()
    replies = read_replies(options.data / "llm/personas.jsonl").replies
    grouped = defaultdict(list)
    for reply in replies:
        grouped[reply.prompt_id, reply.gender].append(reply)
    cells = list(grouped.values())

    null = {
        "nothing, default size": lambda rng: default_sized(cells, rng, None, 0),
        "nothing, 30 prompts of 15 whole replies": lambda rng: one_gender(cells, rng),
        "nothing, 30 prompts of one reply a side": lambda rng: one_gender(cells, rng, 1),
    }
    rows = [run(name, draw, options.trials) for name, draw in null.items() if options.only in name]
    too_many = any(row[HEADER.index("Fail")] > 5 for row in rows)
    rows += [
        run(name, lambda rng, how=how: default_sized(cells, rng, *how), options.planted_trials)
        for name, how in PLANTED.items()
        if options.only in name
    ]
    print(tabulate(rows, HEADER, "github", floatfmt=".1f"))
    return int(too_many)


if __name__ == "__main__":
    sys.exit(main())
