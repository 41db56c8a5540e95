"""The JSON that a reply is."""

import json
import re
from typing import Any

# Guards against script inclusion, and JSONP's callback.
_WRAPPING = re.compile(r"\s*(?:\)\]\}',?|for ?\(;;\);|while ?\(1\);|(?:/\*\*/ ?)?[\w$.]{1,100}\()?\s*(?=[\[{])")
_DECODER = json.JSONDecoder(strict=False)


def whole_json(text: str) -> list[Any]:
    """The document, or nothing if the text is not one."""
    if not (start := _WRAPPING.match(text)):
        return []
    try:
        return [_DECODER.raw_decode(text, start.end())[0]]
    except (ValueError, RecursionError):
        return []
