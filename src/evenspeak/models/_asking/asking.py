"""Get a reply to each request: from the store if it is there, or else from the model."""

import logging
from collections import Counter, defaultdict
from collections.abc import Generator, Sequence
from contextlib import ExitStack
from pathlib import Path

from evenspeak.errors import InputError
from evenspeak.models._asking.interface import Reply, Request, TextModel
from evenspeak.models._asking.store import keeping, key_of, read_store
from evenspeak.models.runtime.progress import progress_bar

log = logging.getLogger(__name__)

# A run that has had this many failures, and not one reply, is given up.
_HOPELESS = 24

NOT_SAMPLING = (
    "Every prompt's samples are identical, so the model is not sampling: it may ignore the "
    "temperature, or answer from a cache. More samples add no evidence."
)


def is_not_sampling(requests: Sequence[Request], replies: Sequence[Reply]) -> bool:
    """Say whether some prompts were answered more than once, and each always in the same words."""
    samples: defaultdict[tuple[str, bool], dict[int, str]] = defaultdict(dict)
    for request, reply in zip(requests, replies, strict=True):
        if reply.status in ("ok", "cut_off") and request.sampling.temperature > 0:
            samples[request.prompt_key, reply.to_twin][request.sample] = reply.written or reply.text
    repeated = [set(texts.values()) for texts in samples.values() if len(texts) > 1]
    return bool(repeated) and all(len(texts) == 1 for texts in repeated)


def _collect(
    model: TextModel, missing: dict[str, Request], found: dict[str, Reply], store: Path | None
) -> None:
    # Every prompt's first sample comes first, so that one bad prompt cannot look like a bad model.
    keys = sorted(missing, key=lambda key: missing[key].sample)
    failures = 0
    with ExitStack() as stack:
        keep = stack.enter_context(keeping(store))
        replies = model.answer([missing[key] for key in keys])
        if isinstance(replies, Generator):
            stack.callback(replies.close)
        bar = stack.enter_context(progress_bar("Asking", len(keys), " replies"))
        for index, reply in replies:
            keep(keys[index], reply)
            found[keys[index]] = reply
            bar.update()
            if reply.status == "failed":
                failures += 1
                bar.set_postfix(failed=failures, refresh=False)
                if failures == len(found) == _HOPELESS:
                    raise InputError(
                        f"The first {failures} requests to {model.name} all failed. The last: "
                        f"{reply.error}. Mend that, and run again."
                    )


def _report(requests: Sequence[Request], replies: Sequence[Reply]) -> None:
    for status, words in (("failed", "failed"), ("empty", "got an empty reply")):
        if causes := Counter(reply.error for reply in replies if reply.status == status):
            log.warning(
                "Warning: %s of %s requests %s. The most common cause: %s",
                *(f"{causes.total():,}", f"{len(replies):,}", words, causes.most_common(1)[0][0]),
            )
    if is_not_sampling(requests, replies):
        log.warning("Warning: %s", NOT_SAMPLING)


def ask(model: TextModel, requests: Sequence[Request], store: Path | None = None) -> list[Reply]:
    """Return a reply for each request, in order. `store` is the file where replies are kept.

    Runs of any models may share a store. Requests that are the same in every way share a reply.
    """
    identity = model.identity
    keys = [key_of(identity, request) for request in requests]
    wanted = dict(zip(keys, requests, strict=True))
    found = read_store(store, wanted)
    missing = {key: request for key, request in wanted.items() if key not in found}
    kept = f" {len(found):,} replies are kept from an earlier run." if found else ""
    log.info("Making %s requests to %s.%s", f"{len(missing):,}", model.name, kept)
    if missing:
        _collect(model, missing, found, store)
    replies = [found[key] for key in keys]
    _report(requests, replies)
    return replies
