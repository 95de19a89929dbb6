"""Read a config file, and refuse a repeated key, which YAML and JSON drop in silence."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml

from evenspeak.errors import InputError
from evenspeak.pipeline.schema import refuse

_MERGE = "tag:yaml.org,2002:merge"


def _fault(key: tuple[str, ...], lost: str, where: str = "") -> str:
    return f"the key '{'.'.join(key)}' is repeated{where}, so {lost} would be lost. Merge the two."


def _yaml_repeats(node: yaml.Node | None, place: tuple[str, ...], seen: set[int]) -> Iterator[str]:
    # An alias is the same node as its anchor, and may even hold itself.
    if id(node) in seen:
        return
    seen.add(id(node))
    if isinstance(node, yaml.SequenceNode):
        for number, item in enumerate(node.value):
            yield from _yaml_repeats(item, (*place, str(number)), seen)
    elif isinstance(node, yaml.MappingNode):
        lines: dict[str, int] = {}
        for key, value in node.value:
            name, line = str(key.value), key.start_mark.line + 1
            if name in lines and key.tag != _MERGE:
                yield _fault((*place, name), f"the one on line {lines[name]}", f" on line {line}")
            lines[name] = line
            yield from _yaml_repeats(value, (*place, name), seen)


def _json_repeats(value: Any, place: tuple[str, ...]) -> Iterator[str]:
    """Walk JSON whose objects were read as tuples of pairs."""
    if isinstance(value, tuple | list):
        pairs = value if isinstance(value, tuple) else tuple(enumerate(value))
        for name, times in Counter(name for name, _ in pairs).items():
            if times > 1:
                yield _fault((*place, str(name)), "the earlier one")
        for name, item in pairs:
            yield from _json_repeats(item, (*place, str(name)))


def refuse_repeated_keys(files: Iterable[str | Path]) -> None:
    """Raise one error that names each key that a file repeats, at any depth."""
    faults = []
    # A file in a pipe, as from `<(...)`, has been read by Snakemake and is gone.
    for file in filter(Path.is_file, dict.fromkeys(map(Path, files))):
        text = file.read_text(encoding="utf-8")
        # JSON comes first, as in Snakemake. YAML cannot read all of it.
        try:
            found = _json_repeats(json.loads(text, object_pairs_hook=tuple), ())
        except ValueError:
            found = _yaml_repeats(yaml.compose(text, yaml.SafeLoader), (), set())
        faults += [f"{file}: {fault}" for fault in found]
    refuse(faults)


def _parsed(text: str) -> Any:
    with suppress(ValueError):
        return json.loads(text)
    return yaml.safe_load(text)


def read_config(path: Path) -> dict[str, Any]:
    """Return the settings in a YAML or JSON file, with no defaults filled in."""
    try:
        refuse_repeated_keys([path])
        config = _parsed(path.read_text(encoding="utf-8"))
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save the config as UTF-8.") from None
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", None) or str(error).partition("\n")[0]
        raise InputError(
            f"{path}{f', line {mark.line + 1}' if mark else ''}: this is not valid YAML "
            f"({problem}). Check the indentation and the quotes."
        ) from None
    if not isinstance(config, dict):
        raise InputError(
            f"{path} holds no settings. `evenspeak init` writes a config to start from."
        )
    return config
