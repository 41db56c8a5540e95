"""Takes secrets, and the sessions that they open, out of what a shop sends back."""

import re
from collections import deque
from collections.abc import Iterable
from functools import lru_cache
from html import escape
from json import dumps
from urllib.parse import quote_plus, unquote

from teiten.page.masks import MASK, NUMBER_MASK

LONG = 12  # characters, from which a secret is no part of anything else by chance
_WORD_BEGINS = r"(?:(?<![0-9A-Za-z])|(?<=%[0-9A-Fa-f]{2})|(?<=%25..)|(?<=\\[nrt])|(?<=\\x..)|(?<=\\u....))"
_SECRET_NAMES = ("code", "pin", "pass", "password", "pw", "pwd", "token", "key", "secret", "auth", "bearer")
_GIVEN_AS = r"""(?:\\?["']|&quot;|[ :=]|%(?:25)?3[Dd]|\\u003[Dd]|value|content){1,10}"""
_SESSION_NAME = re.compile(r"sess|sid(?![a-z])|token|auth(?!or)|login|logged|remember|jwt", re.I)
_FOR_FORMS = re.compile("[cx]srf|form_?key|nonce|verification", re.I)  # pages need these, and they open nothing
_KEPT = 16  # values of one cookie, since some shops renew it with each answer


class Masker:
    """Replaces secrets in text and in pages, however they are escaped."""

    def __init__(self, secrets: Iterable[str] = (), names: Iterable[str] = ()) -> None:
        """`names` are those of the parameters, headers and inputs that the secrets are sent in."""
        named = "|".join(map(re.escape, (*_SECRET_NAMES, *names)))
        longest_first = sorted({one.strip() for one in secrets} - {""}, key=len, reverse=True)
        self._masks = [_Mask(secret, named) for secret in longest_first]

    def __bool__(self) -> bool:
        return bool(self._masks)

    def hide(self, text: str) -> str:
        return self.hide_in(text.encode(errors="surrogatepass")).decode(errors="surrogatepass")

    def hide_in(self, content: bytes) -> bytes:
        for mask in self._masks:
            content = mask.over(content)
        return content


class _Mask:
    """A short secret counts only as a whole word, and one that any page might hold only after its name."""

    def __init__(self, secret: str, names: str) -> None:
        before, after = ("", "") if len(secret) >= LONG else (_WORD_BEGINS, "(?![0-9A-Za-z])")
        if len(secret) < 4 or (len(secret) < 6 and re.fullmatch(r"\d+|[A-Z]?[a-z]+", secret)):
            before = rf"(?i:{_WORD_BEGINS}(?:{names})){_GIVEN_AS}"
        self._pattern = f"({before}){''.join(map(_any_spelling, secret))}{after}".encode()
        self._always_holds = max(re.findall("[0-9A-Za-z]+", secret), key=len, default="").encode()
        self._replacement = rb"\g<1>" + (NUMBER_MASK if secret.isdigit() else MASK).encode()

    def over(self, content: bytes) -> bytes:
        return re.sub(self._pattern, self._replacement, content) if self._always_holds in content else content


@lru_cache(256)
def _any_spelling(character: str) -> str:
    """A regex that allows for the escapes of addresses, HTML and JSON."""
    if character.isascii() and character.isalnum():
        return character
    code, plain = ord(character), {character, escape(character), dumps(character)[1:-1], quote_plus(character)}
    percent = "".join(f"%(?:25)*{byte:02x}" for byte in character.encode())
    escapes = rf"(?i:{percent}|\\u{code:04x}|\\x{code:02x}|&#x0*{code:x};|&#0*{code};)"
    if character == " ":  # an address within an address has the + for it escaped in turn
        escapes += f"|{_any_spelling('+')}"
        plain.remove("+")
    return f"(?:{escapes}|" + "|".join(r"\\?" + re.escape(one) for one in sorted(plain, key=len, reverse=True)) + ")"


class Sessions:
    """The session cookies that a shop has given a crawl. Safe to share between threads."""

    def __init__(self) -> None:
        self._values: dict[str, deque[str]] = {}

    def note(self, name: str, value: str, *, at_login: bool = False) -> None:
        """Other cookies hold a currency, or the id of the last product seen, which pages have to keep."""
        value = unquote(value.strip('"'))
        random = len(value) >= 8 and re.search(r"\d[A-Za-z]|[A-Za-z]\d", value) is not None
        named = name in self._values or _SESSION_NAME.search(name)
        if ((named and (random or len(value) >= LONG)) or (at_login and random)) and not _FOR_FORMS.search(name):
            values = self._values.setdefault(name, deque(maxlen=_KEPT))
            if value not in list(values):
                values.append(value)

    def masker(self) -> Masker:
        return _masker_of(frozenset(value for values in list(self._values.values()) for value in list(values)))


@lru_cache(2)
def _masker_of(sessions: frozenset[str]) -> Masker:
    return Masker(sessions)
