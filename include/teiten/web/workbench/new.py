"""A new site, drafted from an address."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, Form, HTTPException, Response
from pydantic import BaseModel

from teiten.errors import TeitenError, UsageError
from teiten.jobs.drafting.draft import draft_site, site_name
from teiten.jobs.workbench.revision import Revision
from teiten.web.visit import Visit, Visiting
from teiten.web.workbench.editor import Refusal, review_of, try_to_save, why_unwritable


def _may_add_sites(visit: Visiting) -> None:
    if not visit.user.may_add_sites():
        raise HTTPException(403, "You may not add sites.")


router = APIRouter(prefix="/new", dependencies=[Depends(_may_add_sites)])


class Wish(BaseModel):
    address: str = ""
    examples: str = ""
    render: bool = False


class Text(BaseModel):
    name: str = ""
    text: str = ""


@router.get("")
def ask(visit: Visiting) -> Response:
    return visit.page("workbench/new.html", wish=Wish(), trouble="")


@router.post("")
def draft(visit: Visiting, wish: Annotated[Wish, Form()]) -> Response:
    try:
        made = draft_site(visit.deployment, wish.address, None, _examples(wish.examples), render=wish.render)
    except TeitenError as error:
        return _with_status(400, visit.page("workbench/new.html", wish=wish, trouble=str(error)))
    return _editor(visit, Text(name=made.name, text=made.text), draft=made, refusal=None)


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
        return _with_status(refusal.status, _editor(visit, given, draft=None, refusal=refusal))
    return visit.redirect(f"sites/{given.name}/rules", f"{given.name}.yaml is saved. Its DAG shows in Airflow shortly.")


def _revision(visit: Visit, name: str, text: str) -> Revision:
    folder = visit.deployment.sites
    file = folder.path / f"{site_name('', name)}.yaml"
    # Some file systems and databases do not tell capitals apart.
    if name.lower() in map(str.lower, folder.names()):
        raise UsageError(f'There is a site named "{name}" already. Choose another name.')
    return Revision(folder, file, text, visit.user.visible)


def _editor(visit: Visit, given: Text, **values: Any) -> Response:
    try:
        revision = _revision(visit, given.name, given.text)
    except UsageError:  # the page's first preview says what is wrong with the name
        return visit.page("workbench/draft.html", given=given, locked="", revision=None, **values)
    values |= {"locked": why_unwritable(visit, revision), "review": review_of(revision), "trial": None}
    return visit.page("workbench/draft.html", given=given, revision=revision, **values)


def _examples(lines: str) -> dict[str, str]:
    examples = [line.partition("=") for line in lines.splitlines() if line.strip()]
    if not all(mark for _, mark, _ in examples):
        raise UsageError("Write each example as a field and its value, as in price=1,980.")
    return {field.strip(): value.strip() for field, _, value in examples}


def _with_status(status: int, page: Response) -> Response:
    page.status_code = status
    return page
