"""Finds the figures in a text, each with its currency signs."""

import re
from dataclasses import dataclass
from itertools import pairwise

from teiten.extract.types.currency import ONLY_AFTER, SIGN
from teiten.extract.types.number import FIGURE
from teiten.extract.words import Vocabulary

_SIGN_BEFORE = re.compile(rf"(?:({SIGN.pattern}) ?)??({SIGN.pattern})[.:]? ?\Z")
_SIGN_AFTER = re.compile(rf"(?:[.,:][-–—]{{1,2}})? ?({SIGN.pattern})(?: ?([A-Z]{{3}})\b(?! ?\d))?")
_NO_CENTS = re.compile(r"[.,:][-–—]")
_THOUSANDS = re.compile(r"\d{1,3}(?:\.\d{3}[,:]|,\d{3}[.:])")
_CENTS_AFTER_SIGN = re.compile(r"€(?:(\d\d)(?![\d.,]| ?[€%])| (\d\d)(?![\d.,]| ?(?!TTC|HT)[\w€%/-]))")
_SPACED_CENTS = re.compile(rf"(?: ([.,]) ?|([.,]) )(\d\d)(?= ?(?:{SIGN.pattern})(?! ?\d)|$)", re.M)
_SIZE = re.compile(r" \d{3}(?= ?(?:g|ml|mg|[cm]m|pcs|count|pack|sold|reviews|points)\b)")
_TAXED_TWIN = re.compile(r" ?\(?税込み?(?:価格)?[ :]*")


@dataclass(slots=True, eq=False)
class Figure:
    """A number in a text and, once it is known to be money, what kind of amount it is."""

    digits: str
    at: int  # where they begin
    start: int  # with its signs
    end: int
    signs: list[str]
    role: str = "paid"
    words: str = ""  # that give it another role than "paid"
    words_at: int = 0
    said: bool = False  # words or markup call it today's price
    labelled: bool = False  # words call it a price
    taxed: bool = False
    untaxed: bool = False
    struck: bool = False
    by_name: bool = False  # it has its role from a class name alone
    bracketed: bool = False
    ends_range: bool = False
    joined: bool = False  # nothing stands between it and the amount before


def figures_in(text: str, start: int = 0, end: int | None = None) -> list[Figure]:
    figures: list[Figure] = []
    end = len(text) if end is None else end
    while match := FIGURE.search(text, start, end):
        figure = Figure(match[0], match.start(), match.start(), match.end(), [])
        earliest = max(figures[-1].end if figures else 0, figure.start - 12)
        before = _SIGN_BEFORE.search(text, earliest, figure.start)
        if before and before[2] not in ONLY_AFTER:
            figure.start, figure.signs = before.start(), [sign for sign in before.groups() if sign]
        if not _with_cents(figure, text):
            _with_sign_after(figure, text)
        figures.append(figure)
        start = figure.end
    return figures


def share_signs(figures: list[Figure], text: str, words: Vocabulary) -> None:
    """One sign can serve both ends of a range, and a price with its tax in brackets."""
    for first, second in pairwise(figures):
        gap = text[first.end : second.start].lower()
        if len(gap) > 20 or bool(first.signs) == bool(second.signs):
            continue
        if not first.signs and is_range(gap, words) and len(first.digits) + 2 > len(second.digits):
            before = text[max(first.start - 20, 0) : first.start].rpartition("\n")[2].lower()
            if " " not in gap or not words.pattern("filler").sub("", before).strip(" :"):
                first.signs = second.signs
        elif first.signs and _TAXED_TWIN.fullmatch(gap) and text[second.end : second.end + 1] != "%":
            second.signs = first.signs


def is_range(gap: str, words: Vocabulary) -> bool:
    word = re.sub(r"\([^()]*\)", "", gap).strip()
    return word in ("-", "–", "—", "~") or bool(word and "\n" not in gap and words.pattern("range").fullmatch(word))


def _with_cents(figure: Figure, text: str) -> bool:
    """Takes in cents that stand apart, as in 19€99 and 64, 90 TL. Says whether that took in the sign too."""
    if figure.signs and (size := _SIZE.search(text, figure.at, figure.end + 9)) and size.end() == figure.end:
        figure.digits, figure.end = text[figure.at : size.start()], size.start()
    if figure.digits[-3:-2] == "'" and figure.digits.count("'") == 1:  # as Spanish shops write 39'99
        figure.digits = figure.digits.replace("'", ",")
    if not re.fullmatch(r"\d+|\d{1,3}(?:[ .]\d{3})+", figure.digits):
        return False
    if not figure.signs and (cents := _CENTS_AFTER_SIGN.match(text, figure.end)):
        figure.digits, figure.end, figure.signs = f"{figure.digits},{cents[1] or cents[2]}", cents.end(), ["€"]
        return True
    if cents := _SPACED_CENTS.match(text, figure.end):
        figure.digits, figure.end = f"{figure.digits}{cents[1] or cents[2]}{cents[3]}", cents.end()
    return False


def _with_sign_after(figure: Figure, text: str) -> None:
    if (dash := _NO_CENTS.match(text, figure.end)) and _THOUSANDS.fullmatch(figure.digits + dash[0][0]):
        figure.digits = re.sub("[.,]", "", figure.digits)  # in 1.999,- the second mark is the decimal one
    after = _SIGN_AFTER.match(text, figure.end)
    if after and not _belongs_to_next(after, figure, text):
        coded = after[2] and SIGN.fullmatch(after[2])
        figure.end = after.end() if coded else after.end(1)
        figure.signs += [after[1], after[2]] if coded else [after[1]]
    elif dash:
        figure.end = dash.end()
        figure.signs = figure.signs or ["kr"] * (dash[0][0] == ":")


def _belongs_to_next(sign: re.Match[str], figure: Figure, text: str) -> bool:
    """Whether a sign between two figures goes with the second, as in "pack of 2 €5" and unlike "5 € 2 pieces"."""
    if sign[1] in ONLY_AFTER:
        return False
    spaced = text.startswith(" ", sign.end())
    following = FIGURE.match(text, sign.end() + spaced)
    if following is None:
        return bool(figure.signs and not sign[1].isalpha())
    if figure.signs:
        return not (sign[1].isalpha() and not figure.signs[-1].isalpha())
    if _SIGN_AFTER.match(text, following.end()):
        return False
    return not spaced or (figure.digits.isdecimal() and not following[0].isdecimal())
