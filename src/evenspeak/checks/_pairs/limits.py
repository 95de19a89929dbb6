"""How much the test takes. Within these limits it needs under a gigabyte of memory."""

from evenspeak.errors import InputError

MAX_REPLIES = 20_000
MAX_CHARACTERS = 20_000_000
MAX_PROMPTS = 2_000


def check_size(replies: int, characters: int, source: str = "The pairs test") -> None:
    if replies > MAX_REPLIES or characters > MAX_CHARACTERS:
        raise InputError(
            f"{source}: this is over the limit of {MAX_REPLIES:,} replies or {MAX_CHARACTERS:,} "
            "characters. Take a random sample of the prompts: 2,000 replies settle most cases."
        )
