"""A rule: where on a page a value is, and what type it has."""

from decimal import Decimal
from typing import Annotated, Any, Literal, Self

from cssselect import HTMLTranslator, SelectorError
from lxml import etree
from pydantic import AfterValidator, Field, model_validator

from teiten.config.section import Conflict, Pattern, Section, Text

SOURCES = ("xpath", "css", "label", "json")
Type = Literal["text", "integer", "number", "price", "stock", "url", "date"]
XPATH_NAMESPACES = {"re": "http://exslt.org/regular-expressions"}


def css_to_xpath(selector: str) -> str:
    return HTMLTranslator().css_to_xpath(selector)


def _xpath(expression: str) -> str:
    try:
        etree.XPath(expression, namespaces=XPATH_NAMESPACES)(etree.Element("html"))
    except (etree.XPathError, ValueError) as error:
        hint = " For a CSS selector, write {css: ...}." if _looks_like_css(expression) else ""
        raise ValueError(f'"{expression}" is not XPath ({error}).{hint}') from None
    return expression


def _looks_like_css(expression: str) -> bool:
    try:
        css_to_xpath(expression)
    except SelectorError:
        return False
    return True


def _css(selector: str) -> str:
    try:
        etree.XPath(css_to_xpath(selector))(etree.Element("html"))
    except (SelectorError, etree.XPathError) as error:
        hint = " For an attribute, use XPath, as in //img/@src." if "::" in selector else ""
        raise ValueError(f'"{selector}" is not a CSS selector ({error}).{hint}') from None
    return selector


def _json(path: str) -> str:
    import jmespath

    try:
        jmespath.compile(path)
    except ValueError as error:
        hint = " Leave the leading $. out." if path.startswith("$") else ""
        raise ValueError(f'"{path}" is not a JMESPath ({str(error).splitlines()[0].rstrip(":")}).{hint}') from None
    return path


Css = Annotated[Text, AfterValidator(_css)]


class Rule(Section):
    xpath: Annotated[Text, AfterValidator(_xpath)] | None = None
    css: Css | None = None
    label: Text | None = None
    """The value beside this label, in a table, a <dl> or "label: value" text."""
    json_: Annotated[Text, AfterValidator(_json)] | None = Field(None, alias="json")
    """A JMESPath into a JSON reply."""
    regex: Pattern | None = None
    """Keeps the first group, or the whole match."""

    @model_validator(mode="before")
    @classmethod
    def _bare_string_is_xpath(cls, value: Any) -> Any:
        return {"xpath": value} if isinstance(value, str) else value

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        given = [name for name in SOURCES if getattr(self, "json_" if name == "json" else name) is not None]
        if len(given) != 1:
            found = f"this one has {' and '.join(given)}" if given else "this one has none"
            raise ValueError(f"a rule needs exactly one of {', '.join(SOURCES)}; {found}")
        return self


class LinkRule(Rule):
    address: Text | None = None
    """Makes an address of what the rule finds, which stands in for {value}."""

    @model_validator(mode="after")
    def _uses_the_value(self) -> Self:
        if self.address and "{value}" not in self.address + (getattr(self, "body", None) or ""):
            raise Conflict(("address",), "it needs {value}, which stands for what the rule finds")
        return self


class FollowRule(LinkRule):
    body: Text | None = None
    """JSON or a form, with {value}. It makes the request a POST."""

    @model_validator(mode="after")
    def _has_an_address(self) -> Self:
        if self.body and not self.address:
            raise Conflict(("body",), "add address: to say where it is sent")
        return self


class FieldRule(Rule):
    type: Type = "text"
    decimal: Literal[".", ","] | None = None
    """The site's decimal mark, for figures that could be read both ways."""
    divide_by: Annotated[Decimal, Field(gt=0)] | None = None
    """For amounts that are given in cents."""
    required: bool = True
    from_: Literal["page", "follow"] = Field("page", alias="from")

    @model_validator(mode="after")
    def _divides_an_amount(self) -> Self:
        if self.divide_by and self.type not in ("price", "number"):
            raise Conflict(("divide_by",), "only a price or a number can be divided")
        return self
