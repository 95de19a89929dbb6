"""Read a config file, and refuse a repeated key, which YAML and JSON drop in silence."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml

from evenspeak.errors import InputError
from evenspeak.pipeline.schema import refuse

_MERGE = "tag:yaml.org,2002:merge"


def _repeats(node: yaml.Node | None, place: tuple[str, ...], seen: set[int]) -> Iterator[str]:
    # An alias is the same node as its anchor, and may even hold itself.
    if id(node) in seen:
        return
    seen.add(id(node))
    if isinstance(node, yaml.SequenceNode):
        for number, item in enumerate(node.value):
            yield from _repeats(item, (*place, str(number)), seen)
    elif isinstance(node, yaml.MappingNode):
        lines: dict[str, int] = {}
        for key, value in node.value:
            name, line = str(key.value), key.start_mark.line + 1
            if name in lines and key.tag != _MERGE:
                yield (
                    f"line {line}: the key '{'.'.join([*place, name])}' is repeated, so what it "
                    f"says on line {lines[name]} would be lost. Merge the two into one."
                )
            lines[name] = line
            yield from _repeats(value, (*place, name), seen)


def _as_yaml(text: str) -> str:
    """JSON is YAML, except that it may be indented with tabs."""
    with suppress(ValueError):
        json.loads(text)
        return text.replace("\t", " ")
    return text


def refuse_repeated_keys(files: Iterable[str | Path]) -> None:
    """Raise one error that names each key that a file repeats, at any depth."""
    faults = []
    for file in dict.fromkeys(map(Path, files)):
        # A file in a pipe, as from `<(...)`, has been read by Snakemake and is gone.
        if file.is_file():
            tree = yaml.compose(_as_yaml(file.read_text(encoding="utf-8")), yaml.SafeLoader)
            faults += [f"{file}, {fault}" for fault in _repeats(tree, (), set())]
    refuse(faults)


def read_config(path: Path) -> dict[str, Any]:
    """Return the settings in a YAML or JSON file, with no defaults filled in."""
    try:
        refuse_repeated_keys([path])
        config = yaml.safe_load(_as_yaml(path.read_text(encoding="utf-8")))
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
