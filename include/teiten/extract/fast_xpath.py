"""Rewrites the commonest kinds of XPath into ones that libxml2 answers sooner, with the same result."""

import re

_TEXT = r"""(?:"[^"]*"|'[^']*')"""
_ATTRIBUTE = r"@[\w-]+"
# Conditions that do not depend on an element's position.
_CONDITION = (
    rf"\[\s*(?:{_ATTRIBUTE}(?:\s*=\s*{_TEXT})?|(?:contains|starts-with)\(\s*{_ATTRIBUTE}\s*,\s*{_TEXT}\s*\))\s*\]"
)
_ANYWHERE = re.compile(rf"//((?:[\w-]+|\*)(?:{_CONDITION})++)(?!\s*\[)")
_ONE_STEP = re.compile(rf"""(?:/descendant|descendant-or-self)::(?:[\w-]+|\*)(?:\[(?:{_TEXT}|[^\[\]"'])*+\])+""")


def fast_xpath(expression: str, *, first: bool) -> str:
    """With `first`, the result may stop after its first match."""
    # libxml2 lists every node of the page for //, and then each one's children.
    if start := _ANYWHERE.match(expression):
        expression = f"/descendant::{start[1]}{expression[start.end() :]}"
    return f"{expression}[1]" if first and _ONE_STEP.fullmatch(expression) else expression
