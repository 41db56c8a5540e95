"""A shop whose paged list is made anew for each request, so that its stock can change between any two."""

import json
import threading

from tests.shop import Answer, links, product

KINDS = ("links", "numbered", "rows", "cursor")


class MovingShop:
    """`stock` holds item numbers in the list's order. `before` may change it, or answer in the shop's place."""

    def __init__(self, shop, kind, stock, size=5):
        self.shop, self.kind, self.stock, self.size = shop, kind, list(stock), size
        self.before, self.total, self._lock = lambda visit: None, None, threading.Lock()
        shop.routes, shop.fallback = {"/robots.txt": Answer(status=404)}, self._answer

    def site(self, total=None, **changes):
        fields = {"title": {"json": "name"}, "price": {"json": "price", "type": "price"}}
        api = {"rows": {"json": "rows"}, "key": "title", "fields": fields}
        where, rules, more = {
            "links": ("page=1", {"items": {"css": "a.product"}, "lists": {"css": "a.next"}}, {}),
            "numbered": ("page={page}", {"items": {"css": "a.product"}}, {}),
            "rows": ("page={page}", {}, api),
            "cursor": ("after={cursor}", {"cursor": {"json": "next"}}, api),
        }[self.kind]
        rules |= {"total": total} if total else {}
        return self.shop.site(start=f"{self.shop.url}/list?{where}", links=rules, **more | changes)

    def on_page(self, number, then):
        """Calls `then` once, just before that page of the list is next served."""

        def before(visit):
            if self.page_of(visit) == number:
                self.before = lambda visit: None
                then()

        self.before = before

    def page_of(self, visit):
        return int(visit.path.partition("=")[2] or 1) if visit.path.startswith("/list") else None

    def _answer(self, visit):
        with self._lock:
            if answer := self.before(visit):
                return answer
            if page := self.page_of(visit):
                return self._list(page)
            number = int(visit.path.removeprefix("/p/"))
            return product(f"Item {number}", "$5") if number in self.stock else Answer(status=404)

    def _list(self, page):
        shown, more = self.stock[(page - 1) * self.size : page * self.size], page * self.size < len(self.stock)
        total = self.total or len(self.stock)
        if self.kind in ("links", "numbered"):
            body = links([f"/p/{n}" for n in shown], more and f"/list?page={page + 1}")
            return Answer(f"{body}<p id=total>Page {page}, {total:,} results", headers={"X-Total": total})
        rows = [{"name": f"Item {n}", "price": "$5"} for n in shown]
        body = json.dumps({"rows": rows, "next": page + 1 if more else None, "total": total})
        return Answer(body, headers={"Content-Type": "application/json", "X-Total": total})
