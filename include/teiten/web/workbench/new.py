"""A new site, drafted from an address. The browser keeps the draft until it is saved."""

from typing import Annotated

from fastapi import APIRouter, Depends, Form, HTTPException, Response
from pydantic import BaseModel

from teiten.authoring.drafting.draft import draft_site, site_name
from teiten.authoring.drafting.examples import examples_in
from teiten.authoring.drafting.shop_client import Asking
from teiten.authoring.workbench.live_trial import try_on_the_shop
from teiten.authoring.workbench.revision import Revision
from teiten.config.editing import why_read_only
from teiten.errors import UsageError
from teiten.web.context import RequestContext, Visiting
from teiten.web.workbench.editor import review_of, save_revision
from teiten.web.workbench.progress import with_progress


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
    settings = context.deployment.settings
    return context.page("workbench/new.html", locked=why_read_only(settings, [settings.sites / "_new.yaml"]))


@router.post("/draft")
def draft(context: Visiting, asked: Annotated[DraftForm, Form()]) -> Response:
    examples = examples_in(line for line in asked.examples.splitlines() if line.strip())

    def work(asking: Asking) -> dict[str, str]:
        made = draft_site(context.deployment, asked.address, None, examples, render=asked.render, asking=asking)
        return {"name": made.name, "text": made.text, "read": context.part("workbench/drafted.html", draft=made)}

    return with_progress(work)


@router.post("/try")
def try_draft(context: Visiting, given: Annotated[SiteForm, Form()]) -> Response:
    revision = _revision(context, given)

    def work(asking: Asking) -> dict[str, str]:
        return {
            "read": context.part("workbench/tried.html", trial=try_on_the_shop(context.deployment, revision, asking))
        }

    return with_progress(work)


@router.post("/preview")
def check(context: Visiting, given: Annotated[SiteForm, Form()]) -> Response:
    revision = _revision(context, given)
    return context.page("workbench/trial.html", review=review_of(revision), trial=None, revision=revision)


@router.post("/save")
def save_site(context: Visiting, given: Annotated[SiteForm, Form()]) -> Response:
    save_revision(context, _revision(context, given), new=True)
    said = f"{given.name}.yaml is saved. Its DAG shows in Airflow shortly."
    return context.redirect(f"sites/{given.name}/rules", said, saved="new")


def _revision(context: RequestContext, given: SiteForm) -> Revision:
    folder = context.deployment.sites
    file = folder.path / f"{site_name('', given.name)}.yaml"
    # Some file systems and databases do not tell capitals apart.
    if given.name.lower() in map(str.lower, folder.names()):
        raise UsageError(f'There is a site named "{given.name}" already. Choose another name.')
    return Revision(folder, file, given.text, context.user.visible)
