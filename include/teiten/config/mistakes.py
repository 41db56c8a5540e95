"""Turns what validation found in a site file into messages that name the file, the line and the remedy."""

from typing import Any, get_args, get_origin

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from teiten.config.section import ConflictError, nearest, space_wanted
from teiten.config.site import Site
from teiten.config.yaml_file import KeyPath, YamlValues
from teiten.errors import SiteFileError

MAX_SHOWN = 10
_WANTED = {
    "model_type": "a mapping of keys",
    "dict_type": "a mapping of keys",
    "string_type": "text",
    "float_parsing": "a number",
    "float_type": "a number",
    "int_parsing": "a whole number",
    "int_type": "a whole number",
    "bool_parsing": "true or false",
    "bool_type": "true or false",
}


def explain(error: ValidationError, source: YamlValues, model: type[BaseModel] = Site) -> SiteFileError:
    found = error.errors()
    # A misspelt key also makes the right one missing, and only the first is worth saying.
    misspelt = {one["loc"][:-1] for one in found if one["type"] == "extra_forbidden"}
    found = [one for one in found if not (one["type"] == "missing" and one["loc"][:-1] in misspelt)]
    return SiteFileError("\n".join(str(_one(details, source, model)) for details in found[:MAX_SHOWN]))


def _one(details: ErrorDetails, source: YamlValues, model: type[BaseModel]) -> SiteFileError:
    cause = details.get("ctx", {}).get("error")
    path: KeyPath = tuple(part for part in details["loc"] if part != "[key]")
    if isinstance(cause, ConflictError):
        path += cause.path
    place, kind = source.place(path), details["type"]
    if kind == "extra_forbidden":
        known = [key for key in _keys(model, path[:-1]) if key != "name"]
        inside = f" in {_dotted(path[:-1])}" if len(path) > 1 else ""
        advice = _unnested(str(path[-1]), known) or nearest(str(path[-1]), known) or _misplaced(path, model)
        advice = advice or f" The keys here are {', '.join(known)}."
        return place.error(f'unknown key "{path[-1]}"{inside}.{advice}')
    if kind == "missing":
        return place.error(f"{_dotted(path)} is missing")
    given = f', not "{details["input"][:80]}"' if isinstance(details["input"], str) else ""
    if cause:
        message = str(cause)
    elif kind == "string_type" and isinstance(details["input"], dict | list):
        message = "should be text; put quotes around a value that begins with { or ["
    elif kind in ("model_type", "dict_type") and (wanted := space_wanted(str(details["input"]))):
        message = wanted
    elif kind in _WANTED:
        message = f"should be {_WANTED[kind]}{given}"
    elif kind in ("too_short", "string_too_short"):
        message = "is empty"
    else:
        message = details["msg"].removeprefix("Input ") + given
    return place.error(f"{_dotted(path)}: {message}" if path else message)


def _unnested(key: str, known: list[str]) -> str:
    """The manual writes `fetch.delay` for a key within another."""
    outer, _, inner = key.partition(".")
    return f' Write "{outer}:", and "{inner}:" indented on the next line.' if inner and outer in known else ""


def _misplaced(path: KeyPath, model: type[BaseModel]) -> str:
    """For a key at the top that one section has."""
    sections = [key for key in _keys(model, ()) if len(path) == 1 and path[0] in _keys(model, (key,))]
    return f" It belongs under {sections[0]}." if len(sections) == 1 else ""


def _dotted(path: KeyPath) -> str:
    return ".".join(part for part in path if isinstance(part, str))


def _keys(annotation: Any, path: KeyPath) -> list[str]:
    """The keys of the section that `path` leads to."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        fields = {field.alias or name: field for name, field in annotation.model_fields.items()}
        return _keys(fields[str(path[0])].annotation, path[1:]) if path else list(fields)
    if get_origin(annotation) in (dict, tuple):
        path = path[1:]
    return [key for part in get_args(annotation) for key in _keys(part, path)]
