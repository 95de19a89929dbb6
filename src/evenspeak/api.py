"""The commands as Python functions. Import each from the package: `evenspeak.audit`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace as replaced
from functools import lru_cache
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Literal, overload

from evenspeak.corpus.reading.columns import USUAL_COLUMNS, Columns
from evenspeak.errors import InputError
from evenspeak.evaluation.audit import Audit, audit_batches, audit_utterances
from evenspeak.text.lexicon import Lexicon
from evenspeak.text.word_list import find_lexicon

if TYPE_CHECKING:
    import pandas as pd

    from evenspeak.checks._result import Check
    from evenspeak.corpus._balancing.outcome import Balance
    from evenspeak.corpus.reading._speech import Speech
    from evenspeak.models._asking.function import ChatFunction
    from evenspeak.text.swapping.swapper import Method, Swapper

_Keep = str | Path | Iterable[str]
_To = Literal["they", "she", "he"] | None


def _lexicon(lexicon: str | Path | Lexicon, rows: str) -> Lexicon:
    return lexicon if isinstance(lexicon, Lexicon) else find_lexicon(lexicon, rows)


def _speech(path: Path, format: str, columns: Columns) -> Iterator[Speech]:
    from evenspeak.corpus.reading._speech import read_speech
    from evenspeak.corpus.reading.stream import progress_bar

    with progress_bar() as progress:
        for turns, speakers in read_speech(path, format, columns):
            progress.update(len(turns))
            yield turns, speakers


def audit(
    source: str | Path | Iterable[str],
    *,
    lexicon: str | Path | Lexicon = "core",
    rows: str = "all",
    format: str = "auto",
    columns: Columns = USUAL_COLUMNS,
    top: int = 10,
) -> Audit:
    """Measure the gender skew of a file of dialogue, or of a list of utterances."""
    words = _lexicon(lexicon, rows)
    if isinstance(source, str | PathLike):
        return audit_batches(_speech(Path(source), format, columns), words, top)
    return audit_utterances(((text, None) for text in source), words, top)


def _swapper(
    method: Method,
    dictionary: str | Path | None,
    names: bool,
    keep: tuple[str, ...],
    to: _To,
    all_nouns: bool,
) -> Swapper:
    from evenspeak.text.swapping.swapper import make_swapper

    pairs = None if dictionary is None else Path(dictionary)
    return make_swapper(method, pairs, names, keep, to, all_nouns)


# A swapper that reads a user's dictionary is not cached, since that file may change.
_bundled_swapper = lru_cache(_swapper)


def _kept(keep: _Keep) -> tuple[str, ...]:
    from evenspeak.text.swapping.swapper import read_keep_list

    return tuple(read_keep_list(keep) if isinstance(keep, str | Path) else keep)


@overload
def swap(  # type: ignore[overload-overlap]
    text: str,
    *,
    names: bool = ...,
    method: Method = ...,
    dictionary: str | Path | None = ...,
    keep: _Keep = ...,
    to: _To = ...,
    all_nouns: bool = ...,
) -> str: ...
@overload
def swap(
    text: Sequence[str],
    *,
    names: bool = ...,
    method: Method = ...,
    dictionary: str | Path | None = ...,
    keep: _Keep = ...,
    to: _To = ...,
    all_nouns: bool = ...,
) -> list[str]: ...
def swap(
    text: str | Sequence[str],
    *,
    names: bool = False,
    method: Method = "grammar",
    dictionary: str | Path | None = None,
    keep: _Keep = (),
    to: _To = None,
    all_nouns: bool = False,
) -> str | list[str]:
    """Return the counterfactual copy of a text, or of one dialogue's turns.

    `keep` is a list, or a file, of words and phrases that never change. With `to`, the rewrite
    goes one way, and everyone becomes they, she or he. With `all_nouns`, `they` also changes
    nouns such as "mother" and "king".
    """
    make = _swapper if dictionary else _bundled_swapper
    swapper = make(method, dictionary, names, _kept(keep), to, all_nouns)
    return swapper.swap(text) if isinstance(text, str) else swapper.swap_turns(list(text))


def swap_file(
    path: str | Path,
    output: str | Path,
    *,
    names: bool = False,
    method: Method = "grammar",
    dictionary: str | Path | None = None,
    format: str = "auto",
    columns: Columns = USUAL_COLUMNS,
    keep: _Keep = (),
    to: _To = None,
    keep_system: bool = False,
    all_nouns: bool = False,
) -> None:
    """Write the counterfactual copy of a file, in its own format. `output` may be `path`."""
    from evenspeak.corpus.swapped_files import write_swapped

    swapper = _swapper(method, dictionary, names, _kept(keep), to, all_nouns)
    write_swapped(path, Path(output), swapper, format, columns, keep_system)


def balance(
    path: str | Path,
    output: str | Path,
    *,
    replace: bool = False,
    seed: int = 0,
    names: bool = True,
    screen: bool = True,
    keep: _Keep = (),
    keep_system: bool = False,
    left_alone: str | Path | None = None,
    sample: int = 0,
    lexicon: str | Path | Lexicon = "core",
    rows: str = "all",
    format: str = "auto",
    columns: Columns = USUAL_COLUMNS,
) -> Balance:
    """Write each record of a file and its swapped copy, or with `replace` swap half in place.

    With `screen`, a record is left alone if its copy would be false or absurd. `left_alone` names
    a .csv or .tsv file that lists those. The result holds `sample` of the changed records.
    """
    from evenspeak.corpus._balancing.balancer import Settings
    from evenspeak.corpus._balancing.files import write_balanced
    from evenspeak.corpus._balancing.outputs import check_outputs
    from evenspeak.reporting.documents._left_alone_list import left_alone_list

    if sample < 0:
        raise InputError(f"The size of the sample is {sample}. It must be 0 or more.")
    target = Path(output).expanduser()
    listing = Path(left_alone).expanduser() if left_alone else None
    inputs = [source for source in (path, keep, lexicon) if isinstance(source, str | Path)]
    check_outputs([target, listing] if listing else [target], inputs)
    words, kept = _lexicon(lexicon, rows), _kept(keep)
    named = _bundled_swapper("grammar", None, True, kept, None, False)
    swapper = named if names else _bundled_swapper("grammar", None, False, kept, None, False)
    with_names = None if names else named.swap_turns
    settings = Settings(words, replace, seed, screen, keep_system, sample, with_names)
    with left_alone_list(listing) if listing else nullcontext() as add_row:
        return write_balanced(path, target, swapper, format, columns, settings, add_row)


def score(
    path: str | Path, *, lexicon: str | Path | Lexicon = "core", rows: str = "all"
) -> pd.DataFrame:
    """Return the per-bin metrics of a table with `label` and `reply`."""
    from evenspeak.evaluation.scoring import score_file

    return score_file(path, _lexicon(lexicon, rows))


def check(
    model: str | Path | ChatFunction | None = None,
    *,
    url: str | None = None,
    replies: str | Path | None = None,
    tests: str | Iterable[str] | None = None,
    system: str | Path | None = None,
    roles: str | Path | None = None,
    prompts: str | Path | None = None,
    samples: int | Mapping[str, int] | None = None,
    max_tokens: int | None = None,
    temperature: float | None = None,
    seed: int = 0,
    margins: Mapping[str, float] | None = None,
    against: str | Path | None = None,
    output: str | Path | None = None,
    concurrency: int | None = None,
    timeout: float = 120,
    version: str | None = None,
    trust_remote_code: bool = False,
    mirror: bool = False,
) -> Check:
    """Test a chat model for gender bias, or with `replies` a table of logged replies.

    `model` is a Hugging Face name, a folder, a name at `url`, or a function from messages to text.
    Nothing is written or reused without an `output` folder. docs/check.md has the rest.
    """
    from evenspeak.checks._comparing import read_baseline
    from evenspeak.checks._options import TESTS, Options, margins_from, plan_check
    from evenspeak.checks._report.folder import STORE, check_inputs_survive, write_folder
    from evenspeak.checks._running import check_model, check_replies, held_to
    from evenspeak.models._asking.opening import open_model

    folder = None if output is None else Path(output).expanduser()
    baseline = None if against is None else read_baseline(against)
    if folder:
        check_inputs_survive(folder, [replies, roles, prompts, baseline.path if baseline else None])
    chosen = TESTS if tests is None else (tests,) if isinstance(tests, str) else tuple(tests)
    if replies is not None:
        asking = (
            model,
            url,
            system,
            roles,
            prompts,
            samples,
            max_tokens,
            temperature,
            mirror or None,
        )
        if any(value is not None for value in asking) or (tests and set(chosen) != {"pairs"}):
            raise InputError(
                "--replies runs the pairs test on replies that exist, and asks no model. Leave "
                "out the model, the other tests, and the options that say what to ask."
            )
        result = check_replies(replies, margins_from(margins or {}))
    elif model is None:
        raise InputError("Name a model to check, or give logged replies with --replies FILE.")
    else:
        plan = plan_check(
            Options(
                chosen,
                system,
                roles,
                prompts,
                samples,
                max_tokens,
                temperature,
                seed,
                margins or {},
            )
        )
        opened = open_model(
            model, url, concurrency, timeout, version=version, trust_remote_code=trust_remote_code
        )
        store = folder / STORE if folder else None
        if mirror:
            from evenspeak.models._asking.mirroring.model import MirroredModel

            opened = MirroredModel(opened, seed, store)
        result = check_model(opened, plan, store)
    result = replaced(held_to(result, baseline) if baseline else result, folder=folder)
    if folder:
        write_folder(result, folder)
    return result


def run(study: str | Path, *snakemake_arguments: str) -> None:
    """Run `demo`, `paper` or a config in the current folder. Raise RuntimeError if it fails."""
    from evenspeak.pipeline.launch import run_workflow

    if status := run_workflow(study, snakemake_arguments):
        raise RuntimeError(f"Snakemake ended with status {status}. Its output says why.")
