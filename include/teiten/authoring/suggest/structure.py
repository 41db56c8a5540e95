"""Rules for markup whose names say nothing. They go by position, so they are a last resort."""

import re
from collections.abc import Iterator
from itertools import islice

from teiten.authoring.suggest.evaluate import Written
from teiten.authoring.suggest.outline import MEANINGFUL, named_steps
from teiten.extract.auto.view import VisiblePage
from teiten.extract.text import tidy
from teiten.page.document import Page
from teiten.page.markup import Element

_FARTHEST, _DEEPEST = 12, 8
_TAG = re.compile(r"[a-z][a-z0-9-]*")


def rules_by_position(element: Element) -> Iterator[Written]:
    """Unverified."""
    if not _TAG.fullmatch(tag := str(element.tag)):
        return
    for words in islice(_words_before(element), 2):
        yield {"xpath": f"//*[text()[normalize-space()='{words}']]/following::{tag}[text()[normalize-space()]][1]"}
    if (heading := element.getroottree().find(".//h1")) is not None:
        for axis in ("following", "preceding"):
            near = list(heading.xpath(f"{axis}::{tag}[position() <= {_FARTHEST}]"))
            if element in near:
                at = near.index(element) + 1 if axis == "following" else len(near) - near.index(element)
                yield {"xpath": f"(//h1)[1]/{axis}::{tag}[{at}]"}
    for count_from in ("", "nth-of-type", "nth-last-of-type"):
        yield from _from_above(element, count_from)


def buy_buttons(page: Page) -> Iterator[Written]:
    """Rules for the product's own, which may be all that shows its stock."""
    for button in page.memo(VisiblePage).buttons[:2]:
        tag = str(button.tag)
        yield from ({"css": step if step[0] == "#" else tag + step} for step in named_steps(button))
        for name in ("name", "type"):
            if re.fullmatch(r"[\w-]+", value := button.get(name, "")):
                yield {"css": f"{tag}[{name}={value}]"}
        if (words := tidy("".join(map(str, button.itertext())))) and "'" not in words:
            yield {"xpath": f"//{tag}[normalize-space()='{words}']"}
        yield from ({"css": f"form {tag}"}, {"css": tag})


def _words_before(element: Element) -> Iterator[str]:
    texts = (tidy(text) for text in reversed(element.xpath("preceding::text()[normalize-space()][position() <= 2]")))
    return (text for text in texts if len(text) <= 30 and not re.search(r"[\d']", text))


def _from_above(element: Element, count_from: str) -> Iterator[Written]:
    steps, inner = list[str](), element
    for outer in islice(element.iterancestors(), _DEEPEST):
        if not _TAG.fullmatch(tag := str(inner.tag)):
            return
        place = 1 + sum(1 for _ in inner.itersiblings(tag, preceding=count_from == "nth-of-type"))
        steps.insert(0, f"{tag}:{count_from}({place})" if count_from and len(outer.findall(tag)) > 1 else tag)
        for anchor in (*named_steps(outer)[:1], *[str(outer.tag)] * (outer.tag in (*MEANINGFUL, "body"))):
            yield {"css": " > ".join([anchor, *steps])}
        inner = outer
