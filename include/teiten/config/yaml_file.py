"""One YAML file as plain values, each with the line it stands on; and how one file overlays another."""

import re
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any

import webencodings
from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.events import CollectionEndEvent, CollectionStartEvent
from ruamel.yaml.nodes import MappingNode, Node, SequenceNode

from teiten.config.rule import TOTAL_SOURCES
from teiten.config.section import space_wanted
from teiten.errors import SiteFileError

MAX_BYTES = 1_000_000
MAX_VALUES = 100_000
MAX_DEPTH = 20
_TOO_MUCH = f"a site file holds at most {MAX_VALUES:,} values, {MAX_DEPTH} deep"
_OF_A_SITE = "a site file is a mapping of keys, such as start:, links: and fields:"
_SLIPS = (
    (re.compile(r" *\t"), "the line is indented with a tab; YAML needs spaces"),
    (
        re.compile(r" *-?[\u3000\xa0]|[ -]*\w+:[\u3000\xa0]"),
        "the line has a full-width or no-break space; use plain spaces",
    ),
    (re.compile(r" *[a-z_]+："), "the key ends in a full-width colon; use : and a space"),
    (re.compile(r".*\b(css|wait_for|load_more): +#\w"), "# begins a comment; put quotes around the selector"),
)
KeyPath = tuple[str | int, ...]


@dataclass(frozen=True)
class Location:
    """A line of a site file, for messages."""

    file: Path
    line: int

    def error(self, message: str) -> SiteFileError:
        return SiteFileError(f"{self.file.name}:{self.line}: {message}")


@dataclass(frozen=True)
class YamlValues:
    """A YAML file's values, with their lines.

    Scalars stay text, so that YAML's guesses (no, 03:00, 0123) never change what was typed.
    """

    values: dict[str, Any] = field(default_factory=dict)
    places: dict[KeyPath, Location] = field(default_factory=dict)

    def place(self, path: KeyPath) -> Location:
        """Where the key stands, or else the nearest key around it."""
        return self.places[path] if path in self.places else self.place(path[:-1])

    def over(self, base: "YamlValues") -> "YamlValues":
        # A rule that is written as bare XPath has no `xpath` key of its own to carry its place.
        bare = {
            (*path, "xpath"): place for path, place in self.places.items() if _is_rule(path) and self._is_text(path)
        }
        return YamlValues(_merge(base.values, self.values), base.places | bare | self.places)

    def _is_text(self, path: KeyPath) -> bool:
        value: Any = self.values
        for key in path:
            value = value.get(key) if isinstance(value, dict) else None
        return isinstance(value, str)


def read_yaml(file: Path, edited: str | None = None, *, holds: str = _OF_A_SITE) -> YamlValues:
    # YAML allows no tab even before a comment or on a blank line.
    text = re.sub(r"(?m)^[^\S\r\n]+(?=#|\r?$)", "", _text(file) if edited is None else edited)
    source = YamlValues(places={(): Location(file, 1)})
    _check_typing(file, text)
    try:
        root = _composed(file, text)
    except YAMLError as error:
        raise _syntax_error(file, text, error) from None
    values = None if root is None else _plain(root, (), source)
    if not isinstance(values, dict | None):
        wanted = space_wanted(values) if isinstance(values, str) else ""
        raise source.place(()).error(wanted or holds)
    source.values.update(values or {})
    return source


def _composed(file: Path, text: str) -> Any:
    """libyaml is far quicker, but refuses a colon inside brackets, as in [https://shop.example]."""
    try:
        return _composed_by(file, text, pure=False)
    except YAMLError:
        return _composed_by(file, text, pure=True)


def _composed_by(file: Path, text: str, *, pure: bool) -> Any:
    """Composing recurses, in libyaml until the process crashes, so the depth is first checked on the flat events."""
    depth = 0
    for event in YAML(typ="safe", pure=pure).parse(text):
        depth += isinstance(event, CollectionStartEvent) - isinstance(event, CollectionEndEvent)
        if depth > MAX_DEPTH:
            raise Location(file, event.start_mark.line + 1).error(_TOO_MUCH)
    return YAML(typ="safe", pure=pure).compose(text)


def _text(file: Path) -> str:
    try:
        with file.open("rb") as stream:
            data = stream.read(MAX_BYTES + 1)
    except OSError as error:
        raise Location(file, 1).error(f"cannot be read: {error.strerror}") from None
    if len(data) > MAX_BYTES:
        raise Location(file, 1).error(f"a site file is at most {MAX_BYTES:,} bytes")
    try:
        return webencodings.decode(data, "utf-8", "strict")[0]
    except UnicodeDecodeError as error:
        raise Location(file, data.count(b"\n", 0, error.start) + 1).error("not UTF-8; save the file as UTF-8") from None


def _check_typing(file: Path, text: str) -> None:
    for number, line in enumerate(text.splitlines(), 1):
        for slip, advice in _SLIPS if line.strip() and not line.lstrip(" \t").startswith("#") else ():
            if slip.match(line):
                raise Location(file, number).error(advice)


def _check_commas(node: Node, file: Path) -> None:
    """Inside { } and [ ] a comma ends a value, and YAML would quietly keep the part before it."""
    pairs = node.value if isinstance(node, MappingNode) else [(one, None) for one in node.value]
    for (_, before), (part, value) in pairwise([(key, value or key) for key, value in pairs]):
        touching = (before.end_mark.line, before.end_mark.column + 1) == (part.start_mark.line, part.start_mark.column)
        thousands = touching and re.fullmatch(r"\d+,\d{3}(\.\d+)?", f"{before.value},{part.value}")
        bare = value is not part and value.value == "" and not value.style
        if (thousands and not part.style) or bare:
            raise Location(file, part.start_mark.line + 1).error(
                f'the comma before "{part.value}" ends the value in front of it; put quotes around that value'
            )


def _syntax_error(file: Path, text: str, error: Exception) -> SiteFileError:
    if not isinstance(error, MarkedYAMLError):
        line = text.count("\n", 0, getattr(error, "position", 0)) + 1
        return Location(file, line).error(f"not valid YAML: {str(error).splitlines()[0]}")
    mark = error.problem_mark or error.context_mark
    begun = f" ({error.context}, from line {error.context_mark.line + 1})" if error.context_mark else ""
    advice = "Check the indentation, and put quotes around a value that holds [ ] { } , : * or #."
    for line in (one.line for one in (mark, error.context_mark) if one):
        for near in text.split("\n")[max(line - 1, 0) : line + 1]:
            if wanted := space_wanted(near.strip()):
                advice = f"{wanted[0].upper()}{wanted[1:]}."
    if "escape" in str(error.problem):
        advice = "Inside double quotes a backslash is YAML's own, so put a regex in single quotes."
    return Location(file, mark.line + 1).error(f"not valid YAML: {error.problem}{begun}. {advice}")


def _plain(node: Node, path: KeyPath, source: YamlValues) -> Any:
    file = source.places[()].file
    if len(path) > MAX_DEPTH or len(source.places) > MAX_VALUES:
        raise source.place(path).error(_TOO_MUCH)
    for key, value in node.value if isinstance(node, MappingNode) else ():
        if value.value == "" and isinstance(key.value, str) and (advice := space_wanted(key.value)):
            raise Location(file, key.start_mark.line + 1).error(advice)
    if isinstance(node, SequenceNode | MappingNode) and node.flow_style:
        _check_commas(node, file)
    if isinstance(node, SequenceNode):
        source.places.update({(*path, n): Location(file, one.start_mark.line + 1) for n, one in enumerate(node.value)})
        return [_plain(one, (*path, n), source) for n, one in enumerate(node.value)]
    if not isinstance(node, MappingNode):
        quoted = getattr(node, "style", None)
        if not quoted and node.value.startswith(("“", "‘", "”")):
            raise source.place(path).error("YAML does not know curly quotes; use ' or \"")
        return None if node.tag == "tag:yaml.org,2002:null" else node.value if quoted else node.value.strip()
    values: dict[str, Any] = {}
    for key, value in node.value:
        place = Location(file, key.start_mark.line + 1)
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


def _merge(base: dict[str, Any], over: dict[str, Any], path: KeyPath = ()) -> dict[str, Any]:
    """Key by key. Null removes a key, and a rule that says where to look replaces where the base looked."""
    replaces_source = _is_rule(path) and not over.keys().isdisjoint(TOTAL_SOURCES)
    merged = {key: value for key, value in base.items() if not (replaces_source and key in TOTAL_SOURCES)}
    for key, value in over.items():
        old, is_rule = merged.get(key), _is_rule((*path, key))
        if is_rule and isinstance(value, str) and isinstance(old, dict):
            value = _spelt_out(value)
        if is_rule and isinstance(old, str) and isinstance(value, dict):
            old = _spelt_out(old)
        if value is None and (key in merged or path[-1:] != ("fields",)):  # a field that removes nothing is a slip
            merged.pop(key, None)
        else:
            merged[key] = (
                _merge(old if isinstance(old, dict) else {}, value, (*path, key)) if isinstance(value, dict) else value
            )
    return merged


def _is_rule(path: KeyPath) -> bool:
    named = ("items", "lists", "cursor", "total", "rows", "follow", "gone", "empty", "expired")
    if len(path) > 3 and path[-2] in ("map", "replace"):  # the user's own words
        return False
    return path[-2:-1] == ("fields",) or path == ("variants", "pages") or (len(path) > 0 and path[-1] in named)


def _spelt_out(rule: str) -> dict[str, str]:
    return {"auto": "true"} if rule == "auto" else {"xpath": rule}
