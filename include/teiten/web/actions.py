"""What the buttons of the board and of a site's page do, to one site or to many."""

from collections.abc import Callable
from contextlib import suppress
from datetime import date, timedelta
from typing import Annotated

from fastapi import APIRouter, Form
from fastapi.responses import RedirectResponse
from pydantic import BaseModel, Field

from teiten.config.catalogue import Catalogues
from teiten.config.days import parse_day, parse_days
from teiten.errors import TeitenError, UsageError
from teiten.monitoring import incidents
from teiten.monitoring.board import board_rows
from teiten.monitoring.recheck import mark_rereading
from teiten.pipeline.replay_guard import rules_digest
from teiten.publishing.comparisons import comparisons_of
from teiten.text import count, storable
from teiten.warehouse.day_marks import allow_worse
from teiten.warehouse.days import loaded_days
from teiten.web.context import RequestContext, Visiting

router = APIRouter()
SITES_NAMED = 5


class ActionForm(BaseModel):
    """What a button on the board posts."""

    site: list[str] = []
    to: str = Field("", max_length=200)
    note: str = ""
    until: str = ""
    days: str = ""
    force: bool = False
    sure: bool = False
    # Where the person was, to take them back there.
    back: str = ""
    day: str = ""
    q: str = ""
    mine: str = ""


Ordered = Annotated[ActionForm, Form()]


@router.post("/fix")
def fix(context: Visiting, order: Ordered) -> RedirectResponse:
    def mark(site: str) -> None:
        (row,) = board_rows(context.deployment, [site])
        if row.unresolved and (row.red or row.pending) and not order.sure:
            raise UsageError(f'{site} is not green yet, so it was not marked as fixed. Tick "even if red" to do that.')
        incidents.fix(context.deployment, site, context.user.name, order.note)

    return _for_each(context, order, "Marked as fixed", mark)


@router.post("/reopen")
def reopen(context: Visiting, order: Ordered) -> RedirectResponse:
    return _for_each(context, order, "Open again", lambda site: incidents.reopen(context.deployment, site))


@router.post("/accept")
def accept(context: Visiting, order: Ordered) -> RedirectResponse:
    deployment = context.deployment

    def accept_and_publish(name: str) -> None:
        incidents.accept(deployment, name, context.user.name)
        if (site := deployment.sites.usable(name)) and (
            site.publishes or any(Catalogues(deployment.sites).of_sites({name})) or comparisons_of(deployment, {name})
        ):
            # A worker has the exports' folders and the channels' secrets. Failing that, the next load publishes.
            with suppress(TeitenError):
                context.user.reread(site, loaded_days(deployment.warehouse, name)[-1:])

    return _for_each(context, order, "Accepted as the new normal", accept_and_publish)


@router.post("/assign")
def assign(context: Visiting, order: Ordered) -> RedirectResponse:
    to = storable(order.to.strip())

    def hand_over(site: str) -> None:
        if not to:
            raise UsageError("Name the person to hand it to.")
        incidents.assign(context.deployment, site, to)

    return _for_each(context, order, f"Assigned to {to}", hand_over)


@router.post("/snooze")
def snooze(context: Visiting, order: Ordered) -> RedirectResponse:
    deployment = context.deployment

    def put_off(site: str) -> None:
        until = parse_day(order.until, deployment.today_of(site))
        incidents.snooze(deployment, site, until, context.user.name)

    return _for_each(context, order, f"Snoozed until {order.until}", put_off)


@router.post("/reread")
def reread(context: Visiting, order: Ordered) -> RedirectResponse:
    def start(site: str) -> None:
        try:
            loaded = context.deployment.sites.load_leniently(site)[0]
        except UsageError as error:
            if not context.deployment.settings.sites_read_only:  # or it may be a copy from before the file was mended
                raise UsageError(f"Mend the file of {site} under Rules first. {error}") from None
            loaded = None
        monitoring = context.deployment.sites.monitoring(site)
        days = _days_to_reread(context, site, order.days.strip(), context.deployment.today(monitoring))
        rules = rules_digest(loaded) if loaded and order.force else ""
        allow_worse(context.deployment.warehouse, context.deployment.warehouse.find_site(site) or 0, days, rules)
        context.user.reread(monitoring, days)
        mark_rereading(context.deployment, site, days)

    return _for_each(context, order, "Being read again", start)


def _days_to_reread(context: RequestContext, site: str, text: str, today: date) -> list[date]:
    if text:
        if days := [day for day in parse_days(text, today) if day <= today]:
            return days
        raise UsageError(f'"{text}" is in the future, so there is nothing to read again.')
    (row,) = board_rows(context.deployment, [site])
    if row.broken_since:
        first = min(row.broken_since, today)
        return [first + timedelta(number) for number in range((today - first).days + 1)]
    if row.day:
        return [row.day]
    raise UsageError(f"{site} has not been judged yet, so name the days to read again.")


def _for_each(context: RequestContext, order: ActionForm, said: str, act: Callable[[str], object]) -> RedirectResponse:
    """A site that the person may not change stops them all. One that refuses the change does not stop the rest."""
    sites = list(dict.fromkeys(order.site))
    if not sites:
        raise UsageError("Tick at least one site.")
    for site in sites:
        context.may_change(site)
    refusals: dict[str, TeitenError] = {}
    for site in sites:
        try:
            act(site)
        except TeitenError as error:
            refusals[site] = error
    reasons = [str(error) if site in str(error) else f"{site}: {error}" for site, error in refusals.items()]
    reasons = [f"Not done for {count(len(reasons), 'site')}."] * (len(reasons) > 1) + reasons
    if not (done := [site for site in sites if site not in refusals]):
        raise (UsageError if isinstance(refusals[sites[0]], UsageError) else TeitenError)("\n".join(reasons))
    named = ", ".join(done) if len(done) <= SITES_NAMED else count(len(done), "site")
    path = f"sites/{sites[0]}" if order.back == "site" else ""
    view = {"day": order.day, "q": order.q, "mine": order.mine}
    return context.redirect(path, f"{said}: {named}.", refused="\n".join(reasons), **view)
