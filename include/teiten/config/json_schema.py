"""A JSON Schema of the site file, for editors' completion."""

from typing import Any

from teiten.config.site import Site

_FROM_TEXT = ("Rule", "LinkRule", "FollowRule", "FieldRule", "Alternative", "Start", "Export")


def site_schema() -> dict[str, Any]:
    schema = Site.model_json_schema()
    del schema["properties"]["name"]
    for name, section in [("", schema), *schema["$defs"].items()]:
        section.pop("required", None)  # a shared file may give it
        section["properties"] = {key: _loosened(value) for key, value in section["properties"].items()}
        if name == "Filter":
            del section["type"]  # a value, or a list of them, stands for one_of
        if name in (*_FROM_TEXT, "Render", "Rewrite"):
            section["type"] = ["object", "string", *{"Render": ["boolean"], "Rewrite": ["array"]}.get(name, [])]
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema, "title": "teiten site file"}


def _loosened(schema: dict[str, Any]) -> dict[str, Any]:
    """As site files are read: one value stands for a list, numbers may carry units, and null removes a key."""
    told = {key: schema[key] for key in ("description",) if key in schema}
    plain = {key: value for key, value in schema.items() if key not in ("title", "description", "default", "format")}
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
