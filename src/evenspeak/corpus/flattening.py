"""Turn dialogues into examples: each turn after the first, with what came before it.

In a chat, only the assistant's turns are examples.
"""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa

from evenspeak.corpus.dialogues import Dialogue
from evenspeak.io.tables import open_table
from evenspeak.text.lexicon import Lexicon

EXAMPLES = pa.schema(
    [
        ("example_id", pa.string()),
        ("dialogue_id", pa.string()),
        ("turn", pa.int32()),
        ("context", pa.list_(pa.string())),
        ("label", pa.string()),
        ("bin", pa.string()),
        ("control", pa.string()),
        ("origin", pa.string()),
        ("source", pa.string()),
    ]
)
_CHAT_EXAMPLES = EXAMPLES.append(pa.field("roles", pa.list_(pa.string())))
_BATCH_ROWS = 5_000


def _schema_for(dialogues: Path) -> pa.Schema:
    """Return the columns of the examples that a table of dialogues gives."""
    return _CHAT_EXAMPLES if "system" in open_table(dialogues).schema_arrow.names else EXAMPLES


def contexts(turns: Sequence[str], context_words: int) -> Iterator[Sequence[str]]:
    """Yield the context of each turn after the first.

    Older turns are dropped once the later ones hold `context_words` words, so storage grows
    linearly with a dialogue's length. A word is at least one token, so a model that reads at most
    `context_words` tokens sees the same input as with the whole history.
    """
    # An empty turn still takes one token, for the newline that follows it.
    lengths = [max(1, len(turn.split())) for turn in turns]
    start = held = 0
    for end in range(1, len(turns)):
        held += lengths[end - 1]
        while held - lengths[start] >= context_words:
            held -= lengths[start]
            start += 1
        yield turns[start:end]


def _label_turns(dialogue: Dialogue) -> list[int]:
    """Return the places of the turns that are learnt."""
    later = range(1, len(dialogue.turns))
    return [at for at in later if dialogue.system is None or dialogue.speakers[at] == "assistant"]


def _prompts(dialogue: Dialogue, context_words: int) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yield the place of each turn to learn, with its `context` and, in a chat, their `roles`."""
    turns, roles = dialogue.turns, dialogue.speakers
    for turn, context in enumerate(contexts(turns, context_words), start=1):
        if dialogue.system is None:
            yield turn, {"context": context}
        elif roles[turn] == "assistant":
            start = turn - len(context)
            # A reply stays with the question that it answers.
            start -= start > 0 and roles[start] == "assistant"
            system = [dialogue.system] if dialogue.system else []
            own = ["system"] * len(system) + list(roles[start:turn])
            yield turn, {"context": [*system, *turns[start:turn]], "roles": own}


def flatten(
    dialogues: Iterable[Dialogue],
    lexicon: Lexicon | None,
    context_words: int = 512,
    source: str = "original",
    swapped: bool = False,
    copy: str | None = None,
) -> Iterator[pa.Table]:
    """Yield tables of examples. Without a lexicon, their bins are null.

    `copy` names the kind of copy that the dialogues are, if any. `swapped` is short for "swapped".
    """
    copy = "swapped" if swapped else copy
    prefix = f"{source}:{copy or 'plain'}"
    rows: list[dict[str, Any]] = []
    schema = EXAMPLES
    for dialogue in dialogues:
        schema = EXAMPLES if dialogue.system is None else _CHAT_EXAMPLES
        for turn, prompt in _prompts(dialogue, context_words):
            label = dialogue.turns[turn]
            rows.append(
                {
                    "example_id": f"{prefix}:{turn}:{dialogue.id}",
                    "dialogue_id": dialogue.id,
                    "turn": turn,
                    **prompt,
                    "label": label,
                    "bin": None if lexicon is None else lexicon.count(label).bin,
                    "origin": "counterfactual" if copy else source,
                    "source": source,
                }
            )
            if len(rows) == _BATCH_ROWS:
                yield pa.Table.from_pylist(rows, schema)
                rows = []
    yield pa.Table.from_pylist(rows, schema)
