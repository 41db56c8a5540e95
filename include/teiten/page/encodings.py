"""The web's character encodings under their WHATWG names, with the supersets that browsers use for them."""

import codecs
from functools import cache
from io import TextIOWrapper
from typing import IO

import webencodings

_CODECS = {"shift_jis": "cp932", "big5": "big5hkscs", "euc-kr": "cp949"}
# Python follows the JIS table for these characters, and browsers follow Windows.
_JIS_TO_WINDOWS = dict(zip("\u301c\u2016\u2212\xa2\xa3\xac", "\uff5e\u2225\uff0d\uffe0\uffe1\uffe2", strict=True))
_VENDOR_ROWS = (13, 89, 90, 91, 92)


_DECODERS = {
    "euc-jp": ("euc_jp", "teiten.euc-jp"),
    "iso-2022-jp": ("iso2022_jp_ext", "replace"),
    "gbk": ("gb18030", "teiten.gbk"),
    "gb18030": ("gb18030", "teiten.gbk"),
    "big5": ("big5hkscs", "teiten.big5"),
}


def decode(content: bytes, encoding: str) -> str:
    if encoding not in _DECODERS:
        return _codec(encoding).decode(content, "replace")[0]
    text = content.decode(*_DECODERS[encoding])
    return _as_windows(text) if encoding.endswith("-jp") else text


def text_stream(stream: IO[bytes], encoding: str) -> IO[str]:
    """Without a byte order mark, and with its line endings as they are."""
    name, errors = _DECODERS.get(encoding) or (_codec(encoding).name, "replace")
    text = TextIOWrapper(stream, name, errors, newline="")
    if text.read(1) != "\ufeff":
        text.seek(0)
    return text


def encode(text: str, encoding: str) -> bytes:
    """Raises UnicodeEncodeError for a character that the encoding lacks."""
    if encoding == "euc-jp":
        return b"".join(_euc_jp_codes().get(character) or character.encode("euc_jp") for character in text)
    if encoding == "shift_jis":
        return b"".join(_ibm_codes().get(character) or character.encode("cp932") for character in text)
    if encoding == "gbk":
        return b"\x80".join(part.encode("gbk") for part in text.split("€"))
    return _codec(encoding).encode(text)[0]


def _codec(encoding: str) -> codecs.CodecInfo:
    return codecs.lookup(_CODECS[encoding]) if encoding in _CODECS else webencodings.lookup(encoding).codec_info  # type: ignore[union-attr]


def _as_windows(text: str) -> str:
    for jis, windows in _JIS_TO_WINDOWS.items():
        text = text.replace(jis, windows)
    return text


def _cp932_at(row: int, cell: int) -> tuple[bytes, str]:
    """The code and the character at a place in the JIS table, or U+FFFD where it is empty."""
    lead, trail = divmod((row - 1) * 94 + cell - 1, 188)
    code = bytes([lead + (0x81 if lead < 0x1F else 0xC1), trail + (0x40 if trail < 0x3F else 0x41)])
    return code, code.decode("cp932", "replace")[0]


@cache
def _euc_jp_codes() -> dict[str, bytes]:
    codes = {windows: jis.encode("euc_jp") for jis, windows in _JIS_TO_WINDOWS.items()}
    for row in (2, *_VENDOR_ROWS):  # row 2 holds the standard codes of some signs that row 13 repeats
        for cell in range(1, 95):
            codes.setdefault(_cp932_at(row, cell)[1], bytes([row + 0xA0, cell + 0xA0]))
    del codes["\ufffd"]
    return codes


@cache
def _ibm_codes() -> dict[str, bytes]:
    """cp932 has these characters twice. Python writes NEC's copy, and browsers IBM's."""
    places = (_cp932_at(row, cell) for row in range(115, 120) for cell in range(1, 95))
    return {character: code for code, character in places if character.encode("cp932", "replace")[0] in (0xED, 0xEE)}


def _euc_jp_vendor(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    pair = error.object[error.start : error.start + 2]
    if len(pair) == 2 and all(0xA1 <= byte <= 0xFE for byte in pair):
        return _cp932_at(pair[0] - 0xA0, pair[1] - 0xA0)[1], error.start + 2
    return "\ufffd", error.start + 1


def _gbk_euro(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return "€" if error.object[error.start] == 0x80 else "\ufffd", error.start + 1


def _big5_windows(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    character = error.object[error.start : error.start + 2].decode("cp950", "replace")[0]
    return character, error.start + (1 if character == "\ufffd" else 2)


codecs.register_error("teiten.euc-jp", _euc_jp_vendor)
codecs.register_error("teiten.gbk", _gbk_euro)
codecs.register_error("teiten.big5", _big5_windows)
