"""Fills a value into the address or the body of a request."""

import json
from urllib.parse import quote


def is_json(body: str | bytes) -> bool:
    return body.lstrip()[:1] in ("{", "[", b"{", b"[")


def into_address(template: str, placeholder: str, value: str | None) -> str:
    """In a path the value may bring slashes of its own; in a query nothing in it has a meaning."""
    path, mark, query = template.partition("?")
    raw = (value or "").encode(errors="replace")
    return path.replace(placeholder, quote(raw, "/%")) + mark + query.replace(placeholder, quote(raw, ""))


def into_body(template: str, placeholder: str, value: str | None) -> str:
    """In JSON, a quoted placeholder gives a string, and a bare one a number where it can. No value is null."""
    if not is_json(template):
        return template.replace(placeholder, quote(value or "", "", errors="replace"))
    number = value is not None and value.isascii() and value.isdigit() and str(int(value[:30])) == value
    quoted = json.dumps(value)
    pieces = []
    for piece in template.split(f'"{placeholder}"'):
        first, *rest = piece.split(placeholder)
        for part in rest:
            within_string = (first.replace("\\\\", "").replace('\\"', "")).count('"') % 2
            first += (json.dumps(value or "")[1:-1] if within_string else value if value and number else quoted) + part
        pieces.append(first)
    return quoted.join(pieces)
