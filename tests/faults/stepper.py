"""Runs one step in a process of its own, and holds it still at a chosen function call, for harm to be done there."""

import itertools
import multiprocessing
import os
import sys
import tempfile
import threading

from teiten import large
from teiten.admin.packing import pack_month, unpack
from teiten.errors import TeitenError
from teiten.pipeline.fetch import fetch
from teiten.pipeline.load import load
from teiten.pipeline.parse import parse
from teiten.pipeline.store_raw import store_raw
from tests.home import Home, day

STEPS = {step.__name__: step for step in (fetch, store_raw, parse, load)}
CHORES = {
    "pack": lambda home, site, one: pack_month(home, site.name, one.replace(day=1)),
    "unpack": lambda home, site, one: list(unpack(home, site.name, None)),
}
PATIENCE = 120

# Forking from a server that has done the imports makes a process cheap.
processes = multiprocessing.get_context("forkserver")
processes.set_forkserver_preload(
    [__name__, "s3fs", "psycopg", "alembic.command", "sqlalchemy.dialects.postgresql", "sqlalchemy.dialects.sqlite"]
)


def run_step(folder, variables, step, number, at=None, harm=None):
    """Returns the calls that it made, if `at` is given, and its error. `harm` takes the process, held at call `at`."""
    ours, theirs = processes.Pipe()
    process = processes.Process(target=_step, args=(theirs, folder, variables, step, number, at), daemon=True)
    process.start()
    theirs.close()
    try:
        while True:
            assert ours.poll(PATIENCE), f"{step} hangs"
            if (said := ours.recv()) != "held":
                return said
            harm(process)
            ours.send("go on")
    except (EOFError, ConnectionError):
        process.join()
        return None, ChildProcessError(f"ended with {process.exitcode}")
    finally:
        ours.close()
        process.kill()
        process.join()


def _step(pipe, folder, variables, step, number, at):
    os.environ.update(variables)
    tempfile.tempdir = variables["TMPDIR"]
    large.IN_MEMORY = int(variables["PAGES_IN_MEMORY"])
    calls, error = itertools.count(), None

    def count_call(*_):
        if next(calls) == at:
            pipe.send("held")
            pipe.recv()

    with Home(folder, **variables) as home:
        home.number, site = number, home.site()
        try:
            home.archive.sizes("")  # S3's client takes far more calls to start than any step does
            if number > 1:  # on the first day, setting the warehouse up is part of the step
                home.warehouse.find_site("shop")
            if at is not None:
                threading.setprofile(count_call)
                sys.setprofile(count_call)
            (STEPS | CHORES)[step](home, site, day(number))
        except TeitenError as caught:
            error = caught
        finally:
            sys.setprofile(None)
    pipe.send((next(calls), error))
