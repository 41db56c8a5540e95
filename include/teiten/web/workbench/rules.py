"""A site's rules beside one of its archived pages."""

from typing import Annotated, get_args

from fastapi import APIRouter, Form, Response
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field, Json

from teiten.archive.manifest import Entry
from teiten.authoring.workbench.day_pages import DayPages, day_pages
from teiten.authoring.workbench.page_choice import choose_page
from teiten.authoring.workbench.picking import suggestions_for, text_for_all_days
from teiten.authoring.workbench.results import RuleResults, rule_results
from teiten.authoring.workbench.revision import Revision
from teiten.config.rule import Type
from teiten.errors import UsageError
from teiten.model import digest
from teiten.web.context import RequestContext, Visiting
from teiten.web.workbench.editor import Refusal, Review, review_of, try_to_save, why_forbidden, why_unwritable

router = APIRouter(prefix="/sites/{site}")


class EditorForm(BaseModel):
    """The editor's text, and the page beside it."""

    text: str = ""
    began: str = ""  # the digest of the file's text when the editor opened
    day: str = ""
    url: str = ""


class FieldForm(EditorForm):
    """The editor, and the field that is being picked."""

    field: str = ""
    type: Type = "text"


class ClickForm(FieldForm):
    """The same, with the element that was clicked."""

    element: Annotated[int, Field(ge=0, le=10**9)]


class PickForm(FieldForm):
    """The same, with the rule that was chosen."""

    rule: Json[dict[str, str]]


@router.get("/rules")
def open_rules(context: Visiting, site: str, url: str = "", day: str = "") -> Response:
    revision = _revision(context, site, None)
    return _page(context, revision, EditorForm(began=digest(revision.saved), day=day, url=url))


@router.post("/rules/day")
def change_day(context: Visiting, site: str, work: Annotated[EditorForm, Form()]) -> Response:
    """A POST, so that the text comes along."""
    return _page(context, _revision(context, site, work.text), work)


@router.post("/rules")
def save_rules(context: Visiting, site: str, work: Annotated[EditorForm, Form()]) -> Response:
    context.may_change(site)
    revision = _revision(context, site, work.text)
    name, here = revision.file.name, f"sites/{site}/rules"
    if revision.text == revision.saved:
        return context.redirect(here, f"{name} already says this.", url=work.url, day=work.day)
    if work.began != digest(revision.saved):
        clash = Refusal(409, [f"Someone has changed {name} since you began. The editor now holds their version."])
        theirs = work.model_copy(update={"began": digest(revision.saved)})
        return _page(context, revision.with_text(revision.saved), theirs, clash, revision)
    why = why_forbidden(context.user, site, revision.users)
    if refusal := Refusal(403, [why]) if why else try_to_save(context, revision):
        return _page(context, revision, work, refusal)
    said = f"{name} is saved. To correct the history, re-read the days under Health."
    return context.redirect(here, said, url=work.url, day=work.day)


@router.post("/rules/preview")
def preview_rules(context: Visiting, site: str, work: Annotated[EditorForm, Form()]) -> Response:
    revision = _revision(context, site, work.text)
    review, trial = _tried(context, revision, work)
    return context.page("workbench/trial.html", review=review, trial=trial, revision=revision, url=work.url)


@router.post("/rules/offers")
def offer_rules(context: Visiting, site: str, click: Annotated[ClickForm, Form()]) -> Response:
    revision = _revision(context, site, click.text)
    archived, entry = _on_the_bench(context, site, click)
    if not (archived and entry):
        raise UsageError("That page is not in the archive.")
    offers = suggestions_for(revision, archived, entry, click.element, click.field.strip(), click.type)
    return context.page("workbench/offers.html", offers=offers, field=click.field)


@router.post("/rules/put")
def put_rule(context: Visiting, site: str, pick: Annotated[PickForm, Form()]) -> Response:
    """Into the editor's text, and not into the file."""
    revision, day = _revision(context, site, pick.text), context.day(site, pick.day)
    return JSONResponse(text_for_all_days(context.deployment, revision, pick.field.strip(), pick.type, pick.rule, day))


def _revision(context: RequestContext, site: str, text: str | None) -> Revision:
    context.may_see(site)
    folder = context.deployment.sites
    return Revision(folder, folder.file(site), text, context.user.visible)


def _on_the_bench(context: RequestContext, site: str, work: EditorForm) -> tuple[DayPages | None, Entry | None]:
    day = context.day(site, work.day)
    archived = day_pages(context.deployment, site, day) if day else None
    return archived, archived.find(work.url) if archived else None


def _tried(context: RequestContext, revision: Revision, work: EditorForm) -> tuple[Review, RuleResults | None]:
    review = review_of(revision)
    return review, None if review.mistakes else rule_results(
        revision.runnable(), *_on_the_bench(context, revision.name, work)
    )


def _page(
    context: RequestContext,
    revision: Revision,
    work: EditorForm,
    refusal: Refusal | None = None,
    unsaved: Revision | None = None,
) -> Response:
    site = revision.name
    choice = choose_page(context.deployment, site, context.day(site, work.day), work.url)
    review, trial = _tried(context, revision, EditorForm(day=str(choice.day or ""), url=choice.url))
    return context.page(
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
        locked=why_forbidden(context.user, site, ()) or why_unwritable(context, revision),
        refusal=refusal,
        unsaved=unsaved,
    )
