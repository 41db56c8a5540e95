"""Decides a page's encoding: as a browser does, except where the bytes contradict the header and the meta tag.

Japanese shops often declare the wrong one, and no library weighs a label against the bytes, so that part is done here.
"""

import re

import webencodings

from teiten.config.encodings import named
from teiten.page.encodings import decode

_JAPANESE = ("shift_jis", "euc-jp")
_MULTIBYTE = (*_JAPANESE, "gbk", "gb18030", "big5", "euc-kr")
_WESTERN = "windows-1252"
_GUESSABLE = (*_MULTIBYTE, "koi8-r", *(f"windows-{number}" for number in (1251, 1253, 1255, 1256, 874)))
_LABELS = {"cp874": "windows-874", "euc-jis-2004": "euc-jp", "shift-jis-2004": "shift_jis", "johab": "euc-kr"}
_SAMPLE = 8 * 1024
_META_WITHIN = 128 * 1024

_CHARSET = re.compile(r"""charset\s*=\s*["']?\s*([\w.:-]{1,40})""", re.I | re.A)
_TAGS = re.compile(rb"<(?:!--.*?(?:-->|\Z)|script\b.*?(?:</script|\Z)|(meta[\s/][^<>]*))", re.I | re.S)
_DECLARES = re.compile(r"""http-equiv\s*=\s*["']?content-type|^meta(?:[^"']|"[^"]*"|'[^']*')*?\bcharset""", re.I)
_XML = re.compile(rb"""\s*<\?xml[^>]{0,100}?encoding\s*=\s*["']([\w.:-]{1,40})""")
_KANA = re.compile("[ぁ-ヶ]")
_YEN = re.compile(r"\d ?円")


def encoding_of(content: bytes, content_type: str = "", given: str | None = None) -> str:
    """The WHATWG name of the encoding, in lower case. `given` counts for whatever is not UTF-8."""
    if (marked := webencodings.decode(content[:3], _WESTERN)[1].name) != _WESTERN:
        return marked
    header = _charset(content_type)
    if content.startswith((b"<\0", b"\0<")) and b"\0" in content[2:4]:
        return "utf-16le" if content[0] else "utf-16be"
    if header and header.startswith("utf-16"):
        if b"\0" in content:
            return header
        header = None
    if content.isascii():
        escaped = b"\x1b" in content and (b"\x1b$B" in content or b"\x1b$@" in content)
        return "iso-2022-jp" if escaped else given or header or _meta(content) or "utf-8"
    if _is_utf8(content):
        label = given or header
        return label if label and _utf8_by_chance(content, label) else "utf-8"
    return given or _weighed(content, [name for name in (header, _meta(content)) if name])


def _charset(text: str) -> str | None:
    match = _CHARSET.search(text)
    return named(match[1]) if match else None


def _meta(content: bytes) -> str | None:
    found = None
    for match in _TAGS.finditer(content, 0, _META_WITHIN):
        tag = (match[1] or b"").decode("latin-1")
        if (found := _charset(tag)) and _DECLARES.search(tag):
            break
    else:
        xml = _XML.match(content)
        found = named(xml[1].decode()) if xml else None
    # A tag that can be read as ASCII is not in UTF-16, whatever it says.
    return "utf-8" if found and found.startswith("utf-16") else found


def _is_utf8(content: bytes) -> bool:
    try:
        content.decode()
    except UnicodeDecodeError:
        return False
    return True


def _utf8_by_chance(content: bytes, header: str) -> bool:
    """A few characters of a two-byte encoding can be valid UTF-8 too. Real CJK text in UTF-8 has three-byte ones."""
    if header not in _MULTIBYTE or header == "shift_jis" or re.search(rb"[\xe0-\xf4]", content):
        return False
    return "\ufffd" not in decode(content, header)


def _weighed(content: bytes, declared: list[str]) -> str:
    """The encoding of a page that is not valid UTF-8."""
    # Shops cut descriptions in the middle of a character, and paste in text from other systems.
    if _damage(decode(content, "utf-8")) <= (0.5 if "utf-8" in declared else 0.2):
        return "utf-8"
    # Servers say Latin-1 by default, so any other declaration is the better witness.
    specific = [name for name in declared if name not in ("utf-8", "iso-2022-jp", _WESTERN)]
    sound = [name for name in specific if _damage(decode(content, name)) <= 0.05]
    # Any bytes are sound in a single-byte encoding, so a multibyte one that fits says more.
    best = next((name for name in sound if name in _MULTIBYTE), sound[0] if sound else None)
    if best and best not in _JAPANESE:
        return best
    for name in sorted(_JAPANESE, key=lambda name: name != best):
        if _is_japanese(decode(content, name)):
            return name
    if best or _WESTERN in declared:
        return best or _WESTERN
    return specific[0] if specific else _guessed(content)


def _non_ascii(text: str) -> int:
    return len(text) - len(text.encode("ascii", "ignore"))


def _damage(text: str) -> float:
    return text.count("\ufffd") / max(_non_ascii(text), 1)


def _is_japanese(text: str) -> bool:
    return _damage(text) <= 0.05 and bool(_YEN.search(text) or len(_KANA.findall(text)) * 10 >= _non_ascii(text))


def _guessed(content: bytes) -> str:
    """Western text has its accents one or two at a time. Detectors misread so little of it, as in "£12.99"."""
    runs = re.findall(rb"[\x80-\xff]+", content)
    if sum(len(run) for run in runs if len(run) > 2) * 3 < sum(map(len, runs)):
        return _WESTERN
    import chardet  # slow to import, and seldom needed

    sample = b"\n".join(re.findall(rb"[\x80-\xff][^<>]*", content))[:_SAMPLE]
    guesses = ((one["encoding"] or "").lower() for one in chardet.detect_all(sample, ignore_threshold=True))
    return next((name for one in guesses if (name := named(_LABELS.get(one, one))) in _GUESSABLE), None) or _WESTERN
