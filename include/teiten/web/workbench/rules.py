"""A site's rules beside one of its archived pages."""

from typing import Annotated, get_args

from fastapi import APIRouter, Form, Response
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field, Json

from teiten.archive.manifest import Entry
from teiten.config.rule import Type
from teiten.errors import UsageError
from teiten.jobs.workbench.bench import Bench, bench_of
from teiten.jobs.workbench.choice import choose_page
from teiten.jobs.workbench.picking import offers_for, text_for_all_days
from teiten.jobs.workbench.revision import Revision
from teiten.jobs.workbench.trial import Trial, try_out
from teiten.model import digest
from teiten.web.visit import Visit, Visiting
from teiten.web.workbench.editor import Refusal, Review, review_of, try_to_save, why_unwritable
from teiten.web.workbench.rights import why_not_theirs

router = APIRouter(prefix="/sites/{site}")


class Work(BaseModel):
    text: str = ""
    began: str = ""  # the digest of the file's text when the editor opened
    day: str = ""
    url: str = ""


class Aim(Work):
    field: str = ""
    type: Type = "text"


class Click(Aim):
    element: Annotated[int, Field(ge=0, le=10**9)]


class Pick(Aim):
    rule: Json[dict[str, str]]


@router.get("/rules")
def open_rules(visit: Visiting, site: str, url: str = "", day: str = "") -> Response:
    revision = _revision(visit, site, None)
    return _page(visit, revision, Work(began=digest(revision.saved), day=day, url=url))


@router.post("/rules/day")
def change_day(visit: Visiting, site: str, work: Annotated[Work, Form()]) -> Response:
    """A POST, so that the text comes along."""
    return _page(visit, _revision(visit, site, work.text), work)


@router.post("/rules")
def save_rules(visit: Visiting, site: str, work: Annotated[Work, Form()]) -> Response:
    visit.may_change(site)
    revision = _revision(visit, site, work.text)
    name, here = revision.file.name, f"sites/{site}/rules"
    if revision.text == revision.saved:
        return visit.redirect(here, f"{name} already says this.", url=work.url, day=work.day)
    if work.began != digest(revision.saved):
        clash = Refusal(409, [f"Someone has changed {name} since you began. The editor now holds their version."])
        theirs = work.model_copy(update={"began": digest(revision.saved)})
        return _page(visit, revision.with_text(revision.saved), theirs, clash, revision)
    why = why_not_theirs(visit.user, site, revision.users)
    if refusal := Refusal(403, [why]) if why else try_to_save(visit, revision):
        return _page(visit, revision, work, refusal)
    said = f"{name} is saved. To correct the history, re-read the days under Health."
    return visit.redirect(here, said, url=work.url, day=work.day)


@router.post("/rules/preview")
def preview_rules(visit: Visiting, site: str, work: Annotated[Work, Form()]) -> Response:
    revision = _revision(visit, site, work.text)
    review, trial = _tried(visit, revision, work)
    return visit.page("workbench/trial.html", review=review, trial=trial, revision=revision, url=work.url)


@router.post("/rules/offers")
def offer_rules(visit: Visiting, site: str, click: Annotated[Click, Form()]) -> Response:
    revision = _revision(visit, site, click.text)
    bench, entry = _on_the_bench(visit, site, click)
    if not (bench and entry):
        raise UsageError("That page is not in the archive.")
    offers = offers_for(revision, bench, entry, click.element, click.field.strip(), click.type)
    return visit.page("workbench/offers.html", offers=offers, field=click.field)


@router.post("/rules/put")
def put_rule(visit: Visiting, site: str, pick: Annotated[Pick, Form()]) -> Response:
    """Into the editor's text, and not into the file."""
    revision, day = _revision(visit, site, pick.text), visit.day(site, pick.day)
    return JSONResponse(text_for_all_days(visit.deployment, revision, pick.field.strip(), pick.type, pick.rule, day))


def _revision(visit: Visit, site: str, text: str | None) -> Revision:
    visit.may_see(site)
    folder = visit.deployment.sites
    return Revision(folder, folder.file(site), text, visit.user.visible)


def _on_the_bench(visit: Visit, site: str, work: Work) -> tuple[Bench | None, Entry | None]:
    day = visit.day(site, work.day)
    bench = bench_of(visit.deployment, site, day) if day else None
    return bench, bench.find(work.url) if bench else None


def _tried(visit: Visit, revision: Revision, work: Work) -> tuple[Review, Trial | None]:
    review = review_of(revision)
    return review, None if review.mistakes else try_out(revision.runnable(), *_on_the_bench(visit, revision.name, work))


def _page(
    visit: Visit, revision: Revision, work: Work, refusal: Refusal | None = None, unsaved: Revision | None = None
) -> Response:
    site = revision.name
    choice = choose_page(visit.deployment, site, visit.day(site, work.day), work.url)
    review, trial = _tried(visit, revision, Work(day=str(choice.day or ""), url=choice.url))
    return visit.page(
        "workbench/rules.html",
        refusal.status if refusal else 200,
        site=site,
        tab="Rules",
        revision=revision,
        began=work.began,
        choice=choice,
        url=choice.url,
        review=review,
        trial=trial,
        types=get_args(Type),
        locked=why_not_theirs(visit.user, site, ()) or why_unwritable(visit, revision),
        refusal=refusal,
        unsaved=unsaved,
    )
