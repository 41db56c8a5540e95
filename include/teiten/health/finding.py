"""One thing that is wrong with a day's values."""

from typing import NamedTuple


class Finding(NamedTuple):
    field: str  # empty where it concerns whole items
    cause: str
    evidence: str
