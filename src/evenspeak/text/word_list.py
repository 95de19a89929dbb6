"""Resolve a lexicon's name outside a study, where no config says where the word list is."""

import tarfile
import tempfile
from pathlib import Path, PurePosixPath

from evenspeak.errors import InputError
from evenspeak.text.lexicon import Lexicon
from evenspeak.text.lexicon_files import load_lexicon

_READINGS = {"dinan-all": "all", "dinan-no-verbs": "no-verbs", "zhao": "zhao"}
_LIST = "gendered_list.tsv"
_ARCHIVE = Path("resources/downloads/genderation_bias.tgz")
_ADDRESS = "https://parl.ai/downloads/genderation_bias/genderation_bias.tgz"


def _from_archive(rows: str) -> Lexicon:
    try:
        with tarfile.open(_ARCHIVE) as archive, tempfile.TemporaryDirectory() as folder:
            for member in archive:
                if PurePosixPath(member.name).name == _LIST and member.isfile():
                    content = archive.extractfile(member)
                    Path(folder, _LIST).write_bytes(content.read() if content else b"")
                    return load_lexicon(Path(folder, _LIST), rows)
    except (tarfile.TarError, EOFError) as error:
        raise InputError(f"{_ARCHIVE} is damaged. Download {_ADDRESS} again.") from error
    raise InputError(f"{_ARCHIVE} does not hold {_LIST}. Download {_ADDRESS} again.")


def _reading(name: str) -> Lexicon:
    places = (f"results/*/sources/*/{_LIST}", f"resources/downloads/{_LIST}", _LIST)
    if unpacked := [path for place in places for path in sorted(Path().glob(place))]:
        return load_lexicon(unpacked[0], _READINGS[name])
    if _ARCHIVE.is_file():
        return _from_archive(_READINGS[name])
    raise InputError(
        f"The lexicon {name} is a reading of {_LIST}, which is not in this folder. Download "
        f"{_ADDRESS} to {_ARCHIVE}, or name your copy: "
        f"--lexicon PATH/{_LIST} --rows {_READINGS[name]}"
    )


def find_lexicon(name_or_path: str | Path = "core", rows: str = "all") -> Lexicon:
    """Like `load_lexicon`, but also find the word list's readings by name. Never download."""
    if isinstance(name_or_path, str) and name_or_path in _READINGS:
        if rows not in ("all", _READINGS[name_or_path]):
            raise InputError(f"The lexicon {name_or_path} has its own rows. Leave out --rows.")
        return Lexicon(name_or_path, _reading(name_or_path).genders)
    if name_or_path != "core" and not Path(name_or_path).expanduser().exists():
        raise InputError(
            f"The lexicon {name_or_path} does not exist. Name a file, or one of core, "
            f"{', '.join(_READINGS)}."
        )
    lexicon = load_lexicon(name_or_path, rows)
    return lexicon if rows == "all" else Lexicon(f"{lexicon.name} ({rows})", lexicon.genders)
