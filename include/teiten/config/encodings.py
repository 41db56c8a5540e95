"""The names of character encodings, as site files, headers and <meta> tags write them."""

from functools import lru_cache

import webencodings

# Labels that browsers do not know, and that servers take from their programming language.
_ALIASES = {
    "cp932": "shift_jis",
    "sjis-win": "shift_jis",
    "shiftjis": "shift_jis",
    "eucjp": "euc-jp",
    "eucjp-win": "euc-jp",
    "eucjp-ms": "euc-jp",
    "cp51932": "euc-jp",
    "cp936": "gbk",
    "cp949": "euc-kr",
    "cp950": "big5",
    "latin-1": "windows-1252",
}


@lru_cache(maxsize=256)
def named(label: str) -> str | None:
    """The WHATWG name that a label stands for."""
    plain = label.strip().lower().replace("_", "-")
    if not plain.isascii():
        return None
    found = webencodings.lookup(label) or webencodings.lookup(_ALIASES.get(plain, plain))
    return found.name if found and found.name not in ("replacement", "x-user-defined") else None
