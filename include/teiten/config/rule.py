"""A rule: where on a page a value is, and what type it has."""

from typing import Annotated, Any, Literal, Self

from cssselect import HTMLTranslator, SelectorError
from lxml import etree
from pydantic import AfterValidator, model_validator

from teiten.config.section import Pattern, Section, Text

SOURCES = ("xpath", "css", "label")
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


class Rule(Section):
    xpath: Annotated[Text, AfterValidator(_xpath)] | None = None
    css: Annotated[Text, AfterValidator(_css)] | None = None
    label: Text | None = None
    """The value beside this label, in a table, a <dl> or "label: value" text."""
    regex: Pattern | None = None
    """Keeps the first group, or the whole match."""

    @model_validator(mode="before")
    @classmethod
    def _bare_string_is_xpath(cls, value: Any) -> Any:
        return {"xpath": value} if isinstance(value, str) else value

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        given = [name for name in SOURCES if getattr(self, name) is not None]
        if len(given) != 1:
            found = f"this one has {' and '.join(given)}" if given else "this one has none"
            raise ValueError(f"a rule needs exactly one of {', '.join(SOURCES)}; {found}")
        return self


class FieldRule(Rule):
    type: Type = "text"
    decimal: Literal[".", ","] | None = None
    """The site's decimal mark, for figures that could be read both ways."""
    required: bool = True
