"""Text for people: made safe to store and to print, with counts and sizes in words."""

import re

_UNSTORABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_TURNING = re.compile("[\u202a-\u202e\u2066-\u2069]")


def storable(text: str) -> str:
    """Without the control characters and half surrogates that databases refuse and terminals obey."""
    return _UNSTORABLE.sub("\ufffd", text)


def without_turns(text: str) -> str:
    """Without the marks that turn the direction of the text around, and so disguise it and what follows it."""
    return _TURNING.sub("", text)


def printable(text: str) -> str:
    return without_turns(storable(text))


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def needed_extra(name: str) -> str:
    return f'the extra `{name}` (in the checkout: pip install ".[{name}]")'


def in_bytes(number: int) -> str:
    unit = min(max(len(str(number)) - 1, 0) // 3, 4)
    return f"{number / 1000**unit:,.1f} {'KMGT'[unit - 1]}B" if unit else count(number, "byte")
