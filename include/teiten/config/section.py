"""What every part of a site file is built from."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from difflib import get_close_matches
from typing import Annotated, Any

import regex
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

_DURATION = re.compile(r"(\d+(?:\.\d+)?)\s*(ms|s|sec|seconds?|m|min|minutes?|h|hours?)")
_GROUPED = re.compile(r"[1-9]\d{0,2}(,\d{3})+(\.\d+)?")


class Section(BaseModel):
    """The base of every part of a site file.

    Scalars arrive as the text that was typed, and take their type from the key that holds them.
    """

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


def closest(word: str, known: list[str]) -> str | None:
    return next(iter(get_close_matches(word.lower(), known, n=1)), None)


def nearest(word: str, known: list[str]) -> str:
    return f' Did you mean "{close}"?' if (close := closest(word, known)) else ""


def space_wanted(text: str) -> str:
    """The remedy if the text is a key and its value with no space between them, which YAML takes for one word."""
    found = re.match(r"(?!https?://)([a-z_]+):([^\s:].{0,39})", text)
    return f'put a space after the colon, as in "{found[1]}: {found[2]}"' if found else ""


@contextmanager
def within_limits() -> Iterator[None]:
    """The parsers of selectors and regexes recurse."""
    try:
        yield
    except (RecursionError, OverflowError):
        raise ValueError("it is nested too deeply, or is too long") from None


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


@within_limits()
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


class ConflictError(ValueError):
    """Keys that are each fine, and wrong together. `path` leads to the one whose line to name."""

    def __init__(self, path: tuple[str | int, ...], message: str) -> None:
        super().__init__(message)
        self.path = path
