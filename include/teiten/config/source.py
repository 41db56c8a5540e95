"""One YAML file as plain values, each with the line it stands on; and how one file overlays another."""

import codecs
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.nodes import MappingNode, Node, SequenceNode

from teiten.config.rule import SOURCES
from teiten.errors import SiteFileError

MAX_BYTES = 1_000_000
MAX_VALUES = 100_000
MAX_DEPTH = 20
KeyPath = tuple[str | int, ...]


@dataclass(frozen=True)
class Place:
    file: Path
    line: int

    def error(self, message: str) -> SiteFileError:
        return SiteFileError(f"{self.file.name}:{self.line}: {message}")


@dataclass(frozen=True)
class Source:
    """Scalars stay text, so that YAML's guesses (no, 03:00, 0123) never change what was typed."""

    values: dict[str, Any] = field(default_factory=dict)
    places: dict[KeyPath, Place] = field(default_factory=dict)

    def place(self, path: KeyPath) -> Place:
        """Where the key stands, or else the nearest key around it."""
        return self.places[path] if path in self.places else self.place(path[:-1])

    def over(self, base: "Source") -> "Source":
        return Source(_merge(base.values, self.values), base.places | self.places)


def read_source(file: Path) -> Source:
    text = _text(file)
    source = Source(places={(): Place(file, 1)})
    try:
        root = YAML(typ="safe").compose(text)
    except (YAMLError, RecursionError) as error:
        raise _syntax_error(file, text, error) from None
    values = None if root is None else _plain(root, (), source)
    if not isinstance(values, dict | None):
        raise source.place(()).error("a site file is a mapping of keys, such as start:, links: and fields:")
    source.values.update(values or {})
    return source


def _text(file: Path) -> str:
    try:
        with file.open("rb") as stream:
            data = stream.read(MAX_BYTES + 1)
    except OSError as error:
        raise Place(file, 1).error(f"cannot be read: {error.strerror}") from None
    if len(data) > MAX_BYTES:
        raise Place(file, 1).error(f"a site file is at most {MAX_BYTES:,} bytes")
    try:
        return data.decode("utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig")
    except UnicodeDecodeError as error:
        raise Place(file, data.count(b"\n", 0, error.start) + 1).error("not UTF-8; save the file as UTF-8") from None


def _syntax_error(file: Path, text: str, error: Exception) -> SiteFileError:
    if not isinstance(error, MarkedYAMLError):
        line = text.count("\n", 0, getattr(error, "position", 0)) + 1
        return Place(file, line).error(f"not valid YAML: {str(error).splitlines()[0]}")
    mark = error.problem_mark or error.context_mark
    begun = f" ({error.context}, from line {error.context_mark.line + 1})" if error.context_mark else ""
    advice = "Check the indentation, and put quotes around a value that holds [ ] { } , : or #."
    return Place(file, mark.line + 1).error(f"not valid YAML: {error.problem}{begun}. {advice}")


def _plain(node: Node, path: KeyPath, source: Source) -> Any:
    file = source.places[()].file
    if len(path) > MAX_DEPTH or len(source.places) > MAX_VALUES:
        raise source.place(path).error(f"a site file holds at most {MAX_VALUES:,} values, {MAX_DEPTH} deep")
    if isinstance(node, SequenceNode):
        source.places.update({(*path, n): Place(file, one.start_mark.line + 1) for n, one in enumerate(node.value)})
        return [_plain(one, (*path, n), source) for n, one in enumerate(node.value)]
    if not isinstance(node, MappingNode):
        return None if node.tag == "tag:yaml.org,2002:null" else node.value
    values: dict[str, Any] = {}
    for key, value in node.value:
        place = Place(file, key.start_mark.line + 1)
        if not isinstance(key.value, str):
            raise place.error("a key must be plain text; put quotes around a value that begins with { or [")
        if key.value in values:
            raise place.error(
                f'"{key.value}" is given twice; the first is on line {source.places[*path, key.value].line}'
            )
        source.places[*path, key.value] = place
        values[key.value] = _plain(value, (*path, key.value), source)
    shared = values.pop("<<", [])
    for other in shared if isinstance(shared, list) else [shared]:
        if not isinstance(other, dict):
            raise source.place((*path, "<<")).error("<< takes a mapping, such as an *alias of one")
        values = other | values
    return values


def _merge(base: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    """Key by key. Null removes a key, and a rule that says where to look replaces where the base looked."""
    replaces_source = not over.keys().isdisjoint(SOURCES) and not base.keys().isdisjoint(SOURCES)
    merged = {key: value for key, value in base.items() if not (replaces_source and key in SOURCES)}
    for key, value in over.items():
        old = merged.get(key)
        if isinstance(value, str) and isinstance(old, dict) and not old.keys().isdisjoint(SOURCES):
            value = {"xpath": value}
        if isinstance(old, str) and isinstance(value, dict):
            old = {"xpath": old}
        if value is None:
            merged.pop(key, None)
        else:
            merged[key] = _merge(old if isinstance(old, dict) else {}, value) if isinstance(value, dict) else value
    return merged
