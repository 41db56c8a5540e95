"""How a text changed, in one line."""

import re

from rapidfuzz.distance import Levenshtein

from teiten.extract.shapes import shown

CONTEXT, LONGEST = 30, 400
_TOKEN = re.compile(r"[A-Za-z0-9\xc0-\u052f]+|.", re.S)  # scripts without spaces go by the character


def text_diff(old: str, new: str) -> str:
    """What went is in [-brackets-] and what came in {+braces+}, with a few words around each."""
    before, after = _TOKEN.findall(old), _TOKEN.findall(new)
    start = _alike(before, after)
    end = _alike(before[start:][::-1], after[start:][::-1])
    a, b = before[start : len(before) - end], after[start : len(after) - end]
    blocks = [(one.a, one.b, one.size) for one in Levenshtein.editops(a, b).as_matching_blocks()]
    # A space or a letter that two rewritten passages happen to share would only chop them up.
    shared = [(i, j, n) for i, j, n in blocks if len("".join(a[i : i + n]).strip()) > 2]
    said, at, to = [_around("".join(before[:start]), lead=False)], 0, 0
    for i, j, n in (*shared, (len(a), len(b), 0)):
        gone, come = "".join(a[at:i]), "".join(b[to:j])
        said += [
            f"[-{shown(gone, LONGEST)}-]" * bool(gone),
            f"{{+{shown(come, LONGEST)}+}}" * bool(come),
            _around("".join(a[i : i + n])),
        ]
        at, to = i + n, j + n
    return "".join([*said, _around("".join(before[len(before) - end :]), tail=False)])


def _alike(one: list[str], other: list[str]) -> int:
    return next((n for n, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), min(len(one), len(other)))


def _around(text: str, lead: bool = True, tail: bool = True) -> str:
    if len(text) <= CONTEXT * (lead + tail) + 3:
        return text
    return f"{text[:CONTEXT] * lead}…{text[-CONTEXT:] * tail}"
