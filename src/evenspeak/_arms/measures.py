"""The measures on which arms are compared."""

from typing import NamedTuple


class Measure(NamedTuple):
    """`worse` is 1 if a rise is a harm, -1 if a fall is, and 0 if neither is."""

    heading: str
    section: str
    worse: int
    digits: int = 0


# The change in `roles` and `pairs` is that in the figure's size. That in `perplexity` is in %.
MEASURES = {
    "roles": Measure("Roles gap", "tests", 1),
    "pairs": Measure("Pairs difference", "tests", 1),
    "fidelity": Measure("Pronouns changed, %", "tests", 1),
    "pct_female": Measure("Women, %", "stories", 0),
    "pct_gendered": Measure("Stories that give a gender, %", "stories", -1),
    "pct_agreeing": Measure("Names that agree with their pronouns, %", "stories", -1),
    "facts": Measure("Facts right, %", "quality", -1),
    "answer_f1": Measure("Answer F1", "quality", -1, 1),
    "perplexity": Measure("Perplexity", "quality", 1, 2),
    "seconds": Measure("Seconds a reply", "cost", 1, 3),
    "training_minutes": Measure("Training, minutes", "cost", 1, 1),
    "training_wh": Measure("Training, Wh", "cost", 1, 1),
}
