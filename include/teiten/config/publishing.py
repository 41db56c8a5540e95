"""The sections `watches` and `exports`: what a site tells people, and writes out, after each load."""

from collections.abc import Mapping
from datetime import date, timedelta
from decimal import Decimal
from itertools import takewhile
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from teiten.config.address import holds_day, on_day
from teiten.config.rule import Constraints, FieldRule
from teiten.config.secrets import Template
from teiten.config.section import ConflictError, OneOrMore, Section, Text, nearest, ungrouped

FORMATS = {".csv": "csv", ".jsonl": "jsonl", ".ndjson": "jsonl", ".parquet": "parquet"}
_TYPE_WATCHED = dict.fromkeys(("price_falls", "price_rises", "goes_on_sale", "undercut"), "price")
_TYPE_WATCHED |= dict.fromkeys(("back_in_stock", "out_of_stock"), "stock")
_NAME_WATCHED = {"goes_on_sale": "list_price", "undercut": "price"}


def format_of(address: str) -> str | None:
    return next((name for ending, name in FORMATS.items() if address.lower().endswith(ending)), None)


def _share(value: Any) -> Any:
    try:
        return Decimal(value[:-1].strip()) / 100 if isinstance(value, str) and value.endswith("%") else value
    except ArithmeticError:
        return value


class Filter(Constraints):
    """Limits a watch to the items whose field passes."""

    @model_validator(mode="before")
    @classmethod
    def _values_are_one_of(cls, value: Any) -> Any:
        return value if isinstance(value, dict) else {"one_of": value}


class Watch(Section):
    """A kind of change that people want to hear of."""

    when: Literal[
        "added",
        "removed",
        "back_in_stock",
        "out_of_stock",
        "price_falls",
        "price_rises",
        "goes_on_sale",
        "undercut",
        "changed",
    ]
    field: Text | None = None
    """By default the first price or stock field; for `changed`, any."""
    below: Annotated[Decimal, BeforeValidator(ungrouped)] | None = None
    by: Annotated[Decimal, BeforeValidator(_share), Field(gt=0)] | None = None
    """A share of the earlier price, such as 10%."""
    where: dict[Text, Filter] = Field(default_factory=dict)
    channels: Annotated[tuple[Template, ...], OneOrMore] = ()
    """By default alerts.channels."""
    digest: bool = False
    """Keeps its news for one message a night, across all shops."""

    @model_validator(mode="after")
    def _options_fit(self) -> Self:
        if self.when != "price_falls" and self.below is not None:
            raise ConflictError(("when",), "below goes with when: price_falls")
        if self.by and _TYPE_WATCHED.get(self.when) != "price":
            raise ConflictError(("when",), "by goes with price_falls, price_rises, goes_on_sale and undercut")
        if self.by and self.by > 1:
            raise ConflictError(("by",), f"it is a share of the price; write {self.by}% or a figure up to 1")
        if self.when in ("added", "removed", *_NAME_WATCHED) and self.field:
            raise ConflictError(("field",), f"{self.when} is about whole items; use where to pick some")
        return self

    def watched(self, fields: Mapping[str, FieldRule]) -> list[str]:
        """The fields whose values it compares."""
        wanted = _TYPE_WATCHED.get(self.when)
        fitting = [name for name, rule in fields.items() if not wanted or (rule.type == wanted and not rule.many)]
        return [name for name in fitting if _NAME_WATCHED.get(self.when, self.field) in (None, name)][
            : 1 if wanted else None
        ]

    def check(self, fields: Mapping[str, FieldRule], path: tuple[str | int, ...]) -> None:
        named = [(("field",), self.field)] * bool(self.field) + [(("where", name), name) for name in self.where]
        for inner, name in named:
            if name and name not in fields:
                advice = nearest(name, list(fields)) or f" The fields are {', '.join(fields)}."
                raise ConflictError((*path, *inner), f'there is no field "{name}".{advice}')
        if not self.watched(fields):
            needed = f"the field {_NAME_WATCHED[self.when]}," if self.when in _NAME_WATCHED else "a field"
            raise ConflictError((*path, "when"), f"{self.when} needs {needed} of type {_TYPE_WATCHED[self.when]}")
        for name, wanted in self.where.items():
            wanted.check_bounds(fields[name].type, (*path, "where", name))


class Export(Section):
    """A file that is written after each load."""

    to: Text
    """A file or an fsspec address, ending in .csv, .jsonl or .parquet. It may hold {site} and {day}."""
    what: Literal["items", "changes", "updates"] = "items"
    nest: bool = False
    """Puts variants under their product."""

    @model_validator(mode="before")
    @classmethod
    def _bare_string_is_where(cls, value: Any) -> Any:
        return {"to": value} if isinstance(value, str) else value

    @model_validator(mode="after")
    def _has_a_format(self) -> Self:
        if not format_of(self.to):
            raise ConflictError(("to",), "the name has to end in .csv, .jsonl or .parquet")
        if self.nest and self.what != "items":
            raise ConflictError(("nest",), "only items can be nested")
        if "{" in on_day(self.to, date.min).replace("{site}", ""):
            raise ConflictError(("to",), "the placeholders are {site} and {day}, also as in {day:%Y-%m}")
        return self

    def of_site(self, name: str) -> str:
        """The address, with {day} still in it."""
        return self.to.replace("{site}", name)

    def days_covered(self, day: date) -> list[date]:
        """A file of changes that is named for a week, a month or a year holds all its days."""
        if self.what == "items" or not holds_day(self.to):
            return [day]
        name = on_day(self.to, day)
        sides = ((day + timedelta(step * n) for n in range(366)) for step in (-1, 1))
        return sorted({one for side in sides for one in takewhile(lambda one: on_day(self.to, one) == name, side)})
