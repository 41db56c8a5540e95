"""What every route is given: the user, the deployment, and ways to answer."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Annotated, Any, Protocol
from urllib.parse import quote_plus, urlencode

from fastapi import Depends, HTTPException, Query, Request
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, PackageLoader, StrictUndefined

from teiten.config.days import parse_day
from teiten.config.file_names import is_site_name
from teiten.config.monitoring import MonitoringConfig
from teiten.extract.shapes import shown
from teiten.pipeline.deployment import Deployment
from teiten.pipeline.site_file_copy import for_the_pages
from teiten.text import count, without_turns

STATIC = Path(__file__).with_name("static")
LONGEST_MESSAGE = 2500  # in the address, which a proxy limits to a few thousand bytes
templates = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    # A value that a form sends back has to stay as it is, and is written with `|e`.
    finalize=lambda value: without_turns(value) if type(value) is str else value,
)
templates.filters |= {"shown": shown, "counted": count}
ROWS = 50
PageNumber = Annotated[int, Query(ge=1, le=1_000_000)]


class User(Protocol):
    """What the pages need to know about the person behind a request."""

    @property
    def name(self) -> str: ...

    def visible(self, sites: Collection[str]) -> set[str]:
        """Those of the sites that they may look at."""

    def changeable(self, sites: Collection[str]) -> set[str]:
        """Those whose incidents and rules they may change."""

    def may_add_sites(self) -> bool: ...

    def reread(self, site: MonitoringConfig, days: Sequence[date]) -> None:
        """Has these days parsed and loaded again, in their name. Raises a TeitenError if that is refused."""


def signed_in() -> User:
    """The host replaces this."""
    raise HTTPException(401, "Sign in to Airflow first.")


@dataclass(frozen=True)
class RequestContext:
    """One request: its user, the deployment, and ways to answer."""

    request: Request
    user: User
    deployment: Deployment  # it reads site files afresh for each request, and has no secrets

    def may_see(self, site: str) -> None:
        if not (is_site_name(site) and self.user.visible([site])):
            raise HTTPException(403, "You may not see this site.")
        if site not in self.deployment.sites.names():
            raise HTTPException(404, f'There is no site "{site}".')

    def may_change(self, site: str) -> None:
        self.may_see(site)
        if not self.user.changeable([site]):
            raise HTTPException(403, f"You may look at {site}, and not change it.")

    def day(self, site: str | None, text: str | None) -> date | None:
        return parse_day(text, self.deployment.today_of(site)) if text else None

    def page(self, template: str, status: int = 200, /, **values: Any) -> HTMLResponse:
        return render(self.request, template, status, user=self.user, **values)

    def part(self, template: str, **values: Any) -> str:
        return templates.get_template(template).render(**values)

    def redirect(self, path: str, said: str = "", **query: str) -> RedirectResponse:
        return redirect(self.request, path, query | {"said": said})


def redirect(request: Request, path: str, query: Mapping[str, str] | None = None) -> RedirectResponse:
    """To a path below the plugin's root. That page shows `said` and `refused` at its top."""
    given = {name: _fitted(value) for name, value in (query or {}).items() if value}
    return RedirectResponse(f"{root_of(request)}{path}{'?' * bool(given)}{urlencode(given)}", 303)


def _fitted(text: str) -> str:
    while len(quote_plus(text)) > LONGEST_MESSAGE:
        text = text[: len(text) * 9 // 10] + "…"
    return text


def root_of(request: Request) -> str:
    """Relative, so that it holds behind any proxy and path prefix."""
    below = request.scope["path"].removeprefix(request.scope.get("root_path", ""))
    return "../" * (below.count("/") - 1) or "./"


def render(request: Request, template: str, status: int = 200, **values: Any) -> HTMLResponse:
    query = request.query_params
    day = query.get("day", "")
    values |= {"said": query.get("said", ""), "refused": query.get("refused", ""), "root": root_of(request)}
    values["chosen_day"] = day if re.fullmatch(r"\d{4}-\d\d-\d\d", day) else ""  # it goes along from tab to tab
    return HTMLResponse(templates.get_template(template).render(values), status)


def _context(request: Request, user: Annotated[User, Depends(signed_in)]) -> RequestContext:
    return RequestContext(request, user, for_the_pages(request.app.state.deployment))


Visiting = Annotated[RequestContext, Depends(_context)]


def window_of(page: int) -> slice:
    return slice((page - 1) * ROWS, page * ROWS)
