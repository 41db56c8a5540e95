"""A shop whose pages show more than one way to read them, and a site file that a test edits."""

import json
from copy import deepcopy

from teiten.monitoring.recheck import recheck
from teiten.publishing.exports import export_changes
from teiten.publishing.publish import publish
from tests.home import day
from tests.shop import links

NET, GROSS, FEE = ({"css": f".{name}", "type": "price"} for name in ("net", "gross", "fee"))


def page(number, price, sku=None, title=None, more="", net="net"):
    amounts = f'<b class="{net}">${price}</b> <b class="gross">${price + price // 10}</b> <b class="fee">$5</b>' * bool(
        price
    )
    codes = f'<i class="sku">{sku or f"S-{number}"}</i> <i class="ean">49{number:011}</i>'
    sizes = "<select><option>S<option>M</select>"
    return f"<title>A shop</title><main><h1>{title or f'Item {number}'}</h1>{amounts}{codes}{sizes}{more}</main>"


class EditedShop:
    def __init__(self, shop, home, hook=None, watch=None, **site):
        self.shop, self.home, self.hook = shop, home, hook
        self.prices = {number: 100 + 10 * number for number in range(12)}
        told = {"watches": [watch or {"when": "changed"}], "alerts": {"channels": hook.address}} if hook else {}
        self.site = shop.site(fields={"title": "//h1", "price": NET, "sku": {"css": ".sku"}}, **told | site)
        self.serve()
        self.edit()

    def serve(self, **options):
        self.shop.routes = {f"/p/{number}": page(number, price, **options) for number, price in self.prices.items()}
        self.list()

    def list(self, without=()):
        paths = [path for path in self.shop.routes if path != "/list" and path not in without]
        self.shop.routes["/list"] = links(paths)

    def edit(self, fields=None, **keys):
        """None takes a field or a key away."""
        self.site = deepcopy(self.site) | keys
        self.site["fields"] = {name: rule for name, rule in (self.site["fields"] | (fields or {})).items() if rule}
        self.home.write(self.site)

    def run(self, today=None, on=None, **options):
        """As `teiten run` does. Returns the lines about items in its messages."""
        home, hook = self.home, self.hook
        if hook:
            hook.reset()
        home.run(today, on=on, **options)
        recheck(home, "shop", day(on or home.number))
        if home.site().publishes:
            publish(home, home.site(), day(on or home.number))
        messages = [json.loads(visit.body)["message"] for visit in hook.visits] if hook else []
        return [line[2:] for message in messages for line in message.splitlines() if line[0] == "-"]

    def changes(self, on):
        """Checked against the view and the day's counts."""
        home = self.home
        rows = list(export_changes(home, "shop", [day(on)]).rows)
        kinds = sorted({(row["key"], row["kind"]) for row in rows})
        with home.warehouse.reading() as connection:
            viewed = connection.exec_driver_sql(f"SELECT item_key, kind FROM item_changes WHERE day = '{day(on)}'")
            assert sorted(map(tuple, viewed)) == kinds
        assert sum(row.added + row.changed + row.removed for row in home.rows("days", day=day(on))) == len(kinds)

        def plain(value):
            return value["amount"] if isinstance(value, dict) else value

        return sorted(
            (row["url"].rpartition("/")[2], row["kind"], *(plain(row[name]) for name in ("old", "new") if name in row))
            for row in rows
        )
