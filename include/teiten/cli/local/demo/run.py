"""The demo from start to finish: its deployment, its shops, their history and Airflow."""

import logging
import os
import shlex
import sys
from pathlib import Path

import typer
from rich.console import Console
from rich.progress import track

from teiten.cli.local.demo.history import compare_prices, missing_days, run_past_day
from teiten.cli.local.demo.pages import site_file
from teiten.cli.local.demo.server import ShopServer, open_shops
from teiten.cli.local.demo.shops import OURS
from teiten.cli.local.layout import CODE, lay_out, shipped_file, writing_in
from teiten.cli.local.runner import LocalAirflow
from teiten.config.settings import Settings
from teiten.pipeline.deployment import Deployment
from teiten.private import make_private_folder

DEFAULTS = """\
health:
  schedule: "*/5 * * * *"    # so that there is a run to look at; once a night is usual
  team: [aki, noor]          # each has a login
  pages: {change: 0.3}       # these shops are small, so a few items are a large share
"""
BRANDS = """\
# Case, width and spaces do not count. The other makers' spellings are left for you to add.
Alder and Finch: Alder & Finch
Alder & Finch Co.: Alder & Finch
Hollow Kiln Co.: Hollow Kiln
North Meadow Co.: North Meadow
"""
CATALOGUE = """\
sites: [fernwood, fernwood-outlet, kiln-supply, nordlicht, tsubaki]    # fernwood-outlet stays at its last good day
fields: {title: text, brand: text, price: price, in_stock: stock}
exports: out/everything.csv
wait: 5m
"""
LOGINS = {"aki": "user", "noor": "user", "viewer": "viewer"}
SHARED = {"_defaults.yaml": DEFAULTS, "_brands.yaml": BRANDS, "catalogues/everything.yaml": CATALOGUE}


def run_demo(root: Path, port: int, allow_private: tuple[str, ...]) -> None:
    settings = Settings.from_environment(root, environment={})
    with writing_in(root):
        make_private_folder(root)
    with open_shops(root) as servers:
        write_demo_files(settings, servers)
        reached = (*allow_private, *(one.address.partition("//")[2] for one in servers))
        settings = settings.model_copy(update={"allow_private": reached})
        with LocalAirflow(settings, port, LOGINS) as airflow:
            if missing := missing_days(settings):
                typer.echo(f"Meanwhile, crawling the demo shops' past: {len(missing)} runs of the pipeline.", err=True)
                logging.getLogger("teiten").setLevel(logging.WARNING)  # four lines a run would bury the login
                console = Console(stderr=True)
                with Deployment(settings) as past:
                    for site, day in track(missing, "History", console=console, disable=not console.is_terminal):
                        run_past_day(past, site, day)
                        airflow.tend(scheduling=False)  # today is to be judged against the whole of its history
            compare_prices(settings)
            airflow.wait_until_ready()
            typer.echo(f"{_directions(root, servers)}\n{airflow.greeting()}")
            typer.echo("With the same password: aki and noor, who are the team, and viewer, who may only look.")
            airflow.watch()


def write_demo_files(settings: Settings, servers: list[ShopServer]) -> None:
    """The DAG files follow the installed teiten. Site files are there to be played with, so edits stay."""
    with writing_in(settings.root):
        for name, text in SHARED.items():
            if not (shared := settings.sites / name).exists():
                shared.parent.mkdir(parents=True, exist_ok=True)
                shared.write_text(text, encoding="utf-8")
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
        f"The shops:\n{shops}Their items, the broken ones, the catalogue and the rivals, from another terminal:\n"
        f"  cd {shlex.quote(str(root))} && {shlex.join([*teiten, 'export', servers[0].shop.name])}\n"
        f"  {shlex.join([*teiten, 'incidents'])}\n"
        f"  {shlex.join([*teiten, 'export', 'everything'])}\n"
        f"  {shlex.join([*teiten, 'compare', OURS.name, '--undercut'])}"
    )
