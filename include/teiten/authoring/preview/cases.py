"""Saved cases: a page and the values expected of it, kept beside the site file and run offline."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path
from typing import NamedTuple

import msgspec

from teiten.authoring.preview.sample_pages import SamplePage
from teiten.config.catalogue import Catalogues
from teiten.config.folder import SiteFolder
from teiten.config.site import Site
from teiten.errors import TeitenError, UnreadableError, UsageError
from teiten.extract.python_rule import imported
from teiten.extract.reader import ItemReader
from teiten.extract.shapes import shown
from teiten.model import Fields, Request, digest, from_json, to_json
from teiten.page.document import Page

FORMAT = 1


class _SavedPage(msgspec.Struct):
    file: str  # in UTF-8, so that editors and git can work with it
    url: str


class _Case(msgspec.Struct, omit_defaults=True):
    format: int
    url: str
    day: date
    page: _SavedPage
    items: list[Fields]
    gone: bool = False
    follows: dict[str, _SavedPage] = {}  # by request


class CaseResult(NamedTuple):
    """How one saved case, or a site file, did in `teiten test`."""

    site: str
    case: str
    status: str  # ok, failed or bad
    detail: str


def cases_folder(sites: SiteFolder, site: str) -> Path:
    return sites.path / f"{site}.cases"


def save_case(sites: SiteFolder, site: Site, one: SamplePage, fields: Sequence[str]) -> Path:
    replies: dict[str, Page] = {}

    def followed(request: Request) -> Page | None:
        if reply := one.followed(request):
            replies[request.id] = reply
        return reply

    if not one.page:
        raise UsageError(f"{one.url} did not arrive ({one.error}), so it was not saved.")
    reading = ItemReader(site).read(one.page, one.url, one.day, followed)
    if not (reading.items or reading.gone):
        raise UsageError(f"{one.url} gives no item, so it was not saved. Mend the rules first.")
    name = "-".join(
        [*re.findall(r"[a-z0-9]+", one.url.partition("//")[2].partition("/")[2].lower())[-5:], digest(one.url)[:6]]
    )[-80:]
    folder = cases_folder(sites, site.name)

    def kept(page: Page, suffix: str) -> _SavedPage:
        (file := folder / f"{name}{suffix}.html").write_bytes(page.text.encode())
        return _SavedPage(file.name, page.url)

    items = [{field: value for field, value in item.fields.items() if field in fields} for item in reading.items]
    try:
        folder.mkdir(exist_ok=True)
        follows = {request: kept(page, f"-follow{n}") for n, (request, page) in enumerate(replies.items(), 1)}
        case = _Case(FORMAT, one.url, one.day, kept(one.page, ""), items, reading.gone, follows)
        (file := folder / f"{name}.json").write_bytes(msgspec.json.format(to_json(case)) + b"\n")
    except OSError as error:
        raise TeitenError(f"Cannot write to {folder}: {error.strerror}.") from None
    return file


def run_tests(sites: SiteFolder, names: Sequence[str]) -> Iterator[CaseResult]:
    for name in names:
        try:
            site = sites.load(name)
            for function in (option.python for rule in site.item_fields.values() for option in rule.options()):
                if function:
                    imported(function)
        except (UsageError, UnreadableError) as error:
            yield from (CaseResult(name, "site file", "bad", line) for line in str(error).splitlines())
            continue
        yield CaseResult(name, "site file", "ok", "")
        reader = ItemReader(site)
        for file in sorted(cases_folder(sites, name).glob("*.json")):
            try:
                faults = list(_faults(reader, file))
            except (OSError, ValueError) as error:
                faults = [f"the case cannot be read: {error}"]
            yield CaseResult(name, file.name, "failed" if faults else "ok", "; ".join(faults[:5]))


def catalogue_tests(catalogues: Catalogues, chosen: Sequence[str] | None) -> Iterator[CaseResult]:
    """Of the `chosen` catalogues, and of the chosen sites within any; by default of all."""
    for name in catalogues.names():
        whole = not chosen or name in chosen
        try:
            catalogue = catalogues.load(name)
        except UsageError as error:
            yield from (CaseResult(name, "catalogue", "bad", line) for line in str(error).splitlines() if whole)
            continue
        misfits = list(catalogues.misfits(catalogue))
        for site in sorted({*catalogues.members(catalogue), *(site for site, _ in misfits)}):
            if whole or site in (chosen or ()):
                detail = " ".join(why for one, why in misfits if one == site)
                yield CaseResult(site, f"catalogue {name}", "failed" if detail else "ok", detail)


def _faults(reader: ItemReader, file: Path) -> Iterator[str]:
    case = msgspec.convert(from_json(file.read_text("utf-8-sig")), _Case)
    if case.format > FORMAT:
        raise ValueError(f"it is in format {case.format}; upgrade teiten")

    def opened(saved: _SavedPage | None) -> Page | None:
        return Page(saved.url, file.with_name(saved.file).read_bytes(), "text/html; charset=utf-8") if saved else None

    page = opened(case.page)
    assert page
    reading = reader.read(page, case.url, case.day, lambda request: opened(case.follows.get(request.id)))
    if (len(reading.items), reading.gone) != (len(case.items), case.gone):
        causes = "".join(f"; {f'{p.field}: ' if p.field else ''}{p.message}" for p in reading.problems[:3])
        got, wanted = (
            "gone" if gone else len(items) for gone, items in ((reading.gone, reading.items), (case.gone, case.items))
        )
        yield f"items: got {got}, expected {wanted}{causes}"
        return
    for item, expected in zip(reading.items, case.items, strict=True):
        for name, value in expected.items():
            if (read := item.fields.get(name)) != value:
                yield f'{name}: got "{shown(read)}", expected "{shown(value)}"'
