"""Reads decisions on matches from a file."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from teiten.errors import UnreadableError, UsageError
from teiten.market.decisions import Choice, Order
from teiten.page.document import Page
from teiten.page.feed.row import FeedRow
from teiten.page.feed.rows import feed_rows

_CHOICES: dict[str, Choice | None] = {
    **dict.fromkeys(("accepted", "accept", "yes", "y", "ok", "true", "same"), "accepted"),
    **dict.fromkeys(("rejected", "reject", "no", "n", "false", "different"), "rejected"),
    **dict.fromkeys(("matched", "suggested", ""), None),  # as they were printed, perhaps before a later decision
}
_COLUMNS = ("key", "otherkey", "othersite", "status")
MAX_FILE = 100 << 20


def orders_in(file: Path, only_rival: str | None) -> list[Order]:
    """CSV, Excel or JSON Lines. Without a column `status`, every row is accepted."""
    try:
        if file.stat().st_size > MAX_FILE:
            raise UnreadableError(f"it is larger than the limit of {MAX_FILE >> 20} MB")
        rows = list(feed_rows(Page(file.absolute().as_uri(), file.read_bytes(), ""), _is_header))
    except (OSError, UnreadableError) as error:
        raise UsageError(f"Cannot read {file}: {getattr(error, 'strerror', None) or error}.") from None
    orders, has_status = [], any(_plain(name) == "status" for row in rows for name in row.cells)
    for name in () if has_status else _with_choices(rows):
        raise UsageError(f'{file.name} has no column status. If "{name}" is meant, rename it. Nothing was changed.')
    for row in rows:
        place, cells = (
            f"{file.name}, row {row.number}: ",
            {_plain(name): texts[0].strip() for name, texts in row.cells.items() if texts},
        )
        site, status = cells.get("othersite") or only_rival, cells.get("status", "accepted" * (not has_status)).lower()
        if row.fault:
            raise UsageError(f"{place}{row.fault}. Nothing was changed.")
        if status not in _CHOICES:
            raise UsageError(
                f'{place}the status "{status[:40]}" is neither accepted nor rejected. Nothing was changed.'
            )
        if not (choice := _CHOICES[status]):
            continue
        if not (cells.get("key") and cells.get("otherkey") and site):
            raise UsageError(f"{place}it needs key and other_key, and other_site if there are several rivals.")
        orders.append(Order(cells["key"], site, cells["otherkey"], choice, place))
    return orders


def _with_choices(rows: Sequence[FeedRow]) -> Iterator[str]:
    """The columns that seem to hold decisions under another name."""
    others = ((name, texts) for row in rows for name, texts in row.cells.items() if _plain(name) not in _COLUMNS)
    return (name for name, texts in others if texts and _CHOICES.get(texts[0].strip().lower()))


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())


def _is_header(names: Iterable[str]) -> int:
    return len({_plain(name) for name in names} & {*_COLUMNS})
