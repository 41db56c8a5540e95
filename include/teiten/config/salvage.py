"""What can still be read of a site file that has a mistake."""

import re
from collections.abc import Callable, Iterator
from copy import deepcopy
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any, TypeVar

import webencodings
from pydantic import BaseModel, ValidationError, create_model

from teiten.config.monitoring import Alerts, Health
from teiten.config.section import closest
from teiten.config.site import Site
from teiten.config.yaml_file import YamlValues, read_yaml
from teiten.errors import SiteFileError

MAX_CHARACTERS = 50_000  # each try parses the text again
MAX_TRIES = 200
_SHARED = ["fetch", "alerts", "retention", "watches", "exports"]
Model = TypeVar("Model", bound=BaseModel)


def is_optional(key: str) -> bool:
    """Whether a crawl can go without this key at the top, however it is spelt. It may have lost its indent."""
    if key in Site.model_fields:
        return key in ("health", "alerts", "retention")
    known = [*Site.model_fields, *Health.model_fields, *Alerts.model_fields]
    return (meant := closest(key, known)) is not None and (meant not in Site.model_fields or is_optional(meant))


def readable_part(file: Path, edited: str | None = None) -> tuple[YamlValues, set[str]]:
    """The keys that parse, and the keys at the top under which something was left out."""
    try:
        return read_yaml(file, edited), set()
    except SiteFileError:
        text = _loosely_read(file) if edited is None else edited
    lines = text[:MAX_CHARACTERS].splitlines()
    kept, source, tries = [""] * len(lines), YamlValues(), iter(range(MAX_TRIES))
    left_out = {""} if len(text) > MAX_CHARACTERS or "\ufffd" in text or not lines else set()

    def keep(start: int, end: int) -> bool:
        nonlocal source
        if next(tries, None) is None:
            return False
        try:
            source = read_yaml(file, "\n".join([*kept[:start], *lines[start:end]]))
        except SiteFileError:
            return False
        kept[start:end] = lines[start:end]
        return True

    for start, end in _blocks(lines, 0, len(lines)):
        if not keep(start, end):
            left_out.add(re.split(r"\W", lines[start])[0])
            if keep(start, start + 1):
                for inner in _blocks(lines, start + 1, end):
                    keep(*inner)
    return source, left_out or {""}


def _loosely_read(file: Path) -> str:
    try:
        with file.open("rb") as stream:
            return webencodings.decode(stream.read(4 * MAX_CHARACTERS + 4), "utf-8")[0]
    except OSError:
        return ""


def _blocks(lines: list[str], start: int, end: int) -> Iterator[tuple[int, int]]:
    """Each key at the first line's depth or above it, with the lines under it."""
    depths = {at: len(found[1]) for at in range(start, end) if (found := re.match(r"( *)[^\s#-]", lines[at]))}
    first = next(iter(depths.values()), 0) if start else 0
    return pairwise([*(at for at, depth in depths.items() if depth <= first), end])


def valid_part(model: type[Model], values: dict[str, Any], may_drop: Callable[[str], bool]) -> Model:
    """Leaves out each value that is wrong. Raises ValidationError if one lies under a key that must stay whole."""
    values = deepcopy(values)
    for _ in range(MAX_TRIES):
        try:
            return model.model_validate(values)
        except ValidationError as error:
            path = error.errors()[0]["loc"]
            if not (path and path[0] in values and may_drop(str(path[0]))):
                raise
            _drop(values, path)
    return model.model_validate({key: value for key, value in values.items() if not may_drop(key)})


def sound_parts(name: str, values: dict[str, Any], with_rules: bool) -> Site:
    """They are not checked against each other, so this is a site to compare with and never to run."""
    wanted = [key for key in Site.model_fields if key != "name"] if with_rules else _SHARED
    meant = {key if key in Site.model_fields else closest(key, wanted): value for key, value in values.items()}
    parts = valid_part(_unchecked_site(), {key: meant[key] for key in wanted if key in meant}, lambda _: True)
    return Site.model_construct(None, **dict(parts) | {"name": name})


@cache
def _unchecked_site() -> type[BaseModel]:
    keys: dict[str, Any] = {
        key: (field.rebuild_annotation(), {} if field.is_required() else field.get_default(call_default_factory=True))
        for key, field in Site.model_fields.items()
    }
    return create_model("Parts", **keys)


def _drop(values: Any, path: tuple[str | int, ...]) -> None:
    inner = values[path[0]]
    within = inner if isinstance(inner, dict) else range(len(inner)) if isinstance(inner, list) else ()
    if path[1:] and path[1] in within:
        _drop(inner, path[1:])
    else:
        del values[path[0]]


def channels_in(values: dict[str, Any]) -> Iterator[Any]:
    """What was meant for alerts.channels, wherever it stands and however it is spelt."""
    for key, value in values.items():
        if closest(key, ["channels"]):
            yield value
        elif isinstance(value, dict) and is_optional(key):
            yield from channels_in(value)
