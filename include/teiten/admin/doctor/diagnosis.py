"""One thing that `teiten doctor` looked at."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from teiten.errors import TeitenError

Severity = Literal["ok", "warning", "failed"]


class Diagnosis(NamedTuple):
    subject: str
    status: Severity
    detail: str


def diagnosis_of(subject: str, attempt: Callable[[], str]) -> Diagnosis:
    try:
        return Diagnosis(subject, "ok", attempt())
    except TeitenError as error:
        return Diagnosis(subject, "failed", str(error))
