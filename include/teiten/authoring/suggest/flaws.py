"""What in a rule's wording will break at the shop's next small change."""

import re

from teiten.authoring.suggest.evaluate import Written
from teiten.authoring.suggest.names import is_generated

SEVERAL_CLASSES = re.compile(r"""@class\s*=\s*(["'])\s*([^"'\s]+(?:\s+[^"'\s]+)+)\s*\1""")
SEVERAL_CLASSES_CSS = re.compile(r"""\[\s*class\s*=\s*(["'])\s*([^"'\s]+(?:\s+[^"'\s]+)+)\s*\1\s*\]""")
_CONTAINED_CLASSES = re.compile(r"""contains\(\s*@class\s*,\s*(["'])\s*([^"'\s]+(?:\s+[^"'\s]+)+)\s*\1\s*\)""")
_QUOTED = re.compile(r""""[^"]*"|'[^']*'""")
_POSITION = re.compile(r"([\w:*-]+|[)\]])\[\s*(?:position\(\)\s*=\s*)?(\d+|last\(\)[^\]]*)\s*\]")
_POSITION_CSS = re.compile(r":(?:nth-[a-z-]+\([^)]*\)|(?:first|last)-(?:child|of-type))")
_NAMES = re.compile(r"""@(?:class|id)\b[^"'\]]*(?:' '\s*\)\s*,\s*)?["']([^"']*)["']""")


def flaws_of(rule: Written) -> list[str]:
    xpath, css = rule.get("xpath") or "", rule.get("css") or ""
    bare_xpath, bare_css = _QUOTED.sub("''", xpath), _QUOTED.sub("''", css)
    flaws = []
    if re.match(r"\s*\(?/html/body/\w", bare_xpath) or re.match(r"\s*(?:html\s*>\s*)?body\s*>.*>", bare_css):
        flaws.append("it is a path from the top of the page, which any new wrapper breaks")
    positions = [match[0].lstrip(")]") for match in _POSITION.finditer(bare_xpath) if not _means_nearest(match)]
    positions += _POSITION_CSS.findall(bare_css) + re.findall(r"\w*\[[1-9]\d*\]", rule.get("json") or "")
    if positions:
        flaws.append(f"{positions[-1]} is a position, and reads something else once a row or a block is added")
    if several := SEVERAL_CLASSES.search(xpath) or _CONTAINED_CLASSES.search(xpath) or SEVERAL_CLASSES_CSS.search(css):
        flaws.append(f'"{several[2]}" is several classes compared as one string, which fails if one is added or moved')
    names = " ".join(_NAMES.findall(xpath)).split() + re.findall(r"[.#]([\w-]+)", re.sub(r"\[[^\]]*\]", "", bare_css))
    if generated := next(filter(is_generated, names), None):
        flaws.append(f'"{generated}" looks generated, so it may differ between items or after the next release')
    return flaws


def _means_nearest(position: re.Match[str]) -> bool:
    """As in following-sibling::td[1] and (//h1)[1], which only say that the first match counts."""
    return position[2] == "1" and (position[1] in ")]" or "::" in position[1])
