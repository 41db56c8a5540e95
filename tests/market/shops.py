"""Shops whose items a test writes down, as feeds in the deployment."""

import json

from stdnum import ean

from teiten.market.comparison_rows import standing_listing
from teiten.market.matches import match_listing
from teiten.market.refresh import refresh
from teiten.market.shops import shop_of
from tests.home import day

UNJUDGED = {"values": {"enabled": False}}


def barcode(number):
    return (code := f"49{number:010}") + ean.calc_check_digit(code)


def offer(number, price, in_stock=True, **more):
    stock = "in stock" if in_stock else "out of stock"
    return {
        "id": f"n{number}",
        "title": f"Pot {number}",
        "gtin": barcode(number),
        "price": price,
        "availability": stock,
    } | more


def sell(home, name, rows, on=None, **site):
    """The site file is written the first time, and whenever keys are given."""
    (home.folder / f"{name}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    if site or name not in home.sites.names():
        home.write(
            {"feed": f"{name}.jsonl", "currency": "USD", "health": UNJUDGED, "schedule": "0 0 * * *"} | site, name
        )
    home.run(on, name=name)


def compared(home, on=None):
    """Our rows by key, and the mistakes."""
    market, found, mistakes = refresh(home, "ours", on and day(on))
    return {row["key"]: row for row in standing_listing(home, market, found.standings, "").rows}, mistakes


def matches(home, other="a"):
    refresh(home, "ours")
    rows = match_listing(home, shop_of(home, "ours"), [shop_of(home, other)]).rows
    return {(row["key"], row["other_key"]) for row in rows if row["status"] == "matched"}
