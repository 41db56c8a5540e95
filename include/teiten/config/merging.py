"""Joins two edits of one text, line by line. The one well-kept library for this, merge3, is under the GPL."""

from difflib import SequenceMatcher
from typing import NamedTuple

YOURS, BETWEEN, THEIRS = "<<<<<<< yours", "=======", ">>>>>>> theirs"


class _Hunk(NamedTuple):
    start: int
    end: int
    side: int
    lines: list[str]


def merged(base: str, yours: str, theirs: str) -> str:
    """Where both changed the same lines in different ways, both versions stand between the marks that git uses."""
    lines, result, at = base.splitlines(), list[str](), 0
    hunks = sorted(_hunks(lines, yours.splitlines(), 0) + _hunks(lines, theirs.splitlines(), 1))
    while hunks:
        group = [hunks.pop(0)]
        start, end = group[0].start, group[0].end
        while hunks and (hunks[0].start < end or hunks[0].start == hunks[0].end == start):
            end = max(end, hunks[0].end)
            group.append(hunks.pop(0))
        mine, other = (_applied(lines, start, end, [one for one in group if one.side == side]) for side in (0, 1))
        if other in (mine, lines[start:end]) or mine == lines[start:end]:
            both = other if mine == lines[start:end] else mine
        else:
            both = other + mine if start == end else [YOURS, *mine, BETWEEN, *other, THEIRS]
        result += lines[at:start] + both
        at = end
    return "".join(f"{line}\n" for line in result + lines[at:])


def _hunks(base: list[str], edited: list[str], side: int) -> list[_Hunk]:
    found = []
    for kind, start, end, first, last in SequenceMatcher(None, base, edited).get_opcodes():
        if kind == "replace" and end - start == last - first:  # each line was edited in its place
            found += [_Hunk(start + n, start + n + 1, side, [edited[first + n]]) for n in range(end - start)]
        elif kind != "equal":
            found.append(_Hunk(start, end, side, edited[first:last]))
    return found


def _applied(base: list[str], start: int, end: int, hunks: list[_Hunk]) -> list[str]:
    result: list[str] = []
    for hunk in hunks:
        result, start = result + base[start : hunk.start] + hunk.lines, hunk.end
    return result + base[start:end]
