"""Settles the price where structured data, embedded state and the visible page differ."""

from decimal import Decimal

from teiten.extract.auto.prices import LIKELY, SURE, Amount
from teiten.model import Price

_BESIDE = 90  # characters
_TAX_RATES = (5, 7, 8, 10, 15, 19, 20, 21, 22, 23, 24, 25, 27)


def final_price(declared: list[Price], in_state: Price | None, amounts: list[Amount]) -> Price | None:
    """`declared` is every price in the page's structured data, the most trusted first."""
    best = amounts[0] if amounts and amounts[0].score >= LIKELY else None
    if best is None:
        return declared[0] if declared else in_state
    if not declared:
        shown = _showing(in_state, amounts) if in_state else []
        paid = next(
            (one for one in shown if not (one.former or one.for_some or one.undercut or one.figure.untaxed)), None
        )
        if paid and paid.score > best.score - 2:
            return paid.price
        rivals = (one for one in amounts[1:] if one.price != best.price and one.score > best.score - 1)
        if not in_state and best.score < LIKELY + 1 and any(rivals):
            return None  # a table of other products' prices
        return best.price if shown or best.score >= SURE - 1 or not in_state else in_state
    price = declared[0]
    if best.price["amount"] == price["amount"]:
        stated = {one["currency"] for one in declared if one["amount"] == price["amount"]} - {None}
        currency = price["currency"] if len(stated) < 2 else None  # the data contradicts itself
        return {"amount": price["amount"], "currency": currency or best.price["currency"]}
    seconded = any(other and other["amount"] == best.price["amount"] for other in (*declared, in_state))
    return best.price if _corrects(best, price, _showing(price, amounts), seconded) else price


def list_price(price: Price, stated: Price | None, amounts: list[Amount]) -> Price | None:
    """The higher amount that stands beside the price as its old or regular one, or else the one in the data."""
    for own in (one for one in _showing(price, amounts) if one.score > 0):
        higher = [
            (not one.figure.struck, one.figure.untaxed > own.figure.untaxed, gap, at, one.price)
            for at, one in enumerate(amounts)
            if (one.former or one.undercut or one.figure.role == "regular") and not one.in_card
            if (gap := max(one.figure.start - own.figure.end, own.figure.start - one.figure.end)) < _BESIDE
            if one.price["currency"] == own.price["currency"] and 1 < one.price["amount"] / price["amount"] < 20
        ]
        if higher:
            return {"amount": min(higher)[-1]["amount"], "currency": price["currency"]}
    higher_in_data = stated and stated["amount"] > price["amount"] and stated["currency"] in (price["currency"], None)
    return {"amount": stated["amount"], "currency": price["currency"]} if stated and higher_in_data else None


def is_without_tax(price: Price, amounts: list[Amount]) -> bool:
    shown = _showing(price, amounts)
    return bool(shown) and shown[0].figure.untaxed and not any(one.figure.taxed for one in shown)


def _showing(price: Price, amounts: list[Amount]) -> list[Amount]:
    return [one for one in amounts if one.price["amount"] == price["amount"] and not one.in_card]


def _corrects(best: Amount, declared: Price, shown: list[Amount], seconded: bool) -> bool:
    """Data goes stale in a sale, leaves out the tax or is in cents. Otherwise it is the better witness."""
    ratio = best.price["amount"] / declared["amount"]
    if declared["currency"] and best.price["currency"] not in (declared["currency"], None):
        return not shown and best.score >= SURE + 1.5
    if ratio in (Decimal("0.01"), 1000):
        return True
    if best.figure.untaxed or best.score < LIKELY + 1:
        return False
    with_tax = any(abs(100 * ratio - 100 - rate) < Decimal("0.15") for rate in _TAX_RATES)
    if not shown:
        plausible = best.score >= SURE + 1 and Decimal("0.3") < ratio < Decimal("1.5")
        return seconded or with_tax or plausible
    if all(one.for_some for one in shown):
        return best.score >= SURE
    if ratio > 1 and shown[0].figure.untaxed:
        return ratio < Decimal("1.3")
    replaced = any(
        (one.former or (one.undercut and seconded)) and abs(one.figure.start - best.figure.start) < 150 for one in shown
    )
    return (replaced and Decimal("0.1") < ratio < 1) or ((seconded or with_tax) and shown[0].score < best.score - 2)
