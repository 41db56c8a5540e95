"""One thing that is wrong with a day's values."""

from typing import NamedTuple


class Finding(NamedTuple):
    """One thing that is wrong with a field."""

    field: str  # empty where it concerns whole items
    cause: str
    evidence: str
