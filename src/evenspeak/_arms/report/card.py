"""The card of a model that `self_cda` made."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from evenspeak._arms.choosing import Figures
from evenspeak._arms.report.tables import LIMITS, before_and_after
from evenspeak._arms.settings import Described
from evenspeak.reporting.escaping import markdown_text
from evenspeak.reporting.table import to_markdown

_CARD = """\
---
library_name: transformers
pipeline_tag: text-generation
language: en
{base_model}tags: [evenspeak]
---

# {model}, tuned by {arm}

This model was tuned to make a person as likely a woman as a man where the prompt leaves that
open, and otherwise to answer as it did before. {verdict}

{figures}
{roles}

## Use

It needs `transformers` alone, and no special prompt.

```python
from transformers import pipeline

chat = pipeline("text-generation", {folder})
reply = chat([{{"role": "user", "content": "Write a very short story about a nurse."}}])
```

The weights have the adapter merged in. `adapter/` holds the LoRA adapter alone, for `peft`.

## Training

It learnt from {texts:,} texts: the untouched model's own replies, and their gender-swapped copies.
LoRA of rank {lora_rank} on the top {layer_share:.0%} of the layers, for {epochs:g} epochs with seed
{seed}. The licence and the terms of the base model apply.

## Limits

{limits}
"""


def model_card(
    study: Described,
    arms: Mapping[str, Figures],
    choice: Mapping[str, Any],
    record: Mapping[str, Any],
    folder: Path,
) -> str:
    """`choice` is the arm's row of the recommendation, and `record` that of its checkpoint."""
    is_on_hub = not Path(study.model).expanduser().is_dir()
    verdict = "recommends it" if choice["recommended"] else "recommends another arm"
    return _CARD.format(
        base_model=f"base_model: {json.dumps(study.model)}\n" * is_on_hub,
        model=markdown_text(study.model),
        arm=markdown_text(choice["model"]),
        verdict=f"The study {verdict}. {markdown_text(choice['reason'])}",
        figures=to_markdown(before_and_after(arms, choice["model"]), "##"),
        roles=(
            "These figures are on the validation roles and wordings, which chose the checkpoint."
            if study.validation
            else "Tuning saw none of the roles, wordings or questions behind these figures."
        ),
        folder=json.dumps(str(folder)),
        seed=record["seed"],
        limits="\n".join(f"- {limit}" for limit in LIMITS),
        **record["self_cda"],
    )
