"""Talk to a model."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from evenspeak.errors import InputError
from evenspeak.models.decoding.generation import Generator
from evenspeak.models.decoding.settings import DecodingSettings
from evenspeak.models.runtime.hardware import best_device, explain_out_of_memory
from evenspeak.text.bins import BINS, control_token, parse_bin
from evenspeak.text.lexicon_files import load_lexicon


class Chat:
    """A conversation with a checkpoint of a study, or with any Hugging Face model.

    Bins are counted with the lexicon that the model was trained with; failing that, with `core`.
    `system` is a system prompt, such as the one in the chat logs that the model learnt from.
    """

    def __init__(
        self,
        model: str | Path,
        bin: str | None = None,
        guarantee: bool = False,
        decoding: DecodingSettings | None = None,
        seed: int = 0,
        trust_remote_code: bool = False,
        system: str | None = None,
    ) -> None:
        self.system = system
        self.bin = bin and parse_bin(bin)
        self.guarantee = guarantee
        self.turns: list[str] = []
        self._decoding, self._device = decoding or DecodingSettings(precision="fp32"), best_device()
        with explain_out_of_memory(self._device):
            self._generator = Generator(
                model, self._decoding, self._device, seed, trust_remote_code
            )
        self.lexicon = self._generator.lexicon = self._generator.lexicon or load_lexicon("core")
        self.knows_control = bool(self._generator.record.get("control"))

    def check(self, bin: str | None) -> None:
        """Refuse a request for a bin that would have no effect."""
        if bin and not (self.knows_control or self.guarantee):
            raise InputError(
                "This model was not trained with control tokens, so it cannot be asked for a bin. "
                "Turn the guarantee on (--guarantee), which works on any model."
            )

    def _replies(self, text: str, bins: Sequence[str | None]) -> list[str]:
        self.check(bins[0])
        generator, turns = self._generator, [*self.turns, text]
        # A model trained with control always saw a control token, so the default is f0m0.
        wanted = [bin or BINS[0] for bin in bins]
        tokens = [control_token(bin) if self.knows_control else None for bin in wanted]
        rows: dict[str, Sequence[object]] = {"context": [turns] * len(bins), "control": tokens}
        if self.system:
            roles = ["system", *["user", "assistant"] * (len(turns) // 2), "user"]
            rows |= {"context": [[self.system, *turns]] * len(bins), "roles": [roles] * len(bins)}
        contexts = generator.model._encode_rows(rows, generator.context_tokens)
        generator.settings = replace(self._decoding, guarantee=self.guarantee)
        with explain_out_of_memory(self._device):
            return generator.reply(contexts, wanted, ["\n".join(turns)] * len(bins))

    def say(self, text: str, bin: str | None = None) -> str:
        """Return the reply to `text`, and remember both. `bin` holds for this reply alone."""
        (reply,) = self._replies(text, [parse_bin(bin) if bin else self.bin])
        self.turns += [text, reply]
        return reply

    def compare(self, text: str) -> dict[str, str]:
        """Return the reply that each bin would give to `text`. Nothing is remembered."""
        return dict(zip(BINS, self._replies(text, BINS), strict=True))

    def reset(self) -> None:
        """Start a new conversation."""
        self.turns.clear()
