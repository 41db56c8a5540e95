"""The morning board."""

from datetime import timedelta

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from teiten.config.file_names import is_site_name
from teiten.monitoring.board import BoardRow, board_rows
from teiten.warehouse.item_search import searchable
from teiten.web import actions
from teiten.web.context import Visiting

router = APIRouter()
router.include_router(actions.router)


@router.get("/")
def board(context: Visiting, day: str = "", q: str = "", mine: bool = False) -> HTMLResponse:
    deployment, user, picked = context.deployment, context.user, context.day(None, day)
    names = list(filter(is_site_name, deployment.sites.names()))
    every = board_rows(deployment, user.visible(names), picked)
    rows = [row for row in every if _matches(row, q) and (not mine or _assignee(row) == user.name.casefold())]
    defaults = deployment.sites.monitoring()
    today = deployment.today(defaults)
    return context.page(
        "board.html",
        rows=rows,
        has_folder=deployment.sites.path.is_dir(),
        any_site=bool(every),
        changeable=user.changeable([row.site for row in rows]),
        view={"day": str(picked or ""), "q": q, "mine": "1" if mine else ""},
        day=picked or max((row.day for row in every if row.day), default=today),
        today=today,
        one_day=timedelta(1),
        team=defaults.health.team,
    )


def _matches(row: BoardRow, search: str) -> bool:
    return all(word in searchable(f"{row.site} {_assignee(row)}") for word in searchable(search).split())


def _assignee(row: BoardRow) -> str:
    return (row.incident.assignee or "").casefold() if row.incident else ""
