"""How the files in the folder of site files have to be named, and the ones that are nearly so."""

import re
from collections.abc import Iterator
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path

ENDINGS = (".yaml", ".yml")
DEFAULTS = "_defaults"
MAPS, CATALOGUES = "maps", "catalogues"  # folders
NAME_RULE = "up to 100 of A-Z, a-z, 0-9, - and _, and begins with a letter or a digit"
_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,99}")
_NEARLY_YAML = re.compile(r"([^.].*?)[.,．](?:ya?ml|yam|yal|ymal|yalm)(?:\.txt)?\s*", re.IGNORECASE)


def is_site_name(name: str) -> bool:
    """A name becomes a DAG id and a folder of the archive."""
    return _NAME.fullmatch(name) is not None


def names_among(files: list[Path], nearly: dict[Path, str]) -> list[str]:
    """Of sites or catalogues. A misnamed file, such as shop.YAML, counts as the bad file of `shop`."""
    stems = {file.stem for file in files if file.suffix in ENDINGS}.union(nearly.values())
    return sorted(stem for stem in stems if not stem.startswith(("_", ".")))


def misnamed(files: list[Path]) -> dict[Path, str]:
    """The files that were meant to be read and are not, each with the name that it should have, less the ending."""
    found = {}
    for file in files:
        if match := _NEARLY_YAML.fullmatch(file.name):
            for_all = match[1].startswith("_") and get_close_matches(match[1].lower(), [DEFAULTS], cutoff=0.85)
            stem = DEFAULTS if for_all else match[1]
            if (file.stem != stem or file.suffix not in ENDINGS) and not _is_extended(file, files):
                found[file] = stem
    return found


def unread(folder: Path) -> Iterator[Path]:
    """Whatever else is there that teiten has no use for."""
    files = sorted(folder.iterdir())
    nearly = misnamed(files)
    for file in files:
        own = ("_schema.json", "__pycache__", MAPS, CATALOGUES)
        known = file.suffix in (*ENDINGS, ".py", ".cases", ".md") or file.name in own
        if not (known or file.name.startswith(".") or file in nearly or (file / "__init__.py").exists()):
            yield file


def _is_extended(file: Path, files: list[Path]) -> bool:
    """`extends` takes a file of any name."""
    mention = re.compile(rb"extends\W+" + re.escape(file.name.encode(errors="replace")) + rb"(?![\w.])")
    for other in files:
        with suppress(OSError):
            if other.suffix in ENDINGS and mention.search(other.read_bytes()):
                return True
    return False
