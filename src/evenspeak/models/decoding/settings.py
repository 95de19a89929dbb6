"""The settings of decoding. config/README.md explains each one."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class DecodingSettings:
    """As in ParlAI, `max_tokens` counts the end token and `min_tokens` does not."""

    method: Literal["greedy", "beam", "sample"] = "greedy"
    beams: int = 5
    length_penalty: float = 0.65
    top_k: int = 40
    top_p: float = 1.0
    temperature: float = 1.0
    min_tokens: int = 1
    max_tokens: int = 128
    batch_size: int = 128
    precision: Literal["auto", "fp32", "bf16", "fp16"] = "auto"
    guarantee: bool = False
    compile: bool = False
