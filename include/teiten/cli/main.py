"""The `teiten` command. Each command imports what it needs when it runs, so that --help is quick."""

import gc
import sys
from typing import Annotated

import typer

from teiten.cli.authoring import extract, new, preview, repair, test
from teiten.cli.data import changes, export, history, log, page, unmapped, updates
from teiten.cli.help import Command
from teiten.cli.local.commands import demo, init, up
from teiten.cli.market import compare, match, report
from teiten.cli.monitoring import health, incidents
from teiten.cli.operations import doctor, purge, rename, unpack, upkeep
from teiten.cli.run import import_, run
from teiten.cli.terminal import exit_status, say, show_log
from teiten.errors import TeitenError

INTERRUPTED = 130  # typer's status for Ctrl-C

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (demo, init, up, new, run, export, updates, changes, history, page, log, unmapped, health):
    app.command(cls=Command)(command)
for tool in (match, compare, report, preview, test, repair, extract):
    app.command(cls=Command)(tool)
app.command("import", cls=Command)(import_)
for operation in (doctor, upkeep, unpack, rename, purge):
    app.command(cls=Command)(operation)
app.add_typer(incidents, name="incidents")


def _version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"teiten {version('teiten')}")
        raise typer.Exit


@app.callback()
def options(
    traceback: Annotated[bool, typer.Option("--traceback", help="Show where an error came from.")] = False,
    version: Annotated[
        bool, typer.Option("--version", callback=_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Watch online shops every day: raw pages, items with their history, and alerts.

    \b
    Example:
      teiten init shops && cd shops
      teiten new https://books.toscrape.com/ --name books
      teiten run books
    """
    show_log()


def main() -> None:
    gc.set_threshold(20_000)  # at the default, the collector slows the imports down
    try:
        app(prog_name="teiten")
    except SystemExit as ended:
        if ended.code == INTERRUPTED:
            say("Interrupted.")
        raise
    except Exception as error:
        if "--traceback" in sys.argv:
            raise
        expected = isinstance(error, TeitenError)
        say(str(error) if expected else f"Unexpected error: {error!r}. `teiten --traceback ...` shows where.")
        sys.exit(exit_status(error))
    finally:
        gc.freeze()  # spares Python a last walk through every object
