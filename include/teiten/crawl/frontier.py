"""What discovery has reached, and whether that is everything."""

import threading

from teiten.crawl.scope import Scope
from teiten.extract.links import Found
from teiten.model import Request


class Frontier:
    """Safe to share between threads."""

    def __init__(self, scope: Scope, starts: list[Request], pages: list[Request]) -> None:
        self.scope = scope
        self._lock = threading.Lock()
        self.starts = frozenset(starts)
        self.lists = set(starts)
        self.items = set(pages)
        self.elsewhere: set[str] = set()  # links to other hosts
        self._gaps: list[str] = []

    def add(self, found: Found) -> list[Request]:
        """Take a list page's links, and return the list pages among them that are new."""
        with self._lock:
            self.elsewhere.update(link.url for link in (*found.items, *found.lists) if link.url not in self.scope)
            self.items.update(link for link in found.items if link.url in self.scope)
            new = [link for link in found.lists if link.url in self.scope and link not in self.lists]
            self.lists.update(new)
            return new

    def gap(self, reason: str) -> None:
        self._gaps.append(reason)

    @property
    def incomplete(self) -> str:
        more = f" (and {len(self._gaps) - 1:,} more)" if len(self._gaps) > 1 else ""
        return min(self._gaps) + more if self._gaps else ""
