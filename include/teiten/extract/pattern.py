"""A site file's regular expressions, which all run under a time limit."""

from collections.abc import Callable
from typing import Any

import regex

from teiten.config.rule import XPATH_NAMESPACES
from teiten.errors import RunawayError, UnreadableError
from teiten.extract.text import shortened
from teiten.page.markup import Element

TIME_LIMIT = 1.0


class Pattern:
    def __init__(self, pattern: str, flags: int = 0) -> None:
        try:
            self._compiled = regex.compile(pattern, flags)
        except regex.error as error:
            raise UnreadableError(f'"{shortened(pattern)}" is not a regular expression: {error}') from None

    def search(self, text: str) -> regex.Match[str] | None:
        try:
            return self._compiled.search(text, timeout=TIME_LIMIT)
        except TimeoutError:
            raise self._ran_away() from None

    def search_all(self, text: str) -> list[regex.Match[str]]:
        try:
            return list(self._compiled.finditer(text, timeout=TIME_LIMIT))
        except TimeoutError:
            raise self._ran_away() from None

    def replace(self, text: str, replacement: str, count: int) -> str:
        try:
            return self._compiled.sub(replacement, text, count, timeout=TIME_LIMIT)
        except TimeoutError:
            raise self._ran_away() from None
        except (regex.error, IndexError) as error:
            raise UnreadableError(f'"{shortened(replacement)}" is not a replacement: {error}') from None

    def _ran_away(self) -> RunawayError:
        pattern = shortened(self._compiled.pattern)
        return RunawayError(f'the regex "{pattern}" ran for more than {TIME_LIMIT:g} s; make it more specific')


def kept(match: regex.Match[str]) -> str:
    return match.string[slice(*kept_span(match))]


def kept_span(match: regex.Match[str]) -> tuple[int, int]:
    """The first group that took part, or the whole match of a pattern without groups."""
    return next((span for span in match.regs[1:] or match.regs if span[0] >= 0), (0, 0))


def _string(value: Any) -> str:
    first = next(iter(value), "") if isinstance(value, list) else value
    return "".join(first.itertext()) if isinstance(first, Element) else str(first)


def _pattern(pattern: Any, flags: Any) -> Pattern:
    return Pattern(_string(pattern), regex.I if "i" in _string(flags) else 0)


def _test(_: Any, text: Any, pattern: Any, flags: Any = "") -> bool:
    return _pattern(pattern, flags).search(_string(text)) is not None


def _match(_: Any, text: Any, pattern: Any, flags: Any = "") -> list[str]:
    if "g" in _string(flags):
        return [match[0] for match in _pattern(pattern, flags).search_all(_string(text))]
    match = _pattern(pattern, flags).search(_string(text))
    return [match[0], *match.groups("")] if match else []


def _replace(_: Any, text: Any, pattern: Any, flags: Any, replacement: Any) -> str:
    return _pattern(pattern, flags).replace(_string(text), _string(replacement), 0 if "g" in _string(flags) else 1)


# lxml's own re:test, re:match and re:replace have no time limit.
XPATH_FUNCTIONS: dict[tuple[str | None, str], Callable[..., Any]] = {
    (XPATH_NAMESPACES["re"], "test"): _test,
    (XPATH_NAMESPACES["re"], "match"): _match,
    (XPATH_NAMESPACES["re"], "replace"): _replace,
}
