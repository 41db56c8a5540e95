"""What every part of a site file is built from."""

import re
from datetime import date
from difflib import get_close_matches
from typing import Annotated, Any

import regex
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

_DURATION = re.compile(r"(\d+(?:\.\d+)?)\s*(ms|s|sec|seconds?|m|min|minutes?|h|hours?)")
_GROUPED = re.compile(r"[1-9]\d{0,2}(,\d{3})+(\.\d+)?")


class Section(BaseModel):
    """Scalars arrive as the text that was typed, and take their type from the key that holds them."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


def closest(word: str, known: list[str]) -> str | None:
    return next(iter(get_close_matches(word.lower(), known, n=1)), None)


def nearest(word: str, known: list[str]) -> str:
    return f' Did you mean "{close}"?' if (close := closest(word, known)) else ""


def ungrouped(value: Any) -> Any:
    return value.replace(",", "") if isinstance(value, str) and _GROUPED.fullmatch(value) else value


def seconds(value: Any) -> Any:
    if isinstance(value, str) and (match := _DURATION.fullmatch(value)):
        unit = match[2]
        return float(match[1]) * (0.001 if unit == "ms" else {"s": 1, "m": 60, "h": 3600}[unit[0]])
    return ungrouped(value)


def _day(value: Any) -> date:
    try:
        return date.fromisoformat(str(value))
    except ValueError:
        raise ValueError(f'"{value}" is not a date, such as 2026-03-02') from None


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _compiles(pattern: str) -> str:
    try:
        regex.compile(pattern)
    except regex.error as error:
        raise ValueError(f"not a regular expression: {error}") from None
    return pattern


OneOrMore = BeforeValidator(_as_list)
Count = Annotated[int, BeforeValidator(ungrouped), Field(ge=0)]
Seconds = Annotated[float, BeforeValidator(seconds), Field(ge=0, le=7 * 86400)]
Day = Annotated[date, BeforeValidator(_day)]
Share = Annotated[float, Field(ge=0, le=1)]
Pattern = Annotated[str, AfterValidator(_compiles)]
Text = Annotated[str, Field(min_length=1)]


class Conflict(ValueError):
    """Keys that are each fine, and wrong together. `path` leads to the one whose line to name."""

    def __init__(self, path: tuple[str | int, ...], message: str) -> None:
        super().__init__(message)
        self.path = path
