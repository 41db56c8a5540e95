"""A new site, drafted from an address."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, Form, HTTPException, Response
from pydantic import BaseModel

from teiten.authoring.drafting.draft import draft_site, site_name
from teiten.authoring.drafting.examples import examples_in
from teiten.authoring.drafting.result import Draft
from teiten.authoring.workbench.revision import Revision
from teiten.errors import TeitenError, UsageError
from teiten.web.context import RequestContext, Visiting
from teiten.web.workbench.editor import Refusal, review_of, try_to_save, why_unwritable


def _may_add_sites(context: Visiting) -> None:
    if not context.user.may_add_sites():
        raise HTTPException(403, "You may not add sites.")


router = APIRouter(prefix="/new", dependencies=[Depends(_may_add_sites)])


class DraftForm(BaseModel):
    """The address that a new site is drafted from."""

    address: str = ""
    examples: str = ""
    render: bool = False


class SiteForm(BaseModel):
    """A new site's name and text."""

    name: str = ""
    text: str = ""


@router.get("")
def ask(context: Visiting) -> Response:
    return context.page("workbench/new.html", asked=DraftForm(), trouble="")


@router.post("")
def draft(context: Visiting, asked: Annotated[DraftForm, Form()]) -> Response:
    try:
        examples = examples_in(line for line in asked.examples.splitlines() if line.strip())
        made = draft_site(context.deployment, asked.address, None, examples, render=asked.render)
    except TeitenError as error:
        return context.page("workbench/new.html", 400, asked=asked, trouble=str(error))
    return _editor(context, SiteForm(name=made.name, text=made.text), draft=made)


@router.post("/preview")
def check(context: Visiting, given: Annotated[SiteForm, Form()]) -> Response:
    revision = _revision(context, given.name, given.text)
    return context.page("workbench/trial.html", review=review_of(revision), trial=None, revision=revision)


@router.post("/save")
def save_site(context: Visiting, given: Annotated[SiteForm, Form()]) -> Response:
    try:
        refusal = try_to_save(context, _revision(context, given.name, given.text), new=True)
    except UsageError as error:
        refusal = Refusal(400, [str(error)])
    if refusal:
        return _editor(context, given, refusal=refusal)
    return context.redirect(
        f"sites/{given.name}/rules", f"{given.name}.yaml is saved. Its DAG shows in Airflow shortly."
    )


def _revision(context: RequestContext, name: str, text: str) -> Revision:
    folder = context.deployment.sites
    file = folder.path / f"{site_name('', name)}.yaml"
    # Some file systems and databases do not tell capitals apart.
    if name.lower() in map(str.lower, folder.names()):
        raise UsageError(f'There is a site named "{name}" already. Choose another name.')
    return Revision(folder, file, text, context.user.visible)


def _editor(
    context: RequestContext, given: SiteForm, draft: Draft | None = None, refusal: Refusal | None = None
) -> Response:
    values: dict[str, Any] = {"given": given, "draft": draft, "refusal": refusal}
    try:
        revision = _revision(context, given.name, given.text)
    except UsageError:  # the page's first preview says what is wrong with the name
        values |= {"revision": None, "locked": ""}
    else:
        values |= {"revision": revision, "locked": why_unwritable(context, revision), "review": review_of(revision)}
    return context.page("workbench/draft.html", refusal.status if refusal else 200, trial=None, **values)
