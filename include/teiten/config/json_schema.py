"""A JSON Schema of the site file, for editors' completion."""

import ast
import inspect
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from teiten.config.section import Section
from teiten.config.site import Site

_FROM_TEXT = ("Rule", "LinkRule", "FollowRule", "FieldRule", "Alternative", "Start", "Export")
# Behind a validator of ours, pydantic writes bounds under its own names.
_BOUNDS = {"ge": "minimum", "gt": "exclusiveMinimum", "le": "maximum"}


def site_schema() -> dict[str, Any]:
    schema = Site.model_json_schema()
    del schema["properties"]["name"]
    models = {model.__name__: model for model in _kinds_of(Section)}
    for name, section in [("Site", schema), *schema["$defs"].items()]:
        for key, text in _descriptions(models[name]) if name in models else ():
            section["properties"].get(key, {})["description"] = text
        section.pop("required", None)  # a shared file may give it
        section["properties"] = {key: _loosened(value) for key, value in section["properties"].items()}
        if name == "Filter":
            del section["type"]  # a value, or a list of them, stands for one_of
        if name in (*_FROM_TEXT, "Render", "Rewrite", "Variants"):
            section["type"] = ["object", "string", *{"Render": ["boolean"], "Rewrite": ["array"]}.get(name, [])]
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema, "title": "teiten site file"}


def _kinds_of(model: type[Section]) -> Iterator[type[Section]]:
    for kind in model.__subclasses__():
        yield kind
        yield from _kinds_of(kind)


def _descriptions(model: type[Section]) -> Iterator[tuple[str, str]]:
    """The string under each key's definition. pydantic would read these at import, which every task would pay for."""
    for base in (base for base in reversed(model.__mro__) if issubclass(base, Section)):
        (definition,) = ast.parse(inspect.getsource(base)).body
        for pair in pairwise(ast.iter_child_nodes(definition)):
            match pair:
                case ast.AnnAssign(target=ast.Name(id=name)), ast.Expr(value=ast.Constant(value=str(text))):
                    yield model.model_fields[name].alias or name, inspect.cleandoc(text)


def _loosened(schema: dict[str, Any]) -> dict[str, Any]:
    """As site files are read: one value stands for a list, numbers may carry units, and null removes a key."""
    told = {key: schema[key] for key in ("description",) if key in schema}
    plain = {key: value for key, value in schema.items() if key not in ("title", "description", "default", "format")}
    plain = {_BOUNDS.get(key, key): value for key, value in plain.items()}
    if isinstance(plain.get("additionalProperties"), dict):
        plain["additionalProperties"] = _loosened(plain["additionalProperties"])
    if "anyOf" in plain:
        return told | {"anyOf": [_loosened(one) for one in plain["anyOf"]]}
    kind, others = plain.get("type"), list[dict[str, Any]]([{"type": "null"}])
    if kind == "array":
        plain["items"] = _loosened(plain["items"])
        others.append(plain["items"])
    elif kind in ("number", "integer", "boolean") or (kind == "string" and "enum" not in plain):
        others.append({"type": ["string", "number", "boolean"]})
    elif "in_stock" in plain.get("enum", ()):
        others.append({"type": "boolean"})  # auto: true
    return told | {"anyOf": [plain, *others]}
