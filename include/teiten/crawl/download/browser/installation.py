"""Finds what rendering needs, before anything is asked of a shop."""

from importlib.util import find_spec
from shutil import which

from teiten.errors import UsageError
from teiten.text import needed_extra

PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")


def find_chromium(named: str | None) -> str:
    """The program's path. UsageError if it or Playwright is missing."""
    program = next(filter(None, map(which, [named] if named else PROGRAMS)), None)
    missing = [] if find_spec("playwright") else [f"Playwright, which is {needed_extra('browser')}"]
    if not program:
        where = f'TEITEN_CHROMIUM is "{named}", which is no program' if named else "none is on the path"
        missing.append(f"Chromium, and {where}: install it, or give its path in TEITEN_CHROMIUM")
    if missing or not program:
        raise UsageError(f"fetch.render needs {'. It also needs '.join(missing)}.")
    return program
