"""The names in an XPath expression."""

import re
from collections.abc import Callable

_NAME = r"[^\W\d][\w.-]*+"
_NAME_TEST = re.compile(rf""""[^"]*"|'[^']*'|(?<![\w.$-])(?<![^:]:)({_NAME}(?::(?:{_NAME}|\*))?+)(?!\s*(?:\(|::))""")
_OPERATORS = ("and", "or", "div", "mod")


def with_plain_names(expression: str, spelt: Callable[[str], str] = str) -> str:
    """A prefix means what the document means by it, so `g:id` becomes a test of the name as it is written there."""

    def rewritten(found: re.Match[str]) -> str:
        if not found[1] or found[1] in _OPERATORS:
            return found[0]
        if (name := spelt(found[1])).endswith(":*"):
            return f"*[starts-with(name(), '{name[:-1]}')]"
        return f"*[name()='{name}']" if ":" in name else name

    return _NAME_TEST.sub(rewritten, expression)
