"""Find the modules that a script really imports, so that only their edits rerun its rule."""

import ast
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from evenspeak.bundle import bundled

_SOURCE_ROOT = Path(__file__).resolve().parents[2]
# The fields of a statement that hold other statements.
_BLOCKS = ("body", "orelse", "finalbody", "handlers", "cases")


def _names_imported(node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom) and node.module:
        yield node.module
        yield from (f"{node.module}.{alias.name}" for alias in node.names)
    elif not (isinstance(node, ast.If) and getattr(node.test, "id", "") == "TYPE_CHECKING"):
        for block in _BLOCKS:
            for child in getattr(node, block, ()):
                yield from _names_imported(child)


@cache
def _modules() -> dict[str, Path]:
    # A package's __init__.py holds no logic that a job runs, so no import finds it here.
    files = (_SOURCE_ROOT / "evenspeak").rglob("*.py")
    return {".".join(f.relative_to(_SOURCE_ROOT).with_suffix("").parts): f for f in files}


@cache
def _direct_imports(file: Path) -> frozenset[Path]:
    names = _names_imported(ast.parse(file.read_bytes()))
    return frozenset(filter(None, map(_modules().get, names)))


def modules_imported_by(script: Path) -> list[Path]:
    """Return each of our modules that `script` imports, directly or not."""
    found: set[Path] = set()
    pending = [script]
    while pending:
        new = _direct_imports(pending.pop()) - found
        found |= new
        pending.extend(new)
    return sorted(found)


def _code_behind(modules: Iterable[str]) -> list[str]:
    """Return the files of some modules that a script loads by name, and of all that they import."""
    files = [_modules()[module] for module in modules]
    return [short_path(path) for file in files for path in (file, *modules_imported_by(file))]


def short_path(path: Path) -> str:
    """Spell a path from the working folder if it lies inside, so that a checkout can move."""
    return str(path).removeprefix(f"{Path.cwd()}/")


def code_for(script: str, *data: str) -> dict[str, str | list[str]]:
    """Return a rule's `script` and `code` inputs. `data` names bundled files that it reads."""
    path = bundled(f"workflow/scripts/{script}")
    code = [*modules_imported_by(path), *map(bundled, data)]
    return {"script": short_path(path), "code": [short_path(file) for file in code]}
