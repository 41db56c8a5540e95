"""Which class names and ids say what an element is, and so outlast a deployment of the shop."""

import re
from functools import lru_cache

from teiten.page.markup import Element

ASIDE_TAGS = ("aside", "nav", "footer")
ASIDE_WORDS = re.compile(
    r"recommend|related|similar|up-?sell|cross-?sell|recent|suggest|ranking|osusume|best-?sellers|mini-?cart"
    r"|breadcrumb|(?<![a-z])(?:also|recs|reco)(?![a-z])",
    re.I,
)
FORMER_WORDS = re.compile(r"(?<![a-z])(?:old|was|strike\w*|compare|rrp|msrp|original|before|line-through)(?![a-z])")

_PLAIN = re.compile(r"[^\W\d][\w-]*")
_FRAMEWORK = re.compile(r"(?:css|sc|jsx|svelte|emotion|astro|tw|ng-tns)-|(?:jss|ember|yui_?|ext-gen|mui-)\d|:|_ng")
_MODULE = re.compile(r"([A-Za-z][A-Za-z_-]*[A-Za-z](?:___|__|--|_|-))([A-Za-z0-9_-]{5,10})")
_STATE = re.compile(
    r"^(?:is|has|no|not|ng)[-_]|(?:^|[-_])(?:in[-_]?stock|out[-_]?of[-_]?stock|sold[-_]?out|(?:un)?available|active"
    r"|selected|checked|disabled|enabled|hidden|visible|open|closed|loaded|lazyloaded|loading|odd|even|first|last"
    r"|on[-_]?sale|success|danger|warning|ok|red|green|in|out|on|off)$|^(?:current|sale|new|show|one|two|three|four|five)$",
    re.I,
)
_UTILITY = re.compile(
    r"(?:[mp][trblxyse]?|[whzd]|gap|col|cols|row|span|offset|order|grid|space|text|font|fw|fs|bg|border|rounded|shadow"
    r"|flex|items|justify|align|self|leading|tracking|opacity|overflow|object|aspect|max|min|top|left|right|bottom"
    r"|float|pull|inline|position|cursor|ring|divide|whitespace|line|transition|duration|fa|u|uk|small|medium|large"
    r"|margin|padding|sr|mar|pad)-.+|[mp][trblxy]?\d+|(?:col|span|h|w|fs|f)\d+"
    r"|row|col|cols?umns?|container(?:-fluid)?|wrap|wrapper|inner|outer|clearfix|cf|flex|grid|block|inline|relative"
    r"|absolute|fixed|sticky|bold|italic|underline|uppercase|lowercase|capitalize|truncate|rounded|shadow|border|group"
    r"|left|right|center|small|large|big|lead|muted|fa|icon|btn|btn-(?:primary|secondary|default|block|lg|sm)"
    r"|img-(?:fluid|responsive)|lazy(?:load)?|transition|antialiased|grow|shrink|tabular-nums|list-(?:none|unstyled)"
)


@lru_cache(maxsize=20_000)
def is_generated(name: str) -> bool:
    """Made by a build tool, or numbered for one item."""
    if _UTILITY.fullmatch(name):
        return False
    parts = re.split(r"[-_]+", name)
    return bool(_FRAMEWORK.match(name) or re.search(r"\d{3}|[-_]\d+$", name)) or any(map(_is_hash, parts))


def _is_hash(part: str) -> bool:
    if len(part) < 5 or not part.isascii():
        return False
    if re.search(r"\d", part):
        return not re.fullmatch(r"[A-Za-z][a-z]+(?:[A-Z][a-z]+)*\d{1,2}|[a-z]{2,}2[a-z]{3,}", part)
    if part.islower() or part.isupper():
        return not re.search(r"[aeiouy]", part, re.I)
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", part)
    odd = [word for word in words if len(word) < 3 or not re.search(r"[aeiouy]", word, re.I)]
    return len(part) <= 8 and len(odd) * 2 >= len(words) and max(map(len, words), default=0) < 5


@lru_cache(maxsize=20_000)
def is_stable(name: str) -> bool:
    return bool(_PLAIN.fullmatch(name)) and not (is_generated(name) or _STATE.search(name) or _UTILITY.fullmatch(name))


@lru_cache(maxsize=20_000)
def stem_of(name: str) -> str | None:
    """The part that a person wrote of a name such as Price_amount__x7Kq2."""
    parts = _MODULE.fullmatch(name)
    if not parts or _FRAMEWORK.match(name) or not is_generated(name) or parts[2].isdecimal():
        return None
    return parts[1] if len(parts[1]) > 4 and is_stable(parts[1].rstrip("_-")) else None


def names_of(element: Element) -> str:
    return f"{element.get('id', '')} {element.get('class', '')}"


def is_aside(element: Element) -> bool:
    """Whether it stands in a menu or among recommendations."""
    return any(
        outer.tag in ASIDE_TAGS or (outer.tag not in ("body", "html") and ASIDE_WORDS.search(names_of(outer)))
        for outer in (element, *element.iterancestors())
    )
