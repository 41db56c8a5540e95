"""References to secrets, which a site file holds in place of the secrets themselves."""

import re
from typing import Annotated

from pydantic import AfterValidator

from teiten.config.section import Text

REFERENCE = re.compile(
    r"\$\{(?:env:(?P<variable>\w+)|conn:(?P<connection>[\w.-]+?)\.(?P<part>password|login|host|port|schema|extra\.\w+))\}"
)
KEEP_OUT = "keep secrets out of site files: write ${env:NAME} or ${conn:ID.password}"


def _references_are_sound(text: str) -> str:
    if "${" in REFERENCE.sub("", text):
        raise ValueError(
            "a secret is written ${env:NAME} or ${conn:ID.password}; a connection also has"
            " login, host, port, schema and extra.KEY"
        )
    return text


def _refers(text: str) -> str:
    if not REFERENCE.search(text):
        raise ValueError(KEEP_OUT)
    return text


Template = Annotated[Text, AfterValidator(_references_are_sound)]
"""Text that may hold references."""
Secret = Annotated[Template, AfterValidator(_refers)]
"""Text that must."""
