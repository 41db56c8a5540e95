"""A rule as one line of YAML."""

import json
import re
from typing import Any

from teiten.authoring.suggest.evaluate import Written

_PLAIN = re.compile(r"(?:[^\W\d]|[./])[\w./ >+-]*(?<! )")
_PLAIN_ALONE = re.compile(r"(?:/|https?://)(?:(?!: | #).)*(?<![: ])")
_MEANS_MORE = re.compile(r"null|true|false|yes|no|on|off|y|n|\.inf|\.nan|\.\d.*", re.I)


def rule_text(rule: Written) -> str:
    """A lone XPath is written bare, so the text fits after a key but not inside brackets."""
    return scalar_text(rule["xpath"]) if rule.keys() == {"xpath"} else flow_text(rule)


def scalar_text(text: str) -> str:
    """For a value that has its line to itself."""
    return text if text.isprintable() and _PLAIN_ALONE.fullmatch(text) else flow_text(text)


def flow_text(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{flow_text(key)}: {flow_text(one)}" for key, one in value.items()) + "}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(flow_text, value))}]"
    if value is None or isinstance(value, bool):
        return json.dumps(value)
    if not isinstance(value, str) or (_PLAIN.fullmatch(value) and not _MEANS_MORE.fullmatch(value)):
        return str(value)
    if value.isprintable() and ("\\" in value or '"' in value):
        return "'" + value.replace("'", "''") + "'"
    return '"' + "".join(map(_escaped, value)) + '"'


def _escaped(character: str) -> str:
    if character.isprintable():
        return f"\\{character}" if character in '\\"' else character
    return f"\\u{ord(character):04x}" if ord(character) <= 0xFFFF else f"\\U{ord(character):08x}"
