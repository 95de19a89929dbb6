"""Fill a config's defaults from the schema, and explain what is wrong with it."""

import copy
import difflib
import math
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import Any, cast

import yaml
from jsonschema import Draft202012Validator, ValidationError, validators

from evenspeak.bundle import bundled
from evenspeak.corpus._remedies import REMEDIES
from evenspeak.errors import InputError

_ROOT = "config.schema.yaml"

# JSON Schema counts 2.0 as an integer and NaN as a number. Neither makes a usable setting.
_TYPES = Draft202012Validator.TYPE_CHECKER.redefine_many(
    {
        "integer": lambda _, value: type(value) is int,
        "number": lambda _, value: type(value) in (int, float) and math.isfinite(value),
    }
)
_Validator = validators.extend(Draft202012Validator, type_checker=_TYPES)  # type: ignore[no-untyped-call]


@cache
def _document(name: str) -> Any:
    text = bundled(f"workflow/schemas/{name}").read_text(encoding="utf-8")
    # libyaml is ten times as fast, and every start of Snakemake reads these files.
    return yaml.load(text, yaml.CSafeLoader if yaml.__with_libyaml__ else yaml.SafeLoader)


def _resolve(reference: str, document: str) -> Any:
    name, _, pointer = reference.partition("#")
    node = _document(name or document)
    for key in filter(None, pointer.split("/")):
        node = node[key]
    return _inline(node, name or document)


def _inline(node: Any, document: str) -> Any:
    """Replace each `$ref` by its target. `x-overrides` adds its target's keys, with no defaults."""
    if not isinstance(node, dict):
        return node
    own = {key: _inline(value, document) for key, value in node.items() if key != "$defs"}
    if "x-overrides" in own:
        for key, rule in _resolve(own.pop("x-overrides"), document)["properties"].items():
            own["properties"][key] = {k: v for k, v in rule.items() if k != "default"}
    return {**_resolve(own.pop("$ref"), document), **own} if "$ref" in own else own


@cache
def config_schema() -> dict[str, Any]:
    """Return the whole schema, with no references left in it."""
    schema: dict[str, Any] = _resolve("", _ROOT)
    model = schema["properties"]["models"]["additionalProperties"]
    model["properties"] |= dict.fromkeys(REMEDIES, model.pop("x-each-remedy"))
    return schema


def _typed(value: Any, kinds: list[str]) -> Any:
    """Convert a setting that arrives as text, as `1e-3` does from YAML and any from `--config`."""
    if value is None and kinds == ["object"]:
        return {}
    if not isinstance(value, str) or "string" in kinds:
        return value
    words = {"true": True, "false": False, "null": None}
    if value.lower() in words:
        return words[value.lower()]
    for number in (int, float):
        try:
            return number(value)
        except ValueError:
            continue
    return value


def with_defaults(value: Any, schema: Mapping[str, Any]) -> Any:
    """Return `value` with defaults filled in, and its known keys in the schema's order.

    A fixed order keeps a rule's parameters the same when the user only moves lines about.
    """
    kinds = schema.get("type", ["string"])
    value = _typed(value, kinds if isinstance(kinds, list) else [kinds])
    if isinstance(value, list) and "items" in schema:
        return [with_defaults(item, schema["items"]) for item in value]
    if not isinstance(value, Mapping):
        return value
    filled = {}
    for key, rule in schema.get("properties", {}).items():
        if key in value or "default" in rule:
            filled[key] = with_defaults(value.get(key, copy.deepcopy(rule.get("default"))), rule)
    other = schema.get("additionalProperties")
    for key, item in value.items():
        if key not in filled:
            filled[key] = with_defaults(item, other) if isinstance(other, dict) else item
    return filled


def suggestion(name: object, known: Iterable[str]) -> str:
    """Return a sentence that offers the nearest known name, or else all of them."""
    names = list(known)
    close = difflib.get_close_matches(str(name), names, n=1)
    return f"Did you mean '{close[0]}'?" if close else f"Choose from: {', '.join(names)}."


def _explain(error: ValidationError) -> Iterator[str]:
    place = ".".join(map(str, error.absolute_path))
    if error.validator == "additionalProperties" and isinstance(error.schema, Mapping):
        known, given = error.schema["properties"], cast(Mapping[str, Any], error.instance)
        for key in given:
            if key not in known:
                yield f"unknown key '{f'{place}.{key}'.lstrip('.')}'. {suggestion(key, known)}"
    else:
        yield f"{place or 'top level'}: {error.message}."


def refuse(faults: Iterable[str]) -> None:
    """Raise one error that lists every fault, if there is any."""
    if lines := [f"  - {fault}" for fault in faults]:
        raise InputError(
            "\n".join(["The config is not valid:", *lines, "config/README.md lists every key."])
        )


def validated(config: Mapping[str, Any]) -> dict[str, Any]:
    """Return a complete copy of `config`, or raise an error that names each faulty key."""
    filled: dict[str, Any] = with_defaults(config, config_schema())
    errors = _Validator(config_schema()).iter_errors(filled)
    refuse(fault for error in errors for fault in _explain(error))
    return filled
