"""What the buttons of the board and of a site's page do, to one site or to many."""

from collections.abc import Callable
from datetime import date, timedelta
from typing import Annotated

from fastapi import APIRouter, Form
from fastapi.responses import RedirectResponse
from pydantic import BaseModel, Field

from teiten.config.days import parse_day, parse_days
from teiten.errors import TeitenError, UsageError
from teiten.jobs import incidents
from teiten.jobs.board import board_rows
from teiten.jobs.rechecking import mark_rereading
from teiten.model import count, storable
from teiten.web.visit import Visit, Visiting

router = APIRouter()
SITES_NAMED = 5


class Order(BaseModel):
    site: list[str] = []
    to: str = Field("", max_length=200)
    until: str = ""
    days: str = ""
    # Where the person was, to take them back there.
    back: str = ""
    day: str = ""
    q: str = ""
    mine: str = ""


Ordered = Annotated[Order, Form()]


@router.post("/fix")
def fix(visit: Visiting, order: Ordered) -> RedirectResponse:
    return _for_each(
        visit, order, "Marked as fixed", lambda site: incidents.fix(visit.deployment, site, visit.user.name)
    )


@router.post("/accept")
def accept(visit: Visiting, order: Ordered) -> RedirectResponse:
    said = "Accepted as the new normal"
    return _for_each(visit, order, said, lambda site: incidents.accept(visit.deployment, site, visit.user.name))


@router.post("/assign")
def assign(visit: Visiting, order: Ordered) -> RedirectResponse:
    to = storable(order.to.strip())

    def hand_over(site: str) -> None:
        if not to:
            raise UsageError("Name the person to hand it to.")
        incidents.assign(visit.deployment, site, to)

    return _for_each(visit, order, f"Assigned to {to}", hand_over)


@router.post("/snooze")
def snooze(visit: Visiting, order: Ordered) -> RedirectResponse:
    deployment = visit.deployment

    def put_off(site: str) -> None:
        until = parse_day(order.until, deployment.today(deployment.sites.oversight(site)))
        incidents.snooze(deployment, site, until, visit.user.name)

    return _for_each(visit, order, f"Snoozed until {order.until}", put_off)


@router.post("/reread")
def reread(visit: Visiting, order: Ordered) -> RedirectResponse:
    def start(site: str) -> None:
        oversight = visit.deployment.sites.oversight(site)
        days = _days_to_reread(visit, site, order.days.strip(), visit.deployment.today(oversight))
        visit.user.reread(oversight, days)
        mark_rereading(visit.deployment, site, days)

    return _for_each(visit, order, "Being read again", start)


def _days_to_reread(visit: Visit, site: str, text: str, today: date) -> list[date]:
    if text:
        if days := [day for day in parse_days(text, today) if day <= today]:
            return days
        raise UsageError(f'"{text}" is in the future, so there is nothing to read again.')
    (row,) = board_rows(visit.deployment, [site])
    if row.incident and row.unresolved:
        first = min(row.incident.first_day, today)
        return [first + timedelta(number) for number in range((today - first).days + 1)]
    if row.day:
        return [row.day]
    raise UsageError(f"{site} has not been judged yet, so name the days to read again.")


def _for_each(visit: Visit, order: Order, said: str, act: Callable[[str], object]) -> RedirectResponse:
    """A site that the person may not change stops them all. One that refuses the change does not stop the rest."""
    sites = list(dict.fromkeys(order.site))
    if not sites:
        raise UsageError("Tick at least one site.")
    for site in sites:
        visit.may_change(site)
    refusals: dict[str, TeitenError] = {}
    for site in sites:
        try:
            act(site)
        except TeitenError as error:
            refusals[site] = error
    reasons = [str(error) if site in str(error) else f"{site}: {error}" for site, error in refusals.items()]
    if not (done := [site for site in sites if site not in refusals]):
        raise (UsageError if isinstance(refusals[sites[0]], UsageError) else TeitenError)("\n".join(reasons))
    named = ", ".join(done) if len(done) <= SITES_NAMED else count(len(done), "site")
    path = f"sites/{sites[0]}" if order.back == "site" else ""
    return visit.redirect(path, "\n".join([f"{said}: {named}.", *reasons]), day=order.day, q=order.q, mine=order.mine)
