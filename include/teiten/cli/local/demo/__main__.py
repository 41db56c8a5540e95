"""The demo's shops alone, for an Airflow that runs elsewhere: the profile `demo` in docker-compose.yaml."""

import signal
from contextlib import ExitStack
from datetime import date
from pathlib import Path
from typing import Annotated

import typer

from teiten.cli.local.demo.pages import site_file
from teiten.cli.local.demo.server import PORTS, ShopServer
from teiten.cli.local.demo.shops import SOUND
from teiten.cli.local.environment import HOST
from teiten.cli.local.processes import until_stopped


def serve(
    sites: Annotated[Path, typer.Argument(exists=True, file_okay=False, writable=True, help="Gets the site files.")],
    listen: Annotated[str, typer.Option(help="The address to listen on.")] = HOST,
    host: Annotated[str, typer.Option(help="The name by which the workers reach this machine.")] = HOST,
) -> None:
    """Serve the made-up shops until Ctrl-C, and write a site file, demo-NAME.yaml, for each that has none."""
    # The broken twins are left out: a fault shows only against a history, and these shops start without one.
    shops = dict(zip(PORTS, SOUND, strict=False))
    for port, shop in shops.items():
        if not (file := sites / f"demo-{shop.name}.yaml").exists():
            file.write_text(site_file(shop, f"http://{host}:{port}"), encoding="utf-8")
    with until_stopped(), ExitStack() as servers:
        for port, shop in shops.items():
            servers.enter_context(ShopServer(shop, port, date.max, listen))
        signal.pause()


if __name__ == "__main__":
    typer.run(serve)
