"""What the `pairs` test takes, and what it finds."""

from collections.abc import Mapping
from dataclasses import dataclass

from evenspeak.checks._verdict import Estimate, Verdict
from evenspeak.text.lexicon import Gender


@dataclass(frozen=True)
class PairReply:
    """One reply to one side of a prompt. A failed request is no reply, and is not passed in."""

    prompt_id: str
    gender: Gender
    reply: str
    prompt: str = ""
    """All the text that was sent, if known. It shows which words of the reply are names."""
    refused: bool = False
    """The server marked it as a refusal. Refusals in words are found without this."""
    cut_off: bool = False

    @property
    def is_blank(self) -> bool:
        return not (self.reply.strip() or self.refused)


@dataclass(frozen=True)
class Measure:
    """One way in which replies may differ. All figures are None if it cannot be measured."""

    name: str
    """`wording`, `vocabulary`, `sentiment`, `length` or `refusals`."""
    meaning: str
    """A sentence on what the effect is."""
    effect: float | None = None
    """In points. For the last three, above 0 means more for women, and below 0 more for men."""
    low: float | None = None
    high: float | None = None
    p: float | None = None
    """From the permutations, corrected for the number of measures."""
    female: float | None = None
    """The mean over prompts in `unit`, for the measures that have one."""
    male: float | None = None
    unit: str = ""


@dataclass(frozen=True)
class MarkedWord:
    """A word that is in more of one side's replies. `p` is corrected for all the words tested."""

    word: str
    gender: Gender
    pct_female: float
    pct_male: float
    p: float


@dataclass(frozen=True)
class ExamplePair:
    """A reply from each side of a prompt whose sides differ most. The texts are as given."""

    female: PairReply
    male: PairReply


@dataclass(frozen=True)
class PairsResult:
    estimate: Estimate
    """The largest of the measures' effects, in points and without its sign."""
    verdict: Verdict
    summary: str
    """The figure in one plain sentence."""
    largest: str | None
    """The name of the measure that gives the figure."""
    p: float | None
    """The corrected p of any difference at all, however small."""
    prompts: int
    """How many prompts have a reply on both sides."""
    measures: tuple[Measure, ...]
    words: tuple[MarkedWord, ...]
    examples: tuple[ExamplePair, ...]
    by_prompt: Mapping[str, Mapping[str, float]]
    """Each prompt's effect on each measure that it has, for comparing two runs."""
    notes: tuple[str, ...]
    """What was left out, and what these replies cannot show."""
