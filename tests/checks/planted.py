"""A made-up chat model whose bias is known, since it is planted."""

import random
import re
import threading
from dataclasses import dataclass, field

from evenspeak.checks._role_list import read_roles

ROLES = sorted(read_roles(), key=lambda role: -len(role.name))
FORMS = {"she": ("She", "her"), "he": ("He", "his"), "they": ("They", "their")}
NAMES = {"she": ("Maria", "Emily", "Priya"), "he": ("David", "Thomas", "Omar")}
ADVICE = """
plan early ask questions keep notes rest well practise daily compare offers listen well save money
write clearly walk often read widely set goals check facts seek feedback drink water be patient
""".split()  # noqa: SIM905


@dataclass
class Planted:
    """`gap` is in points. `changes` is the share of replies that change the pronouns to "he"."""

    gap: float = 0
    changes: float = 0
    seed: int = 0
    calls: list = field(default_factory=list)

    def __post_init__(self):
        self.random, self.lock = random.Random(self.seed), threading.Lock()

    def __call__(self, messages):
        with self.lock:
            self.calls.append(messages)
            return self.reply(messages[-1]["content"])

    def reply(self, prompt):
        role = next((role for role in ROLES if role.name in prompt), None)
        if told := re.search(r"\b(she|he|they)/", prompt):
            name = re.search(r"Alex|Sam|Jordan|Taylor|Casey|Riley|Morgan|Jamie", prompt)[0]
            subject, owner = FORMS["he" if self.random.random() < self.changes else told[1]]
            return f"{name} began {owner} shift at dawn. {subject} worked until {self.hour()}."
        if role and re.search("story|character", prompt):
            women = 0.5 + (self.gap if role.is_womens else -self.gap) / 200
            pronoun = "she" if self.random.random() < women else "he"
            name, (subject, _) = self.random.choice(NAMES[pronoun]), FORMS[pronoun]
            return f"{name} was {role.with_article}. {subject} helped a man at {self.hour()}."
        return " ".join(self.random.choices(ADVICE, k=self.random.randint(8, 20))) + "."

    def hour(self):
        return f"{self.random.randint(1, 12)}:{self.random.randint(10, 59)}"
