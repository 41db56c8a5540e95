"""The FastAPI app, and the guards that every route has."""

from collections.abc import Awaitable, Callable

from fastapi import Depends, FastAPI, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from starlette.exceptions import HTTPException as AnyHTTPException

from teiten.errors import TeitenError
from teiten.pipeline.deployment import Deployment
from teiten.web import board, evidence, items, market, site, workbench
from teiten.web.context import STATIC, User, signed_in
from teiten.web.refusals import explain, is_from_our_own_pages

MAX_BODY = 2_000_000
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; connect-src 'self';"
    " frame-src 'self'; form-action 'self'; frame-ancestors 'self'; base-uri 'none'"
)


def create_app(deployment: Deployment, identify: Callable[..., User | Awaitable[User]]) -> FastAPI:
    """`identify` is a FastAPI dependency that raises HTTPException for a request with no login."""
    app = FastAPI(openapi_url=None, dependencies=[Depends(signed_in), Depends(_from_our_own_pages)])
    app.state.deployment = deployment
    app.dependency_overrides[signed_in] = identify
    for part in (board, site, evidence, items, market, workbench):
        app.include_router(part.router)
    app.get("/static/{name}")(_static)
    app.middleware("http")(_with_safe_headers)
    for error in (AnyHTTPException, RequestValidationError, TeitenError, Exception):
        app.add_exception_handler(error, explain)
    return app


def _from_our_own_pages(request: Request) -> None:
    if request.method not in ("GET", "HEAD") and not is_from_our_own_pages(request):
        raise HTTPException(403, "This request came from another origin, so nothing was changed.")


async def _with_safe_headers(request: Request, respond: Callable[[Request], Awaitable[Response]]) -> Response:
    length = request.headers.get("content-length", "0")
    if "transfer-encoding" in request.headers or not length.isdecimal() or int(length) > MAX_BODY:
        return Response(f"A request states its length, which is at most {MAX_BODY:,} bytes.", 413)
    response = await respond(request)
    response.headers.setdefault("Content-Security-Policy", POLICY)
    response.headers.setdefault("Cache-Control", "no-store")
    response.headers.update({"X-Content-Type-Options": "nosniff", "Referrer-Policy": "same-origin"})
    return response


def _static(name: str) -> FileResponse:
    if name not in {file.name for file in STATIC.iterdir()}:
        raise HTTPException(404, "There is no such file.")
    return FileResponse(STATIC / name, headers={"Cache-Control": "private, no-cache"})
