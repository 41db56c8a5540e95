"""What shops write beside amounts and about stock: a file of phrases for each language, and the site's own.

Phrases are matched in lower case, and those of every language on every page, since pages often declare the wrong one.
docs/reference/offers.md gives their syntax. The bundled files also use <word>, <tax>, <date>, <month>, <open> for a
bracket, and <first> where no word may come before.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from copy import copy
from functools import cache, cached_property
from importlib.resources import files

from ruamel.yaml import YAML

from teiten.config.words import Words
from teiten.extract.types.date import MONTH
from teiten.extract.types.number import plain

_LETTER = "[a-zà-öø-ɏά-џ]"  # of the scripts that put spaces between words
EDGE = f"(?:(?<!{_LETTER})|(?!{_LETTER}))"
_DATE = (
    rf"(?:[a-zäé]+day,? )?(?:\d{{1,2}}(?:st|nd|rd|th|er|\.)? ?(?:of |de )?(?:{MONTH})|(?:{MONTH})\.? \d+"
    r"|\d{1,2}[./]\d{1,2}[./]\d*|\d{4}-\d\d[-\d]*|\d\d?/\d\d?\b)"
)
_TOKENS = {
    "...": ".{0,40}?",
    "*": f"{_LETTER}*",
    "(": "(?:",
    ")": ")",
    "|": "|",
    " ": "[ -]{0,2}",
    ".": r"\.?",
    ":": " ?:",
    "<n>": r"(?<![\d.,])(?!1(?!\d))\d+",
    "<open>": r"\(",
    "<first>": r"(?<![^\W\d] )",
    "<word>": f"{_LETTER}+",
    "<date>": _DATE,
    "<month>": f"(?:{MONTH})",
}
_TOKEN = re.compile(r"\.\.\.|<\w+>|.")


@cache
def _bundled() -> dict[str, list[str]]:
    phrases: dict[str, list[str]] = defaultdict(list)
    for file in sorted(files(__name__).iterdir(), key=str):
        if file.name.endswith(".yaml"):
            for kind, written in YAML(typ="safe").load(file.read_text("utf-8")).items():
                phrases[kind] += written
    return phrases


class Vocabulary:
    """The phrases, as regexes. Each is compiled when it is first needed."""

    def __init__(self, own: Words) -> None:
        self._own = {kind: [plain(phrase).lower() for phrase in phrases] for kind, phrases in own}
        self._bundled: dict[str, list[str]] | None = None  # read when they are first needed
        self._compiled: dict[str, re.Pattern[str]] = {}

    def anywhere(self, kind: str) -> str:
        return self._any(phrase.replace("_", " ").strip() for phrase in self._phrases(kind))

    def before(self, kind: str) -> str:
        """The phrases that lead up to the thing that they speak of. One with no _ may stand on either side."""
        phrases = (phrase for phrase in self._phrases(kind) if phrase.endswith("_") or "_" not in phrase)
        return self._any(phrase.rstrip("_ ") for phrase in phrases)

    def after(self, kind: str) -> str:
        phrases = (phrase for phrase in self._phrases(kind) if phrase.startswith("_") or "_" not in phrase)
        return self._any(phrase.lstrip("_ ") for phrase in phrases)

    def around(self, kind: str) -> list[tuple[str, str]]:
        """Both halves of the phrases that have words on either side."""
        halves = (phrase.partition("_") for phrase in self._phrases(kind))
        return [(self._any([one.strip()]), self._any([other.strip()])) for one, _, other in halves if one and other]

    def pattern(self, kind: str) -> re.Pattern[str]:
        if kind not in self._compiled:
            self._compiled[kind] = re.compile(self.anywhere(kind))
        return self._compiled[kind]

    @cached_property
    def own(self) -> "Vocabulary":
        """The site's phrases alone, which come before the others."""
        alone = copy(self)
        alone._bundled, alone._compiled = {}, {}
        return alone

    def _phrases(self, kind: str) -> list[str]:
        return [*self._own.get(kind, ()), *(_bundled() if self._bundled is None else self._bundled).get(kind, ())]

    @cached_property
    def _tokens(self) -> dict[str, str]:
        taxes = "|".join(_regex(phrase, _TOKENS) for phrase in _bundled()["tax"])
        return _TOKENS | {"<tax>": rf"(?:\.? ?(?:\d+ ?% ?)?(?:{taxes})\.?)"}

    def _any(self, phrases: Iterable[str]) -> str:
        choices = "|".join(_regex(one, self._tokens) for one in sorted(set(phrases), key=lambda one: (-len(one), one)))
        return f"{EDGE}(?:{choices}){EDGE}" if choices else "(?!)"


def _regex(phrase: str, tokens: dict[str, str]) -> str:
    return "".join(tokens.get(token) or re.escape(token) for token in _TOKEN.findall(phrase))


@cache
def vocabulary(own: Words) -> Vocabulary:
    return Vocabulary(own)


BUNDLED = vocabulary(Words())
