"""The state that Next.js streams and Nuxt flattens, as plain JSON."""

import json
import re
from typing import Any

_DEEPEST, _MOST_VALUES = 60, 1_000_000
_ROW = re.compile(rb"([0-9a-f]*):(?:T([0-9a-f]{1,8}),)?")
_REFERENCE = re.compile(r"\$@?([0-9a-f]+)((?::[^:]+)*)")
_WRAPPERS = ("Reactive", "ShallowReactive", "Ref", "ShallowRef", "NuxtError", "Island")


class _Budget:
    """Shared parts are copied, so that the result has no cycle. That could make a small document huge."""

    def __init__(self) -> None:
        self._left = _MOST_VALUES

    def spent(self, depth: int) -> bool:
        self._left -= 1
        return self._left < 0 or depth > _DEEPEST


def unflattened(table: Any) -> Any:
    """In devalue's format every value is an entry of one list, and objects and arrays hold their members' places."""
    budget = _Budget()

    def at(index: Any, path: tuple[int, ...]) -> Any:
        if type(index) is not int or not 0 <= index < len(table) or index in path or budget.spent(len(path)):
            return None
        value, path = table[index], (*path, index)
        if isinstance(value, dict):
            return {key: at(inner, path) for key, inner in value.items()}
        if not isinstance(value, list):
            return value
        if not (value and isinstance(value[0], str)):
            return [at(inner, path) for inner in value]
        kind, *rest = value
        if kind == "Set":
            return [at(inner, path) for inner in rest]
        if kind in ("Map", "null"):
            pairs = zip(rest[::2], rest[1::2], strict=False)
            return {str(at(key, path) if kind == "Map" else key): at(inner, path) for key, inner in pairs}
        return (at(rest[0], path) if kind in _WRAPPERS else rest[0]) if rest else None

    return at(0, ()) if isinstance(table, list) else None


def streamed_props(stream: str) -> list[Any]:
    """The objects in React's stream: the rows that are data, and the props of each component."""
    rows, budget, found = _rows(stream.encode(errors="replace")), _Budget(), list[Any]()

    def resolved(value: Any, depth: int) -> Any:
        if budget.spent(depth):
            return None
        if isinstance(value, str) and value.startswith("$"):
            if not (reference := _REFERENCE.fullmatch(value)):
                return None if value == "$undefined" else value[1:] if value[1:2] == "$" else value.removeprefix("$D")
            target = rows.get(reference[1])
            for step in reference[2].split(":")[1:]:
                target = _member(target, step)
            return target if isinstance(target, str) else resolved(target, depth + 10)
        if isinstance(value, dict):
            return {key: resolved(inner, depth + 1) for key, inner in value.items()}
        if isinstance(value, list) and not _is_element(value):
            return [resolved(inner, depth + 1) for inner in value]
        return None if isinstance(value, list) else value

    pending = [(row, True) for row in reversed(rows.values())]
    while pending:
        value, is_document = pending.pop()
        if _is_element(value):
            pending.append((value[3], str(value[1]).startswith("$")))
        elif isinstance(value, dict | list):
            found += [resolved(value, 0)] if is_document and value and isinstance(value, dict) else []
            inner = value.values() if isinstance(value, dict) else value
            pending += [(one, False) for one in reversed(inner) if isinstance(one, dict | list)]
    return found


def _rows(stream: bytes) -> dict[str, Any]:
    """Each is a line of JSON after its id, or text after its length in bytes."""
    rows, at = dict[str, Any](), 0
    while head := _ROW.match(stream, at):
        if head[2]:
            at = head.end() + int(head[2], 16)
            rows[head[1].decode()] = stream[head.end() : at].decode(errors="replace")
            continue
        end = stream.find(b"\n", head.end()) % (len(stream) + 1)
        try:
            rows[head[1].decode()] = json.loads(stream[head.end() : end])
        except (ValueError, RecursionError):
            rows[head[1].decode()] = None  # a module or a hint
        at = end + 1
    return rows


def _is_element(value: Any) -> bool:
    return isinstance(value, list) and len(value) >= 4 and value[0] == "$"


def _member(value: Any, step: str) -> Any:
    if isinstance(value, list):
        index = (
            3 if step == "props" else int(step) if step.isascii() and step.isdecimal() and len(step) < 9 else len(value)
        )
        return value[index] if index < len(value) else None
    return value.get(step) if isinstance(value, dict) else None
