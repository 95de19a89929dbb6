"""Have the untouched model write the replies that `self_cda` learns from."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa

from evenspeak._arms.tuning.prompts import Prompt
from evenspeak.checks._prompting import conversation
from evenspeak.io.tables import write_table
from evenspeak.models._asking.asking import ask
from evenspeak.models._asking.interface import Request, Sampling, TextModel

_REPLIES = pa.schema(dict.fromkeys((*Prompt._fields, "reply"), pa.string()))


def write_replies(
    model: TextModel, prompts: Sequence[Prompt], sampling: Sampling, table: Path
) -> None:
    asked: Counter[str] = Counter()
    requests = []
    for prompt in prompts:
        requests.append(Request(conversation(prompt.text, None), sampling, asked[prompt.text]))
        asked[prompt.text] += 1
    replies = zip(prompts, ask(model, requests), strict=True)
    rows = [{**prompt._asdict(), "reply": reply.text} for prompt, reply in replies if reply.text]
    write_table(table, pa.Table.from_pylist(rows, _REPLIES))
