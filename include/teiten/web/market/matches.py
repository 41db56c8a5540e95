"""Matches side by side, for a person to accept or reject."""

import re
from typing import Annotated, Literal

from fastapi import APIRouter, Form
from fastapi.responses import HTMLResponse, RedirectResponse
from pydantic import BaseModel, Field

from teiten.market.decisions import Choice, Order, decide
from teiten.market.matches import Match, current_matches, with_items
from teiten.market.matching.text import normal, terms_of
from teiten.market.refresh import refresh_items
from teiten.model import from_json
from teiten.web.context import PageNumber, Visiting, window_of
from teiten.web.market.rivals import shops_of

router = APIRouter()
Showing = Literal["suggested", "matched", "decided"]


class DecisionForm(BaseModel):
    key: str
    other_site: str
    other_key: str
    choice: Choice
    # Where the person was, to take them back there.
    item: str = Field("", pattern="^[0-9a-f]*$")
    show: Showing = "suggested"
    page: int = Field(1, ge=1)
    at: int = 0


@router.get("/sites/{site}/matches")
def listing(context: Visiting, site: str, show: Showing = "suggested", page: PageNumber = 1) -> HTMLResponse:
    deployment, (ours, rivals), window = context.deployment, shops_of(context, site), window_of(page)
    matches = current_matches(deployment, ours, rivals)
    sure = {(one.item, one.rival.id) for one in matches if one.status == "matched"}
    groups: dict[Showing, list[Match]] = {
        "suggested": [one for one in matches if one.status == "suggested" and (one.item, one.rival.id) not in sure],
        "matched": [one for one in matches if one.status == "matched" and not one.decided],
        "decided": [one for one in matches if one.decided],
    }
    # Of the suggestions the likeliest come first, and of the matches the least sure.
    chosen = sorted(groups[show], key=lambda one: (one.score if show == "matched" else -one.score, one.item, one.other))
    query = context.request.query_params
    return context.page(
        "market/matches.html",
        site=site,
        rivals=rivals,
        show=show,
        counts={name: len(some) for name, some in groups.items()},
        rows=with_items(deployment, ours, chosen[window]),
        last={name: query.get(name, "") for name in ("key", "other_site", "other_key")},
        may_change=bool(context.user.changeable([site])),
        fields_of=from_json,
        words_of=_words_of,
        total=len(chosen),
        page=page,
        window=window,
    )


@router.post("/sites/{site}/matches")
def decision(context: Visiting, site: str, form: Annotated[DecisionForm, Form()]) -> RedirectResponse:
    context.may_change(site)
    deployment, (ours, rivals) = context.deployment, shops_of(context, site)
    order = Order(form.key.strip(), form.other_site, form.other_key.strip(), form.choice)
    refresh_items(deployment, ours, rivals, decide(deployment, ours, rivals, [order], context.user.name))
    said, last = "The decision was taken back.", {}
    if form.choice != "forgotten":
        said = f"The match was {form.choice}."
        last = {"key": order.item, "other_site": order.other_site, "other_key": order.other}
    if form.item:
        return context.redirect(f"sites/{site}/rivals/{form.item}", said)
    return context.redirect(f"sites/{site}/matches", said, show=form.show, page=str(form.page), at=str(form.at), **last)


def _words_of(title: str | None, other: str | None) -> list[tuple[str, bool]]:
    """Each with whether the other title lacks it."""
    known = terms_of(normal(other or ""))
    return [(word, not terms_of(normal(word)) <= known) for word in re.split(r"(\s+)", (title or "")[:400])]
