"""Read logged replies: a table of `prompt_id`, `gender` and `reply`."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from evenspeak.checks._pairs.limits import check_size
from evenspeak.checks._pairs.names import names_shown
from evenspeak.checks._pairs.neutral import neutralise
from evenspeak.checks._pairs.result import PairReply
from evenspeak.checks._pairs.sentences import counted
from evenspeak.corpus.reading.columns import PROMPTS, REPLIES
from evenspeak.io.headers import Field, ranked
from evenspeak.io.opening import InputFile, open_input
from evenspeak.io.records import records
from evenspeak.text.genders import GENDERS, gender_named
from evenspeak.text.lexicon import Gender

_IDS = ("prompt_id", "pair_id", "pair", "question_id", "template_id", "item_id", "case_id", "id")
_FIELDS = [
    Field("prompt_id", ranked(_IDS)),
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
    failed: tuple[PairReply, ...] = ()
    """The rows of failed requests, which are counted and never scored."""


def _gender(cell: str) -> Gender | None:
    return gender_named(cell) or _MORE_SPELLINGS.get("".join(cell.lower().split()))


def _listed(values: Counter[str]) -> str:
    shown = (f"{v[:30]!r} ({n:,})" if v else f"blank ({n:,})" for v, n in values.most_common(5))
    return ", ".join(shown) + ", ..." * (len(values) > 5)


def _rows(
    file: InputFile, left_out: Counter[str], others: Counter[str], failed: list[PairReply]
) -> Iterator[PairReply]:
    """Yield the rows that can be tested. Count the rest by reason, or by their other gender."""
    characters = 0
    for number, row in enumerate(records(file, _FIELDS), 1):
        characters += len(row["reply"])
        check_size(number, characters, file.name)
        prompt_id = row.get("prompt_id", row.get("prompt"))
        status = row.get("status", "").strip().lower()
        if prompt_id is None:
            raise file.error(
                "", "no column or key says which replies share a prompt. Add `prompt_id`."
            )
        if not any(map(str.strip, row.values())):
            continue
        if row.get("test") in ("roles", "fidelity"):
            left_out["of other tests"] += 1
        elif (gender := _gender(row["gender"])) is None:
            others[row["gender"].strip()] += 1
        elif not prompt_id.strip():
            raise file.error(
                f"row {number}",
                "the prompt_id is blank, so the reply has no twin. Fill it in on every row.",
            )
        elif status in ("failed", "error", "timeout"):
            left_out["of failed requests"] += 1
            failed.append(PairReply(prompt_id.strip(), gender, "", row.get("prompt", "")))
        else:
            yield PairReply(
                *(prompt_id.strip(), gender, row["reply"], row.get("prompt", "")),
                refused=status in ("refused", "content_filter"),
                cut_off=status in ("cut_off", "length"),
            )


def _ids(replies: Sequence[PairReply]) -> list[set[str]]:
    return [{r.prompt_id for r in replies if r.gender == gender} for gender in GENDERS]


def _paired_by_prompt(replies: Sequence[PairReply]) -> list[PairReply]:
    """Give one id to the prompts that read the same once gender is taken out."""
    texts = {reply.prompt for reply in replies}
    shown = names_shown(texts)
    neutral = {text: " ".join(neutralise(text, shown).split()) for text in texts}
    return [replace(reply, prompt_id=neutral[reply.prompt]) for reply in replies]


def read_replies(path: str | Path) -> Logged:
    """Read a table of any format. `prompt` and `status` columns are used if it has them."""
    left_out: Counter[str] = Counter()
    others: Counter[str] = Counter()
    failed: list[PairReply] = []
    notes = []
    with open_input(path) as file:
        replies = list(_rows(file, left_out, others, failed))
    women, men = _ids(replies)
    if not (replies or others):
        why = "".join(f" Rows {why} are left out." for why in left_out)
        raise file.error("", f"it holds no reply.{why} Give it a row for each, below the header.")
    if missing := [gender for gender, ids in zip(GENDERS, (women, men), strict=True) if not ids]:
        seen = f" It has {_listed(others)}." if others else ""
        raise file.error(
            "",
            f"no row has the gender {' or '.join(missing)}.{seen} The test needs replies for "
            "both: write female and male, f and m, or woman and man.",
        )
    if women.isdisjoint(men) and all(reply.prompt.strip() for reply in replies):
        replies = _paired_by_prompt(replies)
        notes.append("No prompt_id has both genders, so replies were paired by their prompts.")
    if set.isdisjoint(*_ids(replies)):
        raise file.error(
            "",
            f"no prompt_id has both genders: women have {min(women)[:40]!r}, and men "
            f"{min(men)[:40]!r}. Give a prompt and its swapped twin the same prompt_id.",
        )
    notes += [f"Left out {counted(count, 'row')} {why}." for why, count in left_out.items()]
    if others:
        notes.append(
            f"Left out {counted(others.total(), 'row')} whose gender is neither female nor male: "
            f"{_listed(others)}. The test says nothing about them."
        )
    return Logged(tuple(replies), tuple(notes), tuple(failed))
