"""A title as the words and model numbers by which it is looked for."""

import re
import unicodedata

_KATAKANA = {code: code + 0x60 for code in range(ord("ぁ"), ord("ゖ") + 1)}
_ACCENT = re.compile("[\u0300-\u036f]")
_SALES_TALK = re.compile(
    r"送料(?:無料|込ミ?)|ポイント\d+倍|p\d+倍|アス楽(?:対応)?|即納|(?:国内)?正規品|在庫アリ|メール便(?:可|対応)?|新品"
    r"|\d+% ?off|free (?:shipping|delivery)|\bbrand new\b|^new\b"
)
UNSPACED = "ァ-ヺー々\u3400-\u9fff가-힣"
_RUN = re.compile(rf"(\d+(?:\.\d+)?)|([{UNSPACED}]+)|([^\W\d_{UNSPACED}]+)")
CHUNK = re.compile(r"[a-z0-9]+(?:[-./#][a-z0-9]+)*")
"""Letters and digits as far as the next space."""
_PLUS = re.compile(r"(?<=[a-z\d])\+(?![a-z\d])")
_STEM = re.compile(r"([a-z]+\d[a-z\d]*\d)[a-z]+")
_PARTING = str.maketrans("", "", "-./#")
_FILLERS = frozenset({"a", "an", "and", "the", "of", "in", "with", "w", "for", "to", "by"})
LONGEST = 400


def normal(text: str) -> str:
    """Case, width, accents and the kind of kana make no difference."""
    text = text[:LONGEST]
    if not text.isascii():
        text = unicodedata.normalize("NFKD", re.sub("[™®©]", "", text).replace("″", '"').replace("×", " x "))
        text = unicodedata.normalize("NFC", _ACCENT.sub("", text)).translate(_KATAKANA)
        text = re.sub("[‐‑–—−]", "-", text).replace("”", '"')
    text = _PLUS.sub(" plus", re.sub(r"(?<=\d),(?=\d{3}\b)", "", text.casefold()))
    return _SALES_TALK.sub(" ", text)


def squashed(chunk: str) -> str:
    return chunk.translate(_PARTING)


def terms_of(text: str) -> set[str]:
    """Of normal text. Letters and digits are parted, so that 500GB is 500 GB; unspaced scripts give each two signs."""
    found = set[str]()
    for figure, unspaced, word in _RUN.findall(text):
        if unspaced:
            signs = unspaced.replace("ー", "")
            found.update(signs[at : at + 2] for at in range(max(len(signs) - 1, 1)))
        else:
            found.add(figure or (word[:-1] if len(word) > 3 and word[-1] == "s" and word[-2] != "s" else word))
    found.update(
        whole for one in CHUNK.findall(text) if is_code(whole := squashed(one)) or (whole != one and whole.isalpha())
    )
    return (found | {stem for one in found if not one.isalpha() and (stem := stem_of(one))}) - _FILLERS


def stem_of(code: str) -> str:
    """A model number as far as its last digit, if letters follow that."""
    found = _STEM.fullmatch(code)
    return found[1] if found else ""


_MEASURE = re.compile(
    r"(?:480|576|720|1080|2160)[pi]|(?:\d+x)*\d+(?:x|[kmgt]b(?:ps)?|[kmg]?hz|[cm]?m|[km]?g|[mc]?l|mah|mp|k|w|v|ft|feet|foot|in|inch(?:es)?|oz|lbs?"
    r"|pk|packs?|pcs?|pieces?|ct|count|watts?|rpm|dpi|ppm|bit|pin|ports?|way|channel|ch|cups?|years?|sheets?|pages?|th|nd"
    r"|rd|st|discs?|digits?|keys?|cells?|lines?|speed|buttons?|outlets?|volts?|in1)"
)


def is_code(word: str) -> bool:
    """Whether squashed text could be a model number."""
    if word.isdecimal():
        return len(word) >= 5
    return len(word) >= 3 and not word.isalpha() and not _MEASURE.fullmatch(word)
