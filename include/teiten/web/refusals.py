"""What a person sees when a request fails. A refused action leads back to its page, which says why."""

import secrets
from urllib.parse import parse_qsl, urlsplit

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from markupsafe import Markup
from starlette.exceptions import HTTPException

from teiten.archive.lookup import NotArchivedError
from teiten.errors import TeitenError, UsageError
from teiten.web.context import STATIC, redirect, render

UNEXPECTED = "Something went wrong inside teiten. The log of Airflow's API server says what."


def is_from_our_own_pages(request: Request) -> bool:
    """The login is a cookie, which a browser also sends with another origin's forms."""
    headers = request.headers
    if fetched_from := headers.get("sec-fetch-site"):
        return fetched_from == "same-origin"
    if origin := headers.get("origin"):
        return urlsplit(origin).netloc == headers.get("x-forwarded-host", headers.get("host"))
    return "cookie" not in headers


def explain(request: Request, error: Exception) -> Response:
    status, message = _status_and_message(error)
    if status == 405 and request.method == "GET":
        return redirect(request, "")
    if request.method == "POST" and (back := _page_that_posted(request)):
        return redirect(request, back[0], back[1] | {"refused": message})
    if status == 401:
        return _sign_in(request)
    return render(request, "error.html", status, message=message)


def _status_and_message(error: Exception) -> tuple[int, str]:
    if isinstance(error, HTTPException):
        # Airflow answers 403 to a token that was signed before its secret changed.
        if error.status_code == 401 or "JWT" in str(error.detail):
            return 401, "Your login has run out, so nothing was changed."
        return error.status_code, "There is no such page." if error.detail == "Not Found" else str(error.detail)
    if isinstance(error, RequestValidationError):
        return 400, " ".join(f"{one['loc'][-1]}: {one['msg']}." for one in error.errors())
    if isinstance(error, TeitenError):
        return 404 if isinstance(error, NotArchivedError) else 400 if isinstance(error, UsageError) else 503, str(error)
    return 500, UNEXPECTED


def _page_that_posted(request: Request) -> tuple[str, dict[str, str]] | None:
    """Its path below our root, and its query. None for a script, which shows the refusal itself."""
    came_from = urlsplit(request.headers.get("referer", ""))
    _, ours, path = came_from.path.partition(request.scope.get("root_path", "") + "/")
    if not (ours and "text/html" in request.headers.get("accept", "") and is_from_our_own_pages(request)):
        return None
    return path, {name: value for name, value in parse_qsl(came_from.query) if name not in ("said", "saved")}


def _sign_in(request: Request) -> Response:
    """The page brings its style and its script along, since those files need the login too."""
    nonce, names = secrets.token_hex(16), ("base.css", "theme.js", "base.js")
    style, *scripts = (Markup((STATIC / name).read_text("utf-8")) for name in names)
    response = render(request, "sign_in.html", 401, nonce=nonce, style=style, scripts=scripts)
    response.headers["Content-Security-Policy"] = (
        f"default-src 'none'; script-src 'nonce-{nonce}'; style-src 'nonce-{nonce}'; frame-ancestors 'self'"
    )
    return response
