"""What every route is given: the user, the deployment, and ways to answer."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Annotated, Any, Protocol
from urllib.parse import urlencode

from fastapi import Depends, HTTPException, Query, Request
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, PackageLoader, StrictUndefined

from teiten.config.days import parse_day
from teiten.config.file_names import is_site_name
from teiten.config.monitoring import MonitoringConfig
from teiten.extract.shapes import shown
from teiten.model import count
from teiten.pipeline.deployment import Deployment

templates = Environment(
    loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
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
        return parse_day(text, self.deployment.today(self.deployment.sites.monitoring(site))) if text else None

    def page(self, template: str, status: int = 200, /, **values: Any) -> HTMLResponse:
        return render(self.request, template, status, user=self.user, **values)

    def redirect(self, path: str, said: str = "", **query: str) -> RedirectResponse:
        """To a path below the plugin's root, after a POST. `said` is shown at the top of that page."""
        given = {name: value for name, value in (query | {"said": said[:1000]}).items() if value}
        return RedirectResponse(f"{root_of(self.request)}{path}{'?' * bool(given)}{urlencode(given)}", 303)


def root_of(request: Request) -> str:
    """Relative, so that it holds behind any proxy and path prefix."""
    below = request.scope["path"].removeprefix(request.scope.get("root_path", ""))
    return "../" * (below.count("/") - 1) or "./"


def render(request: Request, template: str, status: int = 200, **values: Any) -> HTMLResponse:
    said = request.query_params.get("said", "")
    return HTMLResponse(templates.get_template(template).render(root=root_of(request), said=said, **values), status)


def _context(request: Request, user: Annotated[User, Depends(signed_in)]) -> RequestContext:
    return RequestContext(request, user, request.app.state.deployment.for_web_request())


Visiting = Annotated[RequestContext, Depends(_context)]


def window_of(page: int) -> slice:
    return slice((page - 1) * ROWS, page * ROWS)
