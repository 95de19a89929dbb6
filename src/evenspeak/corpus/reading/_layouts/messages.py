"""Find the text and the speaker of a message, in a list of turns or in a row."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import product
from operator import itemgetter
from typing import Any, NamedTuple

from evenspeak.corpus.reading._layouts.findings import Message
from evenspeak.corpus.reading._layouts.messengers import MessageLayout, message_layout
from evenspeak.corpus.reading._layouts.unread import UnreadProse
from evenspeak.corpus.reading.columns import (
    EXCHANGES,
    LABELS,
    NOT_SPEECH,
    PROMPTS,
    REASONING_KEYS,
    REPLIES,
    ROLE,
    SYSTEM_KEYS,
    SYSTEM_ROLES,
    TEXT_RANKS,
    Columns,
    dialogue_fields,
)
from evenspeak.corpus.reading.doubts import is_one_of
from evenspeak.corpus.reading.parts import Slot, text_slots
from evenspeak.io._cells import cell_text
from evenspeak.io.headers import match_columns, plain_name, ranked
from evenspeak.io.opening import InputFile

NOT_SPEECH_NOTE = "did not count system and tool messages"
NO_TEXT_NOTE = "left out rows or messages with no text"
REASONING_NOTE = "did not count reasoning"
_PARTS_NOTE = "left out parts of messages that are not speech, such as images and thinking"
# OpenAI's mark for a reply that is not to be learnt.
_WEIGHT_NOTE = "read replies of weight 0 like any other, so a study would learn them"
_TURN_LISTS = (
    *("messages", "conversations", "conversation", "turns", "dialogue", "dialog", "utterances"),
    *("chat", "log", "contents", "chatmessages"),
)


@lru_cache(maxsize=1024)
def turn_list_keys(keys: tuple[str, ...]) -> list[str]:
    """Return those of `keys` that may hold a dialogue's turns, the likeliest first."""
    return [key for name in _TURN_LISTS for key in keys if plain_name(key) == name]


def turn_list(value: Any) -> list[Any] | None:
    """Return the turns of a dialogue's record, or None for anything else."""
    for key in turn_list_keys(tuple(value)) if isinstance(value, dict) else ():
        if isinstance(turns := value[key], list):
            first = turns[0] if turns else None
            # Only chitchat's `messages` has a list for each turn. Elsewhere those are dialogues.
            nested = isinstance(first, list) and plain_name(key) != "messages"
            return None if nested or turn_list(first) is not None else turns
    return None


@lru_cache(maxsize=1024)
def _exchange_keys(names: tuple[str, ...]) -> tuple[str, ...]:
    texts = [name for rank in TEXT_RANKS if rank != PROMPTS for name in rank]
    if any(is_one_of(name, texts) for name in names):
        return ()
    plain = {plain_name(name): name for name in names}
    pairs = (map(plain_name, pair) for pair in (*product(PROMPTS, REPLIES), *EXCHANGES))
    return next(((plain[a], plain[b]) for a, b in pairs if a in plain and b in plain), ())


def exchange_keys(turn: Any) -> tuple[str, ...]:
    """Return the keys of an object that holds two turns, such as `human` and `assistant`."""
    return _exchange_keys(tuple(turn)) if isinstance(turn, dict) else ()


def name_of(value: Any) -> str:
    if isinstance(value, dict):
        value = value.get("role") or value.get("name") or value.get("id")
    return cell_text(value).strip()


def _is_plain_speaker(name: str) -> bool:
    return bool(name) and str.strip(name) == name and name.lower() not in NOT_SPEECH


class Plan(NamedTuple):
    """How to read every message that has one set of keys.

    `keys` maps `text`, `speaker` and the like to a key. `twins` may hold the text again, and
    `spare` is watched for prose. `reasoning` is swapped with the text, but not counted.
    """

    keys: Mapping[str, str]
    layout: MessageLayout | None
    twins: Sequence[str]
    spare: Sequence[tuple[str, bool]]
    has_labels: bool
    reasoning: Sequence[str]


class MessageReader:
    """Reads the messages of one file. With `labels`, a message's ParlAI labels are text too."""

    def __init__(self, file: InputFile, columns: Columns, labels: bool = False) -> None:
        self.file, self._columns, self._labels = file, columns, labels
        self.unread = UnreadProse(file, columns)
        self.place = ""
        self._text, _, speaker, _ = dialogue_fields(columns)
        # ShareGPT has `text` beside `value` in some messages.
        usual = (name for rank in TEXT_RANKS if rank != PROMPTS for name in rank)
        ranks = self._text.ranks if columns.text else ranked(("content", "value", *usual))
        # A message that calls a tool may have no content, and a system message no speaker.
        self._fields = [
            replace(self._text, ranks=ranks, required=False),
            replace(speaker, required=False),
        ]
        self.plan = lru_cache(maxsize=1024)(self._plan)

    def note(self, what: str) -> None:
        self.file.note(what, self.place)

    def skipped(self) -> None:
        self.note(_PARTS_NOTE)

    def _plan(self, names: tuple[str, ...]) -> Plan:
        found = match_columns(names, self._fields, self.file, self.place)
        found |= match_columns(names, [ROLE], self.file, self.place)
        return self.plan_for(names, {field: names[at] for field, at in found.items()})

    def plan_for(self, names: Sequence[str], keys: Mapping[str, str]) -> Plan:
        layout = None if self._columns.text else message_layout(names)
        reasoning = [n for n in names if n in REASONING_KEYS and not self._columns.text]
        read = {*keys.values(), *LABELS, *reasoning, *(layout.reads if layout else ())}
        spare = [name for name in names if name not in read]
        twins = [name for name in spare if is_one_of(name, (*TEXT_RANKS[0], "value"))]
        watched, has_labels = self.unread.watch(spare), not set(names).isdisjoint(LABELS)
        twins = [] if self._columns.text else twins
        return Plan(keys, layout, twins, watched, has_labels, reasoning)

    def slots(self, holder: Any, key: Any) -> list[Slot]:
        if isinstance(value := holder[key], str):
            return [(holder, key)] if value.strip() else []
        return list(text_slots(holder, key, self.skipped))

    def reply(self, record: dict[str, Any], key: str) -> Message:
        """Return the reply that a record holds under a key of its own, such as `response`."""
        if isinstance(record[key], dict | list):
            raise self.file.error(
                self.place,
                f"{key!r} is not one text, so it is ambiguous what the reply is. Save "
                "the reply there as text, or rename the key to leave it out.",
            )
        if not (slots := self.slots(record, key)):
            self.note(NO_TEXT_NOTE)
        return Message(slots)

    def reasoning(self, holder: dict[str, Any], key: str) -> list[Slot]:
        if slots := self.slots(holder, key):
            self.note(REASONING_NOTE)
        return slots

    def _check_labels(self, message: dict[str, Any]) -> None:
        for key in LABELS:
            labels = message.get(key)
            if not isinstance(labels[0] if labels and isinstance(labels, list) else labels, str):
                continue
            if not self._columns.text:
                raise self.file.error(
                    self.place,
                    f"it is ambiguous whether {key!r} holds a reply or a class. Save a reply as "
                    "text under `response`, or read the text alone with --text-column "
                    "(`columns.text` in a config).",
                )
            self.note(f"{key!r} is neither read nor swapped")

    def message(self, message: dict[str, Any], plan: Plan) -> Message:
        keys = plan.keys
        speaker = name_of(message[keys["speaker"]]) if "speaker" in keys else ""
        if "role" in keys and (role := name_of(message[keys["role"]]).lower()) in NOT_SPEECH:
            self.note(NOT_SPEECH_NOTE)
            is_prompt = role in SYSTEM_ROLES and "text" in keys
            return Message(self.slots(message, keys["text"]) if is_prompt else (), speaker, True)
        twins = [
            key for key in plan.twins if "text" in keys and message[key] == message[keys["text"]]
        ]
        if plan.layout:
            said = plan.layout.find(message, self.skipped)
            if self._columns.speaker:
                said = said._replace(speaker=speaker)
        else:
            slots = self.slots(message, keys["text"]) if "text" in keys else []
            if self._labels:
                for key in message.keys() & LABELS:
                    slots += self.slots(message, key)
            elif plan.has_labels:
                self._check_labels(message)
            echoes = [slot for key in twins for slot in self.slots(message, key)]
            said = Message(slots, speaker, False, echoes)
        for key in plan.reasoning:
            said = said._replace(echoes=[*said.echoes, *self.reasoning(message, key)])
        for key, suspect in plan.spare:
            if key not in twins:
                self.unread.check(key, suspect, message[key], self.place)
        if not said.slots:
            self.note(NO_TEXT_NOTE)
        elif speaker == "assistant" and message.get("weight") == 0:
            self.note(_WEIGHT_NOTE)
        return said

    def turn(self, turns: Any, index: Any) -> Message:
        """Return the message at `turns[index]`: a text, an object, or a list of objects."""
        turn = turns[index]
        if isinstance(turn, dict):
            plan = self.plan(tuple(turn))
            if "text" in plan.keys and turn[plan.keys["text"]] is None:
                # Parquet gives each message every key that any has.
                plan = self.plan(tuple(key for key in turn if turn[key] is not None))
            elif "role" not in plan.keys and name_of(turn.get("type")) in NOT_SPEECH:
                plan = plan._replace(keys={**plan.keys, "role": "type"})
            elif not ("text" in plan.keys or "role" in plan.keys or plan.layout or self._labels):
                # This raises the error that lists the keys.
                match_columns(tuple(turn), [self._text], self.file, self.place)
            return self.message(turn, plan)
        if isinstance(turn, list):
            if not all(isinstance(message, dict) for message in turn):
                raise self.file.error(
                    self.place,
                    f"turn {index + 1} is a bare list, so it is ambiguous which item is the "
                    "speech. Make it an object with `speaker` and `text`.",
                )
            parts = [part for part in self.turns(turn) if not part.is_system]
            slots = [slot for part in parts for slot in part.slots]
            return Message(slots, parts[0].speaker if parts else "")
        if not (slots := self.slots(turns, index)):
            self.note(NO_TEXT_NOTE)
        return Message(slots)

    def _exchange(self, pair: dict[str, Any], keys: Sequence[str]) -> list[Message]:
        messages = [self.reply(pair, key) for key in keys]
        for key, suspect in self.unread.watch(name for name in pair if name not in keys):
            if not is_one_of(key, SYSTEM_KEYS):
                self.unread.check(key, suspect, pair[key], self.place)
            elif slots := self.slots(pair, key):
                self.note(NOT_SPEECH_NOTE)
                messages.insert(0, Message(slots, is_system=True))
        return messages

    def turns(self, turns: list[Any]) -> list[Message]:
        messages = []
        for index, turn in enumerate(turns):
            keys = () if self._columns.text else exchange_keys(turn)
            messages += self._exchange(turn, keys) if keys else [self.turn(turns, index)]
        return messages

    def plain(self, turns: list[Any]) -> tuple[str, list[str], list[str | None]] | None:
        """Read a list of messages at once, if each has a text, a speaker and nothing to note.

        Return the key of the text, the texts and the speakers. This is the commonest kind of
        dialogue, and gives what `turns` gives several times faster.
        """
        if not turns or type(turns[0]) is not dict:
            return None
        keys, layout, _, spare, has_labels, _ = self.plan(tuple(turns[0]))
        if layout or spare or has_labels or len(turns[0]) != 2:
            return None
        try:
            texts = list(map(itemgetter(keys["text"]), turns))
            speakers = list(map(itemgetter(keys["speaker"]), turns))
            is_plain = (
                sum(map(len, turns)) == 2 * len(turns)
                and all(map(str.strip, texts))
                and "_comma_" not in "".join(texts)
                and all(map(_is_plain_speaker, set(speakers)))
            )
        except (KeyError, TypeError):
            return None
        return (keys["text"], texts, speakers) if is_plain else None
