"""A site's rules beside one of its archived pages."""

from typing import Annotated, get_args

from fastapi import APIRouter, Form, Response
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field, Json

from teiten.archive.manifest import Entry
from teiten.authoring.workbench.day_pages import DayPages, day_pages
from teiten.authoring.workbench.effects import EditEffects
from teiten.authoring.workbench.page_choice import choose_page
from teiten.authoring.workbench.picking import suggestions_for
from teiten.authoring.workbench.results import RuleResults, rule_results
from teiten.authoring.workbench.revision import Revision
from teiten.authoring.workbench.rule_placing import has_undated_edits, text_for_all_days, text_limited
from teiten.authoring.workbench.saving import digest_of_edits
from teiten.config.rule import Type
from teiten.errors import UsageError
from teiten.monitoring.incidents import drop_proposal
from teiten.web.context import RequestContext, Visiting
from teiten.web.workbench.editor import (
    THROUGH_GIT,
    Review,
    not_saved,
    review_of,
    save_revision,
    why_forbidden,
    why_unwritable,
)

router = APIRouter(prefix="/sites/{site}")


class EditorForm(BaseModel):
    """The editor's text, and the page beside it."""

    text: str = ""
    base: str = ""  # the file's text when the edit began
    agreed: str = ""  # the digest of the edit whose effects the person has seen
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

    rule: Json[dict[str, str | bool]]


class DaysForm(EditorForm):
    """The editor, and the days that its edited rules are to hold on."""

    since: str = ""
    until: str = ""


@router.get("/rules")
def open_rules(context: Visiting, site: str, url: str = "", day: str = "") -> Response:
    revision = _revision(context, site, None)
    choice = choose_page(context.deployment, site, context.day(site, day), url)
    review, trial = _tried(context, revision, EditorForm(day=str(choice.day or ""), url=choice.url))
    return context.page(
        "workbench/rules.html",
        site=site,
        tab="Rules",
        revision=revision,
        choice=choice,
        url=choice.url,
        review=review,
        trial=trial,
        types=get_args(Type),
        locked=_why_locked(context, revision),
    )


@router.post("/rules")
def save_rules(context: Visiting, site: str, work: Annotated[EditorForm, Form()]) -> Response:
    context.may_change(site)
    revision = _revision(context, site, work)
    name, here = revision.file.name, f"sites/{site}/rules"
    view = {"url": work.url, "day": work.day, "saved": "rules"}
    if revision.text == revision.saved:
        return context.redirect(here, f"{name} already says this.", **view)
    if why := why_forbidden(context.user, site, revision.users):
        raise not_saved(403, why, THROUGH_GIT)
    try:
        effects = EditEffects(context.deployment, revision, context.day(site, work.day))
    except UsageError as error:
        raise not_saved(400, str(error)) from None
    if work.agreed != digest_of_edits([revision.edit]) and effects.needs_a_yes:
        raise not_saved(409, *effects.failing, "Press Save again to see what would change on the archived days.")
    save_revision(context, revision)
    said = f"{name} is saved{', with what else was saved meanwhile' * revision.is_merged}."
    if effects.reads_otherwise:
        drop_proposal(context.deployment, site)
        said += " To correct the history, re-read the days under Health."
    return context.redirect(here, said, **view)


@router.post("/rules/effects")
def show_effects(context: Visiting, site: str, work: Annotated[EditorForm, Form()]) -> Response:
    revision = _revision(context, site, work)
    effects = EditEffects(context.deployment, revision, context.day(site, work.day))
    return context.page(
        "workbench/effects.html",
        site=site,
        effects=effects,
        limits=effects.limits() if effects.other_days and has_undated_edits(revision) else None,
        agreed=digest_of_edits([revision.edit]),
        locked=_why_locked(context, revision),
    )


@router.post("/rules/limit")
def limit_rules(context: Visiting, site: str, work: Annotated[DaysForm, Form()]) -> Response:
    revision = _revision(context, site, work)
    return _edited(revision, text_limited(revision, context.day(site, work.since), context.day(site, work.until)))


@router.post("/rules/preview")
def preview_rules(context: Visiting, site: str, work: Annotated[EditorForm, Form()]) -> Response:
    revision = _revision(context, site, work)
    review, trial = _tried(context, revision, work)
    return context.page("workbench/trial.html", review=review, trial=trial, revision=revision, url=work.url)


@router.post("/rules/offers")
def offer_rules(context: Visiting, site: str, click: Annotated[ClickForm, Form()]) -> Response:
    revision = _revision(context, site, click)
    archived, entry = _on_the_bench(context, site, click)
    if not (archived and entry):
        raise UsageError("That page is not in the archive.")
    offers = suggestions_for(revision, archived, entry, click.element, click.field.strip(), click.type)
    return context.page("workbench/offers.html", offers=offers, field=click.field)


@router.post("/rules/put")
def put_rule(context: Visiting, site: str, pick: Annotated[PickForm, Form()]) -> Response:
    """Into the editor's text, and not into the file."""
    revision, day = _revision(context, site, pick), context.day(site, pick.day)
    return _edited(
        revision, text_for_all_days(context.deployment, revision, pick.field.strip(), pick.type, pick.rule, day)
    )


def _edited(revision: Revision, text: str) -> JSONResponse:
    return JSONResponse({"text": text, "base": revision.saved})


def _revision(context: RequestContext, site: str, work: EditorForm | None) -> Revision:
    context.may_see(site)
    folder, (text, base) = context.deployment.sites, (work.text, work.base) if work else (None, None)
    return Revision(folder, folder.file(site), text, context.user.visible, base)


def _why_locked(context: RequestContext, revision: Revision) -> str:
    return why_forbidden(context.user, revision.name, ()) or why_unwritable(context, revision)


def _on_the_bench(context: RequestContext, site: str, work: EditorForm) -> tuple[DayPages | None, Entry | None]:
    day = context.day(site, work.day)
    archived = day_pages(context.deployment, site, day) if day else None
    return archived, archived.find(work.url) if archived else None


def _tried(context: RequestContext, revision: Revision, work: EditorForm) -> tuple[Review, RuleResults | None]:
    review = review_of(revision)
    return review, None if review.mistakes else rule_results(
        revision.runnable(), *_on_the_bench(context, revision.name, work)
    )
