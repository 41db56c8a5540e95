"""Drafts a watch on the main table or text of a page that is no shop."""

import re
from collections.abc import Iterator

from teiten.authoring.drafting.result import Draft
from teiten.authoring.drafting.text import heading, noted, when_and_in
from teiten.authoring.suggest.evaluate import Written
from teiten.authoring.suggest.link_groups import link_groups_on
from teiten.authoring.suggest.rule_text import rule_text, scalar_text
from teiten.config.site import ITEM_COLUMNS
from teiten.errors import SiteFileError
from teiten.extract.reader import ItemReader
from teiten.extract.text import text_of
from teiten.page.document import Page
from teiten.page.markup import Element
from teiten.pipeline.deployment import Deployment

_SELLS = re.compile(r"(?<![a-z])(?:cart|basket|checkout|warenkorb|panier|carrito|products?|collections)(?![a-z])", re.I)
_STAMP = re.compile(
    r"last (?:updated|modified|checked|reviewed)|updated(?: at| on|:)|generated|as of|最終更新|更新日"
    r"|更新[:：]|現在|時点|stand:|aktualisiert|mis à jour",
    re.I,
)
_FURNITURE = ("nav", "aside", "footer", "form")
_NO_SHOP = "The page seems to sell nothing, so its main {} is watched. For a shop, give a page that lists products."
_SHORTEST = 30


def page_watch(deployment: Deployment, page: Page, url: str, name: str) -> Draft | None:
    links = (link.get("href", "") for link in page.tree.iter("a"))
    if (
        page.is_json
        or page.is_xml
        or any(group.priced for group in link_groups_on(page))
        or any(map(_SELLS.search, links))
    ):
        return None
    if len(text_of(main := _main_of(page.tree))) < _SHORTEST:
        return None
    for what, rules in (("table", list(_of_the_table(main))), ("text", list(_of_the_text(main)))):
        warnings = [_NO_SHOP.format(what)]
        first = heading("Drafted by `teiten new`. Check it with `teiten preview`.", warnings)
        text = "".join(f"{line}\n" for line in (*first, f"pages: {scalar_text(url)}", *when_and_in(None), "", *rules))
        try:
            site = deployment.sites.draft(name, text)
        except SiteFileError:
            continue
        reading = ItemReader(site).read(page, url, deployment.today(site))
        if reading.items and not reading.problems:
            return Draft(name, text, [{"url": url, "fields": item.fields} for item in reading.items[:5]], warnings)
    return None


def _main_of(root: Element) -> Element:
    """The one that is marked as such, or else the smallest that holds most of the words outside links and menus."""
    for marked in (root.findall(".//main"), root.findall(".//*[@role='main']"), root.findall(".//article")):
        if len(marked) == 1:
            return marked[0]
    main = found if (found := root.find("body")) is not None else root
    named, whole = main, _weight(main)
    while (inner := max(main.iterchildren("div", "section", "article"), key=_weight, default=None)) is not None:
        if _weight(inner) < 0.7 * whole:
            break
        main, named = inner, inner if _selector(inner) else named
    return named


def _weight(element: Element) -> int:
    apart = (
        one
        for one in element.iter("a", "header", *_FURNITURE)
        if next(one.iterancestors("a", "header", *_FURNITURE), None) is None
    )
    return len(text_of(element)) - sum(len(text_of(one)) for one in apart)


def _selector(element: Element) -> str:
    """One that selects only this element, or nothing."""
    tag, root = str(element.tag), element.getroottree().getroot()
    names = [
        f"#{element.get('id', '')}",
        tag * (tag != "div"),
        *(f"{tag}.{one}" for one in element.get("class", "").split()),
    ]
    plain = (one for one in names if re.fullmatch(r"#?[A-Za-z][A-Za-z_.-]*", one))
    return next((one for one in (*plain, "[role=main]") if root.cssselect(one) == [element]), "")


def _of_the_text(main: Element) -> Iterator[str]:
    parts: list[Written] = [{"css": tag} for tag in _FURNITURE if main.find(f".//{tag}") is not None]
    for one in main.iterdescendants("p", "div", "span", "small", "time"):
        if (
            len(text := text_of(one)) < 60
            and re.search(r"\d[:/.年月-] ?\d|\d{4}", text)
            and (said := _STAMP.search(text))
        ):
            short = f"string-length(normalize-space()) < {len(text) + 15}"
            parts.append({"xpath": f".//{one.tag!s}[contains(., '{said[0]}') and {short}]"})
    yield from ("fields:", "  title: {xpath: //title, required: false}", "  text:")
    yield from (f"    css: {scalar_text(_selector(main) or 'body')}", "    type: multiline")
    if parts:
        yield noted("    exclude:", "parts that change while the page says the same")
        yield from dict.fromkeys(f"      - {rule_text(part)}" for part in parts)
    yield from ("", noted("watches: {when: changed}", "tells alerts.channels"))


def _of_the_table(main: Element) -> Iterator[str]:
    table = max(main.iter("table"), key=lambda one: len(text_of(one)), default=None)
    if table is None or len(text_of(table)) < 0.4 * _weight(main):
        return
    header, *body = ([text_of(cell) for cell in row.iterchildren("th", "td")] for row in (*table.iter("tr"), table))
    first = table.find(".//tr")
    if first is None or first.find("td") is not None or len(header) < 2 or not all(header):
        return
    names = [re.sub(r"\W+", "_", one.lower()).strip("_")[:60] for one in header]
    names = [f"{name}_" if name in (*ITEM_COLUMNS, "site", "price") else name for name in names]
    rows = [row for row in body if len(row) == len(header)]
    least = 1 + any(re.search(r"\d[/.月-] ?\d|\d{4}", row[0]) for row in rows)  # two notices can share a day
    sizes = (size for size in range(least, len(names) + 1) if len({tuple(row[:size]) for row in rows}) == len(rows))
    key = names[: next(sizes, len(names))]
    within = _selector(table) or f"{_selector(main)} table".strip()
    yield f"rows: {rule_text({'css': f'{within} tr:has(td)'})}"
    yield noted(f"key: [{', '.join(map(scalar_text, key))}]", "what tells one row from another")
    yield noted("# empty: {css: .no-notices}", "what the page shows on a day with no rows")
    yield "fields:"
    for name, label in zip(names, header, strict=True):
        rule: Written = {"label": label}
        yield f"  {scalar_text(name)}: {rule_text(rule if name in key else rule | {'required': False})}"
    yield from ("", noted("watches: [{when: added}, {when: removed}, {when: changed}]", "tells alerts.channels"))
