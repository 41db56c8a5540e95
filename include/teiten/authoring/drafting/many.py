"""Drafts sites from a file of addresses: one for each home page, and one watch list for each shop's product pages."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import webencodings

from teiten.authoring.drafting.draft import draft_site, draft_watch_list, save, site_name
from teiten.authoring.drafting.result import Draft
from teiten.authoring.drafting.whole_shop import is_home
from teiten.errors import TeitenError, UsageError
from teiten.output.listing import Row
from teiten.page.address import normalise
from teiten.page.scope import host_of
from teiten.pipeline.deployment import Deployment

COLUMNS = ["address", "site", "result", "detail"]
MAX_BYTES = 1_000_000
MAX_SHOPS = 1000
# A comma or a semicolon ends an address unless it stands within its path or query, between two figures.
_ADDRESS = re.compile(r"""https?://(?:[^\s"'<>,;|、]|(?<=\d),(?=\d+[^\s,;\d.]))+""", re.I)
_QUOTED = re.compile(r'"(https?://[^\s"]+)"', re.I)
_BARE_HOST = re.compile(r"(?<![\w@./-])(?:(?:[a-z0-9-]+\.)+[a-z]{2,}|\d+(?:\.\d+){3})(?![\w@-])", re.I)


def addresses_in(file: Path) -> list[str]:
    """One on each line, in any column. Lines without one, such as headings, are passed over."""
    try:
        with file.open("rb") as opened:
            content = opened.read(MAX_BYTES + 1)
    except OSError as error:
        raise UsageError(f"Cannot read {file}: {error.strerror}.") from None
    if len(content) > MAX_BYTES or content.startswith(b"PK\x03\x04"):
        raise UsageError(f"{file} must be a text or CSV file of at most 1 MB, with an address on each line.")
    found = []
    for number, line in enumerate(webencodings.decode(content, "utf-8")[0].splitlines(), 1):
        if re.match(r"\s*#(?:\s|https?:)", line):
            continue
        written = _QUOTED.findall(line) + _ADDRESS.findall(_QUOTED.sub("", line))
        if not written and (bare := _BARE_HOST.search(line)):
            raise UsageError(f"{file.name}:{number}: write https:// or http:// before {bare[0]}.")
        for address in written:
            if "\ufffd" in address or not (url := normalise(address)):
                raise UsageError(f'{file.name}:{number}: "{address[:200]}" is not an address in UTF-8.')
            found.append(url)
    if not found:
        raise UsageError(f"{file} holds no address that begins with http:// or https://.")
    return list(dict.fromkeys(found))


def draft_all(deployment: Deployment, addresses: list[str], *, render: bool, force: bool) -> Iterator[Row]:
    """Saves each site as it is drafted, so that one that fails costs no other."""
    shops: dict[tuple[str, bool], list[str]] = defaultdict(list)
    for url in addresses:
        shops[host_of(url), is_home(url)].append(url)
    if len(shops) > MAX_SHOPS:
        raise UsageError(f"The file makes {len(shops):,} sites; the limit is {MAX_SHOPS:,}.")
    taken: set[str] = set()
    for (host, whole), urls in shops.items():
        usual, ending = site_name(urls[0])[:90], "" if whole else "-watch"
        name = (re.sub("[^a-z0-9]+", "-", host)[:90] if usual + ending in taken else usual) + ending
        taken.add(name)
        draft: Callable[[], Draft] = (
            partial(draft_site, deployment, urls[0], name, render=render)
            if whole
            else partial(draft_watch_list, deployment, urls, name, render=render)
        )
        row = {"address": urls[0] if whole or len(urls) == 1 else f"{len(urls)} pages on {host}", "site": name}
        try:
            if not force and name in deployment.sites.names():
                raise UsageError(f"The site {name} exists. --force replaces it.")
            save(deployment, made := draft(), force=force)
        except TeitenError as error:
            yield row | {"site": None, "result": "failed", "detail": str(error)}
        else:
            said = " ".join(filter(None, [made.coverage, *made.warnings]))
            yield row | {"result": "check" if made.warnings else "drafted", "detail": said}
        for other in urls[1:] if whole else ():
            why = f'It is on the host of {urls[0]}. For a site of its own, run: teiten new "{other}" --name NAME'
            yield {"address": other, "site": None, "result": "failed", "detail": why}
