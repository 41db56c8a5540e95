"""What stands in a stored page in place of a secret, and how addresses and values are kept free of it."""

import re

# Each is one word of the secret's kind, so that JSON stays valid and a rule finds the mask and not the text after it.
MASK, NUMBER_MASK = "HIDDEN_BY_TEITEN", "777000111000777"
_MASKS = re.compile(f"{MASK}|{NUMBER_MASK}")
_AROUND = re.compile(rf"[\d.,]*(?:{_MASKS.pattern})(?:[.,]?\d+)*")
_IN_PATH = re.compile(rf";[\w.-]+=[^/?;]*(?:{_MASKS.pattern})[^/?;]*")
_STARS = re.compile(r"\*{3}|(?=.*\d)[^\s*]*\*{3}[^\s*]*")


def is_masked(text: str) -> bool:
    return MASK in text or NUMBER_MASK in text


def touches_mask(text: str, start: int, end: int) -> bool:
    """Whether this part of the text is, or belongs to the same figure as, something that was masked."""
    return is_masked(text) and any(one.start() < end and start < one.end() for one in _AROUND.finditer(text))


def is_starred(value: str) -> bool:
    """Whether it looks like a code that lost a part to ***, the mask in pages that release 0.1 stored."""
    return "***" in value and _STARS.fullmatch(value) is not None


def without_masked_params(url: str) -> str:
    """Those of the query, and those of the path, such as ;jsessionid=."""
    path, _, query = url.partition("?")
    kept = "&".join(pair for pair in query.split("&") if not is_masked(pair))
    return _IN_PATH.sub("", path) + f"?{kept}" * bool(kept)
