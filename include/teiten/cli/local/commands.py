"""The commands init, up and demo. Each imports its work when it runs, so that --help stays quick."""

from pathlib import Path
from typing import Annotated

import typer

Port = Annotated[int, typer.Option(min=1, max=65535, help="The port of Airflow's UI, on 127.0.0.1.")]


def init(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="Created if it does not exist.")] = Path(),
) -> None:
    """Lay out a deployment: dags/, plugins/ and include/sites/. Files that exist are kept.

    Example: teiten init shops
    """
    from teiten.cli.local.layout import lay_out

    for name, result in lay_out(folder).items():
        typer.echo(f"{name}: {result}")
    typer.echo(
        f"\nIn {folder.resolve()}, draft a site file with `teiten new URL`, or copy include/sites/_example.yaml.\n"
        "Then try it with `teiten run NAME`, and schedule it with `teiten up`.",
        err=True,
    )


def up(port: Port = 8080) -> None:
    """Run Airflow on this deployment, on loopback only, until Ctrl-C.

    Example: teiten up --port 8081
    """
    from teiten.cli.local.processes import until_stopped
    from teiten.cli.local.runner import LocalAirflow
    from teiten.config.settings import Settings

    with until_stopped(), LocalAirflow(Settings.from_environment(), port) as airflow:
        airflow.wait_until_ready()
        typer.echo(airflow.greeting())
        airflow.watch()


def demo(port: Port = 8080) -> None:
    """Run Airflow on made-up shops with five weeks of history, some of them broken, until Ctrl-C.

    The demo has a folder of its own, and leaves your sites, archive and warehouse alone.

    Example: teiten demo --port 8081
    """
    from teiten.cli.local.demo.run import run_demo
    from teiten.cli.local.processes import until_stopped
    from teiten.config.settings import Settings

    with until_stopped():
        own = Settings.from_environment()
        run_demo(own.home / "demo", port, own.allow_private)
