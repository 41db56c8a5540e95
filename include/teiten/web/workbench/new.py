"""A new site, drafted from an address."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, Form, HTTPException, Response
from pydantic import BaseModel

from teiten.errors import TeitenError, UsageError
from teiten.jobs.drafting.draft import Draft, draft_site, site_name
from teiten.jobs.drafting.examples import examples_in
from teiten.jobs.workbench.revision import Revision
from teiten.web.visit import Visit, Visiting
from teiten.web.workbench.editor import Refusal, review_of, try_to_save, why_unwritable


def _may_add_sites(visit: Visiting) -> None:
    if not visit.user.may_add_sites():
        raise HTTPException(403, "You may not add sites.")


router = APIRouter(prefix="/new", dependencies=[Depends(_may_add_sites)])


class DraftForm(BaseModel):
    address: str = ""
    examples: str = ""
    render: bool = False


class Text(BaseModel):
    name: str = ""
    text: str = ""


@router.get("")
def ask(visit: Visiting) -> Response:
    return visit.page("workbench/new.html", wish=DraftForm(), trouble="")


@router.post("")
def draft(visit: Visiting, wish: Annotated[DraftForm, Form()]) -> Response:
    try:
        examples = examples_in(line for line in wish.examples.splitlines() if line.strip())
        made = draft_site(visit.deployment, wish.address, None, examples, render=wish.render)
    except TeitenError as error:
        return visit.page("workbench/new.html", 400, wish=wish, trouble=str(error))
    return _editor(visit, Text(name=made.name, text=made.text), draft=made)


@router.post("/preview")
def check(visit: Visiting, given: Annotated[Text, Form()]) -> Response:
    revision = _revision(visit, given.name, given.text)
    return visit.page("workbench/trial.html", review=review_of(revision), trial=None, revision=revision)


@router.post("/save")
def save_site(visit: Visiting, given: Annotated[Text, Form()]) -> Response:
    try:
        refusal = try_to_save(visit, _revision(visit, given.name, given.text), new=True)
    except UsageError as error:
        refusal = Refusal(400, [str(error)])
    if refusal:
        return _editor(visit, given, refusal=refusal)
    return visit.redirect(f"sites/{given.name}/rules", f"{given.name}.yaml is saved. Its DAG shows in Airflow shortly.")


def _revision(visit: Visit, name: str, text: str) -> Revision:
    folder = visit.deployment.sites
    file = folder.path / f"{site_name('', name)}.yaml"
    # Some file systems and databases do not tell capitals apart.
    if name.lower() in map(str.lower, folder.names()):
        raise UsageError(f'There is a site named "{name}" already. Choose another name.')
    return Revision(folder, file, text, visit.user.visible)


def _editor(visit: Visit, given: Text, draft: Draft | None = None, refusal: Refusal | None = None) -> Response:
    values: dict[str, Any] = {"given": given, "draft": draft, "refusal": refusal}
    try:
        revision = _revision(visit, given.name, given.text)
    except UsageError:  # the page's first preview says what is wrong with the name
        values |= {"revision": None, "locked": ""}
    else:
        values |= {"revision": revision, "locked": why_unwritable(visit, revision), "review": review_of(revision)}
    return visit.page("workbench/draft.html", refusal.status if refusal else 200, trial=None, **values)
