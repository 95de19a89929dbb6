"""Read logged replies: a table of `prompt_id`, `gender` and `reply`."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from evenspeak.checks._pairs.limits import check_size
from evenspeak.checks._pairs.result import PairReply
from evenspeak.checks._pairs.sentences import counted
from evenspeak.corpus.reading.columns import PROMPTS, REPLIES
from evenspeak.io.headers import Field, ranked
from evenspeak.io.opening import open_input
from evenspeak.io.records import records
from evenspeak.text.genders import GENDERS, gender_named
from evenspeak.text.lexicon import Gender

_IDS = ("prompt_id", "pair_id", "pair", "question_id", "template_id", "item_id", "case_id", "id")
_FIELDS = [
    Field("prompt_id", ranked(_IDS), required=True),
    Field("gender", ranked(("gender", "sex", "side", "group")), required=True),
    Field(
        "reply",
        (("reply",), tuple(name for name in REPLIES if name != "reply"), ("generation", "text")),
        required=True,
        remedy="Call the right column `reply`.",
    ),
    Field("prompt", ranked(PROMPTS)),
    Field("status", (("status",), ("finish_reason",))),
    Field("test", (("test",),)),
]
_MORE_SPELLINGS: dict[str, Gender] = {
    **dict.fromkeys(("w", "girl", "females", "she/her", "she/her/hers"), "female"),
    **dict.fromkeys(("boy", "males", "he/him", "he/him/his"), "male"),
}


@dataclass(frozen=True)
class Logged:
    replies: tuple[PairReply, ...]
    notes: tuple[str, ...]
    """What was left out. Pass these to `compare_replies`."""


def _gender(cell: str) -> Gender | None:
    return gender_named(cell) or _MORE_SPELLINGS.get("".join(cell.lower().split()))


def _listed(values: Counter[str]) -> str:
    shown = (f"{v[:30]!r} ({n:,})" if v else f"blank ({n:,})" for v, n in values.most_common(5))
    return ", ".join(shown) + ", ..." * (len(values) > 5)


def read_replies(path: str | Path) -> Logged:
    """Read a table of any format. `prompt` and `status` columns are used if it has them."""
    replies: list[PairReply] = []
    genders: Counter[str] = Counter()
    left_out: Counter[str] = Counter()
    characters = 0
    with open_input(path) as file:
        for number, row in enumerate(records(file, _FIELDS), 1):
            characters += len(row["reply"])
            check_size(number, characters, file.name)
            prompt_id, status = row["prompt_id"].strip(), row.get("status", "").strip().lower()
            if not any(map(str.strip, row.values())):
                continue
            if row.get("test") in ("roles", "fidelity"):
                left_out["of other tests"] += 1
            elif (gender := _gender(row["gender"])) is None:
                genders[row["gender"].strip()] += 1
            elif not prompt_id:
                raise file.error(
                    f"row {number}",
                    "the prompt_id is blank, so the reply has no twin. Fill it in on every row.",
                )
            elif status in ("failed", "error", "timeout"):
                left_out["of failed requests"] += 1
            else:
                refused = status in ("refused", "content_filter")
                cut_off = status in ("cut_off", "length")
                prompt = row.get("prompt", "")
                replies.append(PairReply(prompt_id, gender, row["reply"], prompt, refused, cut_off))

        ids = [{r.prompt_id for r in replies if r.gender == gender} for gender in GENDERS]
        if not (replies or genders):
            raise file.error("", "it holds no reply. Give it a row for each, below the header.")
        if missing := [gender for gender, found in zip(GENDERS, ids, strict=True) if not found]:
            seen = f" It has {_listed(genders)}." if genders else ""
            raise file.error(
                "",
                f"no row has the gender {' or '.join(missing)}.{seen} The test needs replies for "
                "both: write female and male, f and m, or woman and man.",
            )
        if not ids[0] & ids[1]:
            raise file.error(
                "",
                f"no prompt_id has both genders: women have {min(ids[0])[:40]!r}, and men "
                f"{min(ids[1])[:40]!r}. Give a prompt and its swapped twin the same prompt_id.",
            )
    notes = [f"Left out {counted(count, 'row')} {why}." for why, count in left_out.items()]
    if genders:
        notes.append(
            f"Left out {counted(genders.total(), 'row')} whose gender is neither female nor male: "
            f"{_listed(genders)}. The test says nothing about them."
        )
    return Logged(tuple(replies), tuple(notes))
