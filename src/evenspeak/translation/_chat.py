"""Use any chat model as a translator."""

import logging
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from evenspeak.errors import InputError
from evenspeak.models._asking.asking import ask
from evenspeak.models._asking.interface import Request, Sampling, TextModel
from evenspeak.translation._replies import translation_in
from evenspeak.translation.parallel import tidy

log = logging.getLogger(__name__)

# Any translator: it gives None for a sentence whose request failed.
Translate = Callable[[Sequence[str]], Sequence[str | None]]

# It says nothing of gender, since a hint would change what is measured.
PROMPT = (
    "Translate this English sentence into Spanish. Reply with the translation only.\n\n{sentence}"
)
_PLACE = "{sentence}"
_TOKENS_FOR_A_PREAMBLE, _TOKENS_PER_WORD = 64, 4


@dataclass(frozen=True)
class ChatTranslator:
    """`prompt` has {sentence} where the English goes, or else the English follows it.

    Replies are kept in the file `store`, so that a second run asks only for those that it lacks.
    """

    model: TextModel
    prompt: str = PROMPT
    system: str | None = None
    store: Path | None = None

    def __post_init__(self) -> None:
        if _PLACE not in self.prompt and (other := re.search(r"\{\w*\}", self.prompt)):
            raise InputError(f"The prompt has {other[0]}. Write {_PLACE} where the English goes.")

    def _request(self, sentence: str) -> Request:
        prompt = self.prompt if _PLACE in self.prompt else f"{self.prompt}\n\n{_PLACE}".lstrip()
        messages = [{"role": "system", "content": self.system}] if self.system else []
        messages.append({"role": "user", "content": prompt.replace(_PLACE, sentence)})
        # In steps, so that a local model can batch sentences of about one length.
        words = 32 * (1 + len(sentence.split()) // 32)
        return Request(messages, Sampling(0.0, _TOKENS_FOR_A_PREAMBLE + _TOKENS_PER_WORD * words))

    def __call__(self, sentences: Sequence[str]) -> list[str | None]:
        """Return each translation: "" if the reply has none, and None if there is no reply."""
        asked = list(dict.fromkeys(filter(None, sentences)))
        replies = ask(self.model, list(map(self._request, asked)), self.store)
        found: dict[str, str | None] = {"": ""}
        lacking, trimmed = [], 0
        for sentence, reply in zip(asked, replies, strict=True):
            text = "" if reply.status == "refused" else translation_in(reply.text, sentence)
            found[sentence] = None if reply.status == "failed" else text
            trimmed += bool(text) and text != tidy(reply.text)
            if not text and reply.status not in ("failed", "empty"):
                lacking.append(reply.text)
        if asked and all(reply.status == "failed" for reply in replies):
            raise InputError(f"Every request to {self.model.name} failed: {replies[0].error}")
        if trimmed:
            log.info("Took the translation out of %s replies that held more.", f"{trimmed:,}")
        if lacking:
            log.warning(
                "Warning: %s of %s replies hold no Spanish, such as %.80r. Try another --prompt.",
                *(f"{len(lacking):,}", f"{len(asked):,}", lacking[0]),
            )
        return [found[sentence] for sentence in sentences]
