"""A rule: where on a page a value is, and what type it has."""

import re
from contextlib import suppress
from datetime import date
from decimal import Decimal
from typing import Annotated, Any, Literal, Self

from cssselect import HTMLTranslator, SelectorError
from lxml import etree
from pydantic import AfterValidator, BeforeValidator, Field, PlainValidator, WithJsonSchema, model_validator

from teiten.config.maps import Map
from teiten.config.section import (
    ConflictError,
    Day,
    OneOrMore,
    Pattern,
    Section,
    Text,
    space_wanted,
    ungrouped,
    within_limits,
)
from teiten.config.xpath import with_plain_names

SOURCES = ("xpath", "css", "label", "schema", "json", "column", "url", "value", "auto", "python", "first_of")
TOTAL_SOURCES = (*SOURCES, "header")
_ATTRIBUTES = {"schema": "schema_", "json": "json_"}  # pydantic's models have methods by those names
Auto = Literal[
    "title", "price", "sku", "brand", "in_stock", "image", "list_price", "gtin", "mpn", "category", "variant"
]
TYPES_BY_NAME = {"price": "price", "list_price": "price", "in_stock": "stock", "url": "url"}
AUTO_TYPES = TYPES_BY_NAME | {"image": "url", "gtin": "gtin"}
_OFTEN_ABSENT = ("list_price", "gtin", "mpn", "category", "variant")
Type = Literal["text", "multiline", "html", "integer", "number", "price", "stock", "url", "date", "gtin"]
XPATH_NAMESPACES = {"re": "http://exslt.org/regular-expressions"}


SPELLING = frozenset({"map", "fold", "unique", "default"})
"""The keys of a field that cannot make it read something else on the page."""


def css_to_xpath(selector: str, *, xml: bool = False) -> str:
    return HTMLTranslator(xhtml=xml).css_to_xpath(selector)


def _check_quotes(expression: str) -> None:
    """CSS takes a curly quote for a letter, and then finds nothing. Between plain quotes it is one."""
    if curly := re.search("[“”„‘’‚«»＂＇]", re.sub(r"""'[^']*'|"[^"]*\"|\\.""", "", expression)):
        raise ValueError(f"{expression[:80]} has the curly quote {curly[0]}; use ' or \"")


@within_limits()
def _xpath(expression: str) -> str:
    _check_quotes(expression)
    if expression.partition(":")[0] in SOURCES and (wanted := space_wanted(expression)):
        raise ValueError(wanted)
    if re.fullmatch(r"[a-z][a-z0-9]*(\.[\w-]+)+", expression):  # XPath reads the dots as part of a tag's name
        raise ValueError(f"a bare rule is XPath. For a CSS selector, write {{css: {expression}}}")
    try:
        etree.XPath(with_plain_names(expression), namespaces=XPATH_NAMESPACES)(etree.Element("html"))
    except (etree.XPathError, ValueError) as error:
        hint = " For a CSS selector, write {css: ...}." if _looks_like_css(expression) else ""
        raise ValueError(f'"{expression[:200]}" is not XPath ({error}).{hint}') from None
    return expression


def _looks_like_css(expression: str) -> bool:
    try:
        css_to_xpath(expression)
    except SelectorError:
        return False
    return True


@within_limits()
def _css(selector: str) -> str:
    _check_quotes(selector)
    try:
        etree.XPath(with_plain_names(css_to_xpath(selector)))(etree.Element("html"))
    except (SelectorError, etree.XPathError) as error:
        hint = " For an attribute, use XPath, as in //img/@src." if "::" in selector else ""
        hint = " Leave ::text out: a rule reads an element's text anyway." if selector.endswith("::text") else hint
        raise ValueError(f'"{selector[:200]}" is not a CSS selector ({error}).{hint}') from None
    return selector


@within_limits()
def _json(path: str) -> str:
    import jmespath

    _check_quotes(re.sub("`[^`]*`", "", path))
    try:
        jmespath.compile(path)
    except ValueError as error:
        hint = " Leave the leading $. out." if path.startswith("$") else ""
        raise ValueError(f'"{path}" is not a JMESPath ({str(error).splitlines()[0].rstrip(":")}).{hint}') from None
    return path


Css = Annotated[Text, AfterValidator(_css)]


def _dotted(name: str) -> str:
    if not re.fullmatch(r"\w+(\.\w+)+", name):
        raise ValueError(f'"{name}" is not a module and a function, such as my_rules.price')
    return name


def _bound(value: Any) -> Decimal | date:
    text = str(ungrouped(value))
    with suppress(ArithmeticError):
        if Decimal(text).is_finite():
            return Decimal(text)
    with suppress(ValueError):
        return date.fromisoformat(text)
    raise ValueError(f'"{text}" is neither a number nor a date')


Bound = Annotated[Decimal | date, PlainValidator(_bound), WithJsonSchema({"type": "number"})]


class Rule(Section):
    """Where on a page a value is."""

    xpath: Annotated[Text, AfterValidator(_xpath)] | None = None
    css: Css | None = None
    label: Text | None = None
    """The value beside this label, in a table, a <dl> or "label: value" text."""
    schema_: Text | None = Field(None, alias="schema")
    """A schema.org property of the page's product, from JSON-LD, microdata, RDFa or OpenGraph."""
    json_: Annotated[Text, AfterValidator(_json)] | None = Field(None, alias="json")
    """A JMESPath into a JSON reply, or into the JSON in a page's scripts."""
    column: Text | None = None
    """A feed's column."""
    url: Pattern | None = None
    """A regex on the page's address."""
    value: Text | None = None
    """A constant."""
    auto: Auto | None = None
    """What teiten finds with no rule."""
    python: Annotated[str, AfterValidator(_dotted)] | None = None
    """A function of yours, as module.function."""
    first_of: Annotated[tuple["Alternative", ...], Field(min_length=1)] | None = None
    """The first of these rules that gives a value."""
    regex: Pattern | None = None
    """Keeps the first group, or the whole match."""

    @model_validator(mode="before")
    @classmethod
    def _bare_string_is_xpath(cls, value: Any) -> Any:
        return {"xpath": value} if isinstance(value, str) else value

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        return self._with_one_of(SOURCES)

    def _with_one_of(self, sources: tuple[str, ...]) -> Self:
        given = [name for name in sources if getattr(self, _ATTRIBUTES.get(name, name)) is not None]
        if len(given) != 1:
            found = f"this one has {' and '.join(given)}" if given else "this one has none"
            raise ValueError(f"a rule needs exactly one of {', '.join(sources)}; {found}")
        return self

    def options(self) -> list["Rule"]:
        """The rule itself, or those under first_of. They take its `regex` unless they have their own."""
        if not self.first_of:
            return [self]
        return [one if one.regex else one.model_copy(update={"regex": self.regex}) for one in self.first_of]

    def applies_on(self, day: date) -> bool:
        return True


class AmountRule(Rule):
    """A rule that also says how figures are written."""

    decimal: Literal[".", ","] | None = None
    """The site's decimal mark, for figures that could be read both ways."""
    divide_by: Annotated[Decimal, BeforeValidator(ungrouped), Field(gt=0)] | None = None
    """For amounts that are given in cents."""


class Alternative(AmountRule):
    """One rule of a `first_of`, with the days on which it applies."""

    since: Day | None = None
    """The first day on which to try it."""
    until: Day | None = None
    """The last."""

    @model_validator(mode="after")
    def _is_not_nested(self) -> Self:
        if self.first_of:
            raise ConflictError(("first_of",), "list these rules in the outer first_of")
        return self

    def applies_on(self, day: date) -> bool:
        return (self.since or day) <= day <= (self.until or day)


Rule.model_rebuild()
AmountRule.model_rebuild()


class LinkRule(Rule):
    """A rule whose matches become addresses."""

    address: Text | None = None
    """Makes an address of what the rule finds, which stands in for {value}."""

    @model_validator(mode="after")
    def _uses_the_value(self) -> Self:
        if self.address and "{value}" not in self.address + (getattr(self, "body", None) or ""):
            raise ConflictError(("address",), "it needs {value}, which stands for what the rule finds")
        return self


class TotalRule(Rule):
    """A rule for the number of items that a list states."""

    header: Text | None = None
    """The name of a response header."""

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        return self._with_one_of(TOTAL_SOURCES)


class FollowRule(LinkRule):
    """A link rule for one more request for each item."""

    body: Text | None = None
    """JSON or a form, with {value}. It makes the request a POST."""

    @model_validator(mode="after")
    def _has_an_address(self) -> Self:
        if self.body and not self.address:
            raise ConflictError(("body",), "add address: to say where it is sent")
        return self


class Rewrite(Section):
    """A replacement of what a regex finds."""

    regex: Pattern
    replacement: str = ""


def _rewrites(value: Any) -> Any:
    """One or a list of them, each a mapping or a pair; or a mapping of plain texts."""
    if isinstance(value, dict) and value.keys().isdisjoint(Rewrite.model_fields):
        plain = {old: "" if new is None else new for old, new in value.items()}
        value = [
            [re.escape(old), new.replace("\\", "\\\\") if isinstance(new, str) else new] for old, new in plain.items()
        ]
    one = not isinstance(value, list | tuple) or (len(value) > 0 and isinstance(value[0], str))
    pairs = [value] if one else value
    return [
        dict(zip(("regex", "replacement"), p, strict=True)) if isinstance(p, list) and len(p) == 2 else p for p in pairs
    ]


Rewrites = Annotated[tuple[Rewrite, ...], BeforeValidator(_rewrites)]


class Constraints(Section):
    """What a value has to satisfy."""

    min: Bound | None = None
    max: Bound | None = None
    matches: Pattern | None = None
    one_of: Annotated[tuple[str, ...], OneOrMore] = ()

    def check_bounds(self, type: Type, path: tuple[str | int, ...]) -> None:
        for name, bound in (("min", self.min), ("max", self.max)):
            fitting = ("date",) if isinstance(bound, date) else ("price", "number", "integer")
            if bound is not None and type not in fitting:
                raise ConflictError((*path, name), f"{bound} can bound only a field of type {' or '.join(fitting)}")


class FieldRule(AmountRule, Constraints):
    """A rule with its field's type and constraints."""

    type: Type = "text"
    many: bool = False
    """Every match, as a list."""
    required: bool = True
    unescape: bool = False
    """Turns HTML's entities, such as &#038;, into their characters."""
    since: Day | None = None
    """The day from which the field exists."""
    from_: Literal["page", "follow", "list"] = Field("page", alias="from")
    """Where it is read: the item's page, the reply to `follow`, or the list that led to the item."""
    exclude: Annotated[tuple[Rule, ...], OneOrMore] = ()
    """Parts of the match to leave out."""
    fold: bool = False
    """Turns full-width letters and half-width kana into their usual forms."""
    replace: Rewrites = ()
    """Plain texts as {FROM: TO}, or pairs of a regex and its replacement."""
    map: Map | None = None
    """One spelling for many: {FROM: TO}, or the name of a shared file."""
    default: str | None = None
    """What is read where the rule finds nothing."""
    unique: bool = False
    """With `many`, drops repeats."""

    @model_validator(mode="after")
    def _options_fit_the_type(self) -> Self:
        if self.unique and not self.many:
            raise ConflictError(("unique",), "it goes with many: true")
        if any(not (one.css or one.xpath) or one.regex for one in self.exclude):
            raise ConflictError(("exclude",), "it takes css or xpath alone; to take words out, use replace")
        divided = self.divide_by or any(one.divide_by for one in self.first_of or ())
        if divided and self.type not in ("price", "number"):
            raise ConflictError(("divide_by",), "only a price or a number can be divided")
        self.check_bounds(self.type, ())
        return self


def with_defaults(fields: Any) -> Any:
    """`price: auto` means {auto: price}. An offer's fields, and what `auto` finds, have their types unasked."""

    def spelt_out(name: str, rule: Any) -> Any:
        rule = (
            {"auto": name}
            if rule == "auto"
            else {"xpath": rule}
            if isinstance(rule, str) and name in TYPES_BY_NAME
            else rule
        )
        if not isinstance(rule, dict):
            return rule
        implied: dict[str, Any] = {"type": TYPES_BY_NAME[name]} if name in TYPES_BY_NAME else {}
        what = name if str(rule.get("auto")).lower() in ("true", "yes") else rule.get("auto")
        if isinstance(options := rule.get("first_of"), list):
            rule = rule | {"first_of": [{"auto": name} if one == "auto" else one for one in options]}
        elif isinstance(what, str):
            implied, rule = {"type": AUTO_TYPES.get(what, "text")}, rule | {"auto": what}
        optional = name in ("list_price", "url") or what in _OFTEN_ABSENT or rule.get("from") == "list"
        return implied | ({"required": False} if optional else {}) | rule

    return {name: spelt_out(name, rule) for name, rule in fields.items()} if isinstance(fields, dict) else fields
