"""What the file in plugins/ mounts. Every Airflow process loads plugins, so the pages are imported on first use."""

from collections.abc import Awaitable, Callable
from functools import cache
from typing import Any

from teiten.airflow.context import settings_of


def web_pages(plugin_file: str) -> Callable[[Any, Any, Any], Awaitable[None]]:
    """An ASGI app."""

    @cache
    def app() -> Any:
        from teiten.airflow.plugin import airflow_app

        return airflow_app(settings_of(plugin_file))

    async def teiten_pages(scope: Any, receive: Any, send: Any) -> None:
        await app()(scope, receive, send)

    return teiten_pages
