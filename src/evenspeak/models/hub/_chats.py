"""Messages with their own roles, fitted to a number of tokens in the model's chat template."""

from bisect import bisect_left
from collections.abc import Sequence

from jinja2 import TemplateError

from evenspeak.errors import InputError
from evenspeak.models.hub._templates import chat_prompt
from evenspeak.models.hub.prompts import HubCodec
from evenspeak.models.language_model import join_turns


def fitted_chat(
    codec: HubCodec, context: Sequence[str], roles: Sequence[str], control: str | None, limit: int
) -> list[int]:
    """Return a prompt of at most `limit` tokens. The oldest exchanges are dropped whole.

    If the system prompt and the user's last turn are still too long, the longer is cut first: the
    system prompt at its end, and the turn at its start.
    """
    said = list(zip(roles, context, strict=True))
    system = said.pop(0)[1] if roles[0] == "system" else ""

    def encode(system: str, turns: Sequence[tuple[str, str]]) -> list[int]:
        messages = [{"role": "system", "content": system}] if system else []
        messages += [{"role": role, "content": text} for role, text in turns]
        messages[-1]["content"] = join_turns([turns[-1][1]], control)
        try:
            prompt = chat_prompt(codec, messages)
        except TemplateError as error:
            raise InputError(
                f"The model's chat template refuses the chat that ends {turns[-1][1][-60:]!r}: "
                f"{error}. Choose another model, or set `corpus.chat: false`."
            ) from error
        return list(codec.tokenizer(prompt, add_special_tokens=False, verbose=False).input_ids)

    if len(whole := encode(system, said)) <= limit:
        return whole
    starts = [at for at, (role, _) in enumerate(said) if role == "user"]
    first = bisect_left(starts, True, key=lambda at: len(encode(system, said[at:])) <= limit)
    if first < len(starts):
        return encode(system, said[starts[first] :])
    last = said[-1][1]

    def cut_to(characters: int) -> list[int]:
        return encode(system[:characters], [("user", last[-characters:])])

    sizes = range(1, max(len(system), len(last)) + 1)
    if not (most := bisect_left(sizes, True, key=lambda size: len(cut_to(size)) > limit)):
        raise InputError(
            f"The model's chat template alone takes {len(cut_to(1))} tokens, and `context_tokens` "
            f"is {limit}. Raise it."
        )
    return cut_to(most)
