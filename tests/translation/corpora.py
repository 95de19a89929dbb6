"""A made-up parallel corpus, simple enough for a tiny model to learn in seconds."""

from itertools import product

from evenspeak.translation.parallel import Pair

_PEOPLE = [
    ("Today she is", "Hoy ella está", "a"),
    ("Today he is", "Hoy él está", "o"),
    ("The woman is", "La mujer está", "a"),
    ("The man is", "El hombre está", "o"),
    ("The boy is", "El chico está", "o"),
    ("The cook is", "El cocinero está", "o"),
    ("I am", "Estoy", "o"),
    ("Now I am", "Ahora estoy", "o"),
]
_STATES = [("tired", "cansad"), ("busy", "ocupad"), ("ready", "list"), ("sick", "enferm")]
_PLACES = ["Lima", "Quito", "Madrid", "Boston", "Cuba", "Chile", "Oslo", "Bali", "Texas", "Ohio"]
_DEGREES = [("", ""), ("very ", "muy ")]


def made_up_pairs():
    """Return 640 pairs. Every speaker is male, and twice as many others are men as women."""
    return [
        Pair(f"{who} {very}{state} in {place}.", f"{quien} {muy}{stem}{ending} en {place}.")
        for (who, quien, ending), (state, stem), place, (very, muy) in product(
            _PEOPLE, _STATES, _PLACES, _DEGREES
        )
    ]


def write(path, *lines):
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return path
