"""`map`: one spelling for many, written in a rule or in a shared file."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Annotated, Any
from unicodedata import normalize

from pydantic import PlainSerializer, PlainValidator, WithJsonSchema

from teiten.config.section import ConflictError
from teiten.model import digest


def folded(text: str) -> str:
    """Without width, case and spaces."""
    return "".join(normalize("NFKC", text).casefold().split())


_folded_value = lru_cache(4096)(folded)  # a field's values come again and again


class ValueMap:
    """A map's entries. Its repr is a digest of them, which goes into the fingerprint of how a day was read."""

    def __init__(self, entries: Mapping[str, Any], file: str = "", fault: str = "") -> None:
        self.written, self.file = dict(entries), file
        self.fault = fault
        """Why its file cannot be used. The site is then crawled, and not parsed."""
        self._to: dict[str, str] = {}
        for name, to in entries.items():
            if not isinstance(to, str):
                raise ConflictError((name,), f'"{name}" needs one text after its colon; write "" for no value')
            if (other := self._to.setdefault(folded(name), to)) != to:
                alike = "a spelling that differs only in width, case or spaces"
                raise ConflictError((name,), f'"{name}" becomes "{to}", but {alike} becomes "{other}"')
        self._to = {folded(to): to for to in sorted(set(self._to.values()))} | self._to
        self._digest = digest(str(sorted(self._to.items())))

    def __call__(self, text: str) -> str:
        return self._to.get(_folded_value(text), text)

    def covers(self, text: str) -> bool:
        return _folded_value(text) in self._to

    def __repr__(self) -> str:
        return self._digest

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ValueMap) and (self._digest, self.file) == (other._digest, other.file)

    def __hash__(self) -> int:
        return hash(self._digest)


def _value_map(value: Any) -> ValueMap:
    if isinstance(value, ValueMap):
        return value
    if isinstance(value, str):  # the folder of site files puts the file's entries in its place
        return ValueMap({}, value, f"{value} has not been read")
    if not isinstance(value, dict):
        raise ValueError("write it as {FROM: TO}, or name a file such as _brands.yaml")
    return ValueMap(value)


Map = Annotated[
    ValueMap,
    PlainValidator(_value_map),
    PlainSerializer(lambda one, info: (one.file or one.written) if info.mode_is_json() else one),
    WithJsonSchema({"type": ["object", "string"]}),
]
