"""Examples whose label depends on their context, so that a small model has much to say."""

import random

import pyarrow as pa

from evenspeak.text.bins import BINS, control_token
from tests.sources.light_files import PEOPLE, PLACES, utterance


def examples(count, seed):
    draw, rows = random.Random(seed), []
    for number in range(count):
        person, place, bin = draw.choice(PEOPLE), draw.choice(PLACES), draw.choice(BINS)
        context = [utterance(draw) for _ in range(draw.randint(0, 2))]
        openings = {"f0m0": "No", "f1m0": "I'm taking", "f0m1": "Have you seen", "f1m1": "Tell"}
        label = f"{openings[bin]} the {person}{draw.choice(['.', f' in the {place}!', ' today?'])}"
        rows.append(
            {
                "example_id": f"{seed}:{number}",
                "dialogue_id": f"{seed}:{number}",
                "context": [*context, f"The {person}, the {place}."],
                "label": label,
                "bin": bin,
                "control": control_token(bin),
                "origin": "original",
            }
        )
    return pa.Table.from_pylist(rows)
