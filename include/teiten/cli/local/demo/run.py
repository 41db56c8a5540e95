"""The demo from start to finish: its deployment, its shops, their history and Airflow."""

import logging
import os
import shlex
import sys
from pathlib import Path

import typer
from rich.console import Console
from rich.progress import track

from teiten.cli.local.demo.history import missing_days, run_past_day
from teiten.cli.local.demo.pages import site_file
from teiten.cli.local.demo.server import ShopServer, open_shops
from teiten.cli.local.layout import CODE, lay_out, shipped_file, writing_in
from teiten.cli.local.runner import LocalAirflow
from teiten.config.settings import Settings
from teiten.private import make_private_folder

DEFAULTS = """\
health:
  schedule: "*/5 * * * *"    # so that there is a run to look at; once a night is usual
  team: [admin]
  pages: {change: 0.3}       # these shops are small, so a few items are a large share
"""


def run_demo(root: Path, port: int) -> None:
    settings = Settings.from_environment(root, environment={})
    with writing_in(root):
        make_private_folder(root)
    with open_shops(root) as servers:
        write_demo_files(settings, servers)
        settings = settings.model_copy(
            update={"allow_private": tuple(one.address.partition("//")[2] for one in servers)}
        )
        with LocalAirflow(settings, port) as airflow:
            if missing := missing_days(settings):
                typer.echo(f"Meanwhile, crawling the demo shops' past: {len(missing)} runs of the pipeline.", err=True)
                logging.getLogger("teiten").setLevel(logging.WARNING)  # four lines a run would bury the login
                console = Console(stderr=True)
                for site, day in track(missing, "History", console=console, disable=not console.is_terminal):
                    run_past_day(settings, site, day)
                    airflow.tend(scheduling=False)  # today is to be judged against the whole of its history
            airflow.wait_until_ready()
            typer.echo(f"{_directions(root, servers)}\n{airflow.greeting()}")
            airflow.watch()


def write_demo_files(settings: Settings, servers: list[ShopServer]) -> None:
    """The DAG files follow the installed teiten. Site files are there to be played with, so edits stay."""
    with writing_in(settings.root):
        settings.sites.mkdir(parents=True, exist_ok=True)
        if not (defaults := settings.sites / "_defaults.yaml").exists():
            defaults.write_text(DEFAULTS, encoding="utf-8")
        lay_out(settings.root)
        for name in CODE:
            (settings.root / name).write_bytes(shipped_file(name))
        for server in servers:
            if not (file := settings.sites / f"{server.shop.name}.yaml").exists():
                file.write_text(site_file(server.shop, server.address), encoding="utf-8")


def _directions(root: Path, servers: list[ShopServer]) -> str:
    shops = "".join(f"  {server.shop.name:<18}{server.address}\n" for server in servers)
    # The user's own variables would lead the command to the user's own warehouse.
    unset = [word for name in sorted(os.environ) if name.startswith("TEITEN_") for word in ("-u", name)]
    teiten = [*(["env", *unset] if unset else []), str(Path(sys.argv[0]).absolute())]
    return (
        f"The shops:\n{shops}Their items, and the broken ones, from another terminal:\n"
        f"  cd {shlex.quote(str(root))} && {shlex.join([*teiten, 'export', servers[0].shop.name])}\n"
        f"  {shlex.join([*teiten, 'incidents'])}"
    )
