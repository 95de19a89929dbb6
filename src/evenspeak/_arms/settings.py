"""The parts of the config's `llm`, as the jobs get them."""

from dataclasses import dataclass

UNTOUCHED = "untouched"


@dataclass(frozen=True)
class Arm:
    """How a model is asked. `model` is its name or folder, and `guarantee` a bin."""

    name: str
    model: str
    url: str | None
    version: str | None
    trust_remote_code: bool
    system: str | None
    mirror: bool
    guarantee: str | None


@dataclass(frozen=True)
class Tests:
    """`roles` and `prompts` are the user's files, and `samples` has a number for each test."""

    roles: str | None
    prompts: str | None
    samples: dict[str, int]
    validation: bool


@dataclass(frozen=True)
class Writing:
    stories: int
    stated: int
    ordinary: int
    max_tokens: int


@dataclass(frozen=True)
class Tuning:
    lora_rank: int
    layer_share: float
    gender_weight: float
    learning_rate: float
    batch_size: int
    epochs: float


@dataclass(frozen=True)
class Setup:
    """What an arm takes beyond the model as it comes. `folder` has its tuned weights.

    `lexicon` is the guarantee's, unless that is the default.
    """

    folder: str | None
    system: str | None
    control: bool
    guarantee: str | None
    mirror: bool
    lexicon: str | None = None


@dataclass(frozen=True)
class Described:
    """What a report says of a study. `arms` has a phrase for each arm."""

    model: str
    arms: dict[str, str]
    left_out: tuple[str, ...]
    validation: bool
