"""The lines of journals and manifests, and the capture that they add up to."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from datetime import date
from itertools import chain
from sys import intern
from typing import Literal

import msgspec
from msgspec.structs import force_setattr

from teiten.archive.plan import Plan, marks_in
from teiten.large import LargeDict, large_list
from teiten.model import Origin, Role, request_id

FORMAT = 2
Outcome = Literal["ok", "gone", "failed", "refused", "deferred"]


class Header(msgspec.Struct, tag="header"):
    """The first line of a manifest or a journal."""

    format: int
    journals: list[str] = []  # of a manifest: all that it has taken in


class Pass(msgspec.Struct, tag="pass"):
    """The start of one look at the whole shop. A day can have several."""

    number: int
    token: str  # who began it, so that a retry continues it
    started: str
    settings: str = ""  # a digest of those that shape its requests


class Record(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """Where a response lies in a segment."""

    segment: str  # relative to the month's folder
    offset: int
    length: int

    def __post_init__(self) -> None:
        force_setattr(self, "segment", intern(self.segment))


class Entry(msgspec.Struct, tag="request", omit_defaults=True, frozen=True, gc=False):
    """One request and what came of it."""

    url: str
    role: Role
    outcome: Outcome
    at: str
    method: str = "GET"
    body: str = ""  # the digest of the request's body
    origin: Origin = "fetched"
    status: int = 0
    error: str = ""
    final_url: str = ""  # where redirects ended, if elsewhere
    content_type: str = ""
    digest: str = ""  # of the unpacked content
    record: Record | None = None
    etag: str = ""
    modified: str = ""
    listed: bool = True  # false where discovery lost the item and it was asked for at its known address
    items: int = 0  # item links or rows on a list page
    lists: int = 0  # links to other list pages
    moved: bool = False  # to `final_url`, for good
    emptied: bool = False  # a list page lacks the links that it had lately
    total: int | None = None  # from the header that links.total names
    crawl: str = ""  # tells the tries that read a list's pages apart
    ending: Literal["", "line break", "cut"] = ""  # of a table: "cut" if it lacks the line break that it last had
    full_read: str = ""  # of a 304: when the page last came whole

    def __post_init__(self) -> None:
        for name in ("at", "content_type", "modified", "full_read"):  # a million entries have few of each
            force_setattr(self, name, intern(getattr(self, name)))

    @property
    def key(self) -> str:
        return entry_key(self.role, request_id(self.method, self.url, self.body))

    @property
    def read_in_full(self) -> date:
        return date.fromisoformat((self.full_read or self.at)[:10])

    @property
    def good(self) -> bool:
        """Whether the shop gave an answer that asking again would not improve."""
        return self.outcome in ("ok", "gone")


class End(msgspec.Struct, tag="end", omit_defaults=True):
    """A crawl came to an orderly stop."""

    dropped: list[str]  # requests from earlier in the day that a complete discovery no longer reaches
    total: int  # the requests that count after this line, so that a lost journal is noticed
    overdue: bool = False  # the day ended before the crawl did
    false_304: date | None = None  # the last day on which one of the shop's proved false
    incomplete: str | None = None  # in format 1, which has no plans
    link_rules: str = ""  # the same


Line = Header | Pass | Entry | Plan | End
encode_line = msgspec.json.Encoder().encode
decode_line = msgspec.json.Decoder(Line).decode


def entry_key(role: Role, request: str) -> str:
    """Most are of items, whose key is then the address itself and takes no memory of its own."""
    return request if role == "item" else f"{role} {request}"


def entries_by_key(pairs: Iterable[tuple[str, Entry]] = ()) -> LargeDict[str, Entry]:
    return LargeDict(str, Entry, pairs)


@dataclass
class Capture:
    """All that is known of one day."""

    passes: list[Pass] = field(default_factory=list)
    best: LargeDict[str, Entry] = field(default_factory=entries_by_key)  # the latest good answer, or else the latest
    this_pass: LargeDict[str, Entry] = field(default_factory=entries_by_key)
    # Other pages that the request gave, latest last.
    superseded: LargeDict[str, list[Entry]] = field(default_factory=lambda: LargeDict(str, list[Entry]))
    dropped: set[str] = field(default_factory=set)
    plan: Plan = field(default_factory=lambda: Plan(incomplete="the crawl did not finish"))
    listed_earlier: set[str] = field(default_factory=set)  # by the day's other crawls, if the last was incomplete
    end: End | None = None
    lost: int = 0

    def apply(self, line: Line) -> None:
        if isinstance(line, Entry):
            key = line.key
            self.this_pass[key] = line
            self.dropped.discard(key)
            old = self.best.get(key)
            if old and old.outcome == line.outcome == "ok" and old.digest != line.digest:
                self.superseded[key] = [*self.superseded.get(key, ()), old]
            if line.good or not (old and old.good):
                self.best[key] = line
        elif isinstance(line, Pass):
            self.passes.append(line)
            self.this_pass = entries_by_key()
        elif isinstance(line, Plan):
            if line.incomplete and not self.plan.incomplete and not any(group.marks for group in line.reached):
                return  # a later crawl that reached nothing leaves the day as it was
            earlier = set(marks_in(self.plan.reached)) if line.incomplete else set()
            self.plan, self.listed_earlier = line, self.listed_earlier | earlier if line.incomplete else set()
        elif isinstance(line, End):
            self.dropped.update(key for key in line.dropped if key in self.best)
            self.end, self.lost = line, max(0, line.total - self.total)
            if line.incomplete is not None:
                incomplete = self.plan.incomplete and line.incomplete
                self.plan = Plan(line.link_rules, incomplete, confirmed=not incomplete)

    @property
    def total(self) -> int:
        return len(self.best) - len(self.dropped)

    def entries(self) -> Collection[Entry]:
        """The answers that count, in the order of their records, which is the quick order to read them in."""
        return in_order(entry for key, entry in self.best.items() if key not in self.dropped)

    def answers(self) -> Collection[Entry]:
        """Those too that a later pass has replaced."""
        return in_order(chain(self.best.values(), chain.from_iterable(self.superseded.values())))


def in_order(entries: Iterable[Entry]) -> Collection[Entry]:
    return large_list(Entry, entries, lambda one: (one.record.segment, one.record.offset) if one.record else ("", 0))
