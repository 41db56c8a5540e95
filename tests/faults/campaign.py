"""Two days of a shop, each time with one fault, against the same days undisturbed.

Run from the top of the checkout: .venv/bin/python -m tests.faults.campaign [FAULTS] [SEED]
"""

import os
import random
import shutil
import sys
import tempfile
import traceback
from collections import Counter
from contextlib import ExitStack, closing, contextmanager
from functools import cached_property, partial
from itertools import cycle, islice
from pathlib import Path
from unittest.mock import patch

from s3fs import S3FileSystem
from sqlalchemy import select

from teiten import large
from teiten.admin.doctor.stored import check_stored
from teiten.admin.upkeep import tidy
from teiten.errors import DamageError, TeitenError
from teiten.warehouse import tables
from tests.faults.harms import Relay, small_disk
from tests.faults.stepper import CHORES, STEPS, run_step
from tests.home import Home, day
from tests.servers import PostgresServer, S3Server
from tests.shop import Shop

STOCK = {1: {n: 10 + n for n in range(40)}, 2: {n: 10 + n + (n % 5 == 0) for n in range(3, 44)} | {7: "ask us"}}
PACKING = [f"{chore}: {kind}" for chore in CHORES for kind in ("kill", "S3 away", "full disk")]
KINDS = (*(f"kill {step}" for step in STEPS), "database restart", "S3 away", "full disk", "damaged segment", *PACKING)
NEVER = -1


class Campaign:
    def __init__(self, folder, shop, postgres, s3, relay, disk):
        self.folder, self.shop, self.postgres, self.s3, self.relay, self.disk = folder, shop, postgres, s3, relay, disk
        self._undisturbed = {}

    def fault(self, kind, seed):
        """Returns how it ended, and fails if anything was lost silently."""
        rng = random.Random(f"{kind} {seed}")
        chore, _, kind = kind.rpartition(": ")
        remote = kind == "S3 away" or (kind not in ("full disk", "database restart") and rng.random() < 0.3)
        served = kind == "database restart" or (kind != "full disk" and rng.random() < 0.5)
        steps = {"database restart": ["load"], "S3 away": ["fetch"], "damaged segment": ["store_raw", "parse"]}
        step = kind[5:] if kind.startswith("kill") else rng.choice(steps.get(kind, list(STEPS)))
        number = 2 if kind == "damaged segment" else rng.choice([1, 2])
        setting = served, remote, rng.choice([8, large.IN_MEMORY])  # with 8, it is a site too large for memory
        expected, calls = self.undisturbed(setting)
        with self._home(*setting) as home:
            if chore:
                return self._while_packing(home, kind, chore, rng, expected)
            if number == 2:
                self._live_through(home, 1)
            self.shop.sell(STOCK[number])
            for earlier in list(STEPS)[: list(STEPS).index(step)]:
                STEPS[earlier](*self._arguments(home, number))
            if kind == "damaged segment":
                return self._after_damage(home, step, rng, expected)
            struck = self._strike(home, kind, step, number, calls[number, step], rng)
            self._finish(home, number, step if struck == "failed" else None, after=step)
            if number == 1:
                self._live_through(home, 2)
            self._compare(home, expected)
            return {"failed": "equal after a retry", "passed": "equal, no retry needed"}.get(struck, struck)

    def undisturbed(self, setting):
        """The warehouse after both days, and the calls that each step makes."""
        if setting not in self._undisturbed:
            calls = {}
            with self._home(*setting) as home:
                for number, step in ((number, step) for number in STOCK for step in STEPS):
                    self.shop.sell(STOCK[number])
                    calls[number, step], error = run_step(home.folder, home.variables, step, number, NEVER)
                    assert error is None, error
                self._undisturbed[setting] = contents(home), calls
        return self._undisturbed[setting]

    def _strike(self, home, kind, step, number, calls, rng):
        done, spare = [], rng.randrange(8192)

        def harm(process):
            done.append(kind)
            if kind == "database restart":
                self.postgres.crash()
                self.postgres.start()
            elif kind == "S3 away":
                self.relay.away = True
            elif kind == "full disk":
                self.disk.fill(process, spare)
            else:
                process.kill()

        at = rng.randrange(calls)
        _, error = run_step(home.folder, home.variables, step, number, at, harm)
        self.relay.away = False
        self.disk.free()
        assert error is None or isinstance(error, TeitenError) or kind.startswith("kill"), f"{step} crashed: {error}"
        assert done or not error, error
        return "failed" if error else "passed" if done else "equal, the step ended before the fault"

    def _while_packing(self, home, kind, chore, rng, expected):
        for number in STOCK:
            self._live_through(home, number)
        pack, unpack = (partial(one, home, home.site(), day(2)) for one in CHORES.values())
        calls = {}
        for name in CHORES:
            calls[name], error = run_step(home.folder, home.variables, name, 2, NEVER)
            assert error is None, error
        if chore == "unpack":
            pack()
        struck = self._strike(home, kind, chore, 2, calls[chore], rng)
        assert [finding.status for finding in check_stored(home, "shop", None)] == ["ok"]
        if chore == "pack":
            pack()
            assert not home.stored(".warc.gz")
        unpack()
        home.archive.remove_all("parsed", home.archive.files("parsed"))
        self._compare(home, expected)
        return "equal after a retry" if struck == "failed" else "equal, no retry needed"

    def _after_damage(self, home, step, rng, expected):
        entry = rng.choice([one for one in home.archived(2).so_far().entries() if one.outcome == "ok"])
        path, record = f"{home.archived(2).month}/{entry.record.segment}", entry.record
        data, at = bytearray(home.archive.read(path)), record.offset + rng.randrange(10, record.length)
        data[at] ^= 1 << rng.randrange(8)
        how, past = rng.choice(["flip", "cut", "delete"]), rng.random() < 0.5
        home.archive.remove(path) if how == "delete" else home.archive.write(path, data[: at if how == "cut" else None])
        before, home.number = contents(home), 9 if past else 2
        try:
            for later in list(STEPS)[list(STEPS).index(step) :]:
                STEPS[later](home, home.site(), day(2))
        except DamageError as error:
            assert entry.record.segment in str(error) and contents(home)["spans"] == before["spans"]
            if past:
                return "damage named, on a past day"
            self._finish(home, 2, "fetch")
            assert contents(home) == expected
            return "damage named, equal after fetching again"
        assert contents(home) == expected
        said = " ".join(finding.detail for finding in check_stored(home, "shop", None))
        return "equal, damage named by doctor" if entry.record.segment in said else "equal, nothing was harmed"

    def _finish(self, home, number, first, after=None):
        """As Airflow would: from the step that failed, or else from the one after."""
        names = list(STEPS)
        for name in names[names.index(first) if first else names.index(after) + 1 :]:
            STEPS[name](*self._arguments(home, number))

    def _live_through(self, home, number):
        self.shop.sell(STOCK[number])
        self._finish(home, number, "fetch")

    def _arguments(self, home, number):
        home.number = number
        return home, home.site(), day(number)

    def _compare(self, home, expected):
        assert (found := contents(home)) == expected, [set(found[name]) ^ set(expected[name]) for name in found]
        home.number = 20
        list(tidy(home, dry_run=False))
        assert [finding.status for finding in check_stored(home, "shop", None)] == ["ok"]
        assert not [name for name in home.archive.files("sites") if not name.endswith(".gz")]

    @contextmanager
    def _home(self, served, remote, in_memory):
        stores = self.disk.folder / "home"
        variables = {"TEITEN_HOME": str(stores), "TMPDIR": str(self.disk.folder), **s3_variables(self.s3, self.relay)}
        variables["PAGES_IN_MEMORY"] = str(in_memory)
        if served:
            variables["TEITEN_DATABASE"] = self.postgres.new_database()
        if remote:
            variables["TEITEN_ARCHIVE"] = f"{self._bucket}/{os.urandom(4).hex()}"
        with Home(self.folder / "deployment", **variables) as home:
            home.write(self.shop.site())
            yield home
        shutil.rmtree(stores, ignore_errors=True)

    @cached_property
    def _bucket(self):
        return self.s3.new_bucket()


def s3_variables(s3, relay):
    return s3.variables | {"AWS_ENDPOINT_URL": relay.url, "AWS_MAX_ATTEMPTS": "1"}


def contents(home):
    """Every row that people read, without the ids and times that differ from run to run."""
    found = {}
    with home.warehouse.reading() as connection:
        keys = dict(connection.execute(select(tables.items.c.id, tables.items.c.item_key)).all())
        for name in ("items", "spans", "days", "missed", "brands", "page_log", "day_stats"):
            rows = connection.execute(select(getattr(tables, name))).mappings()
            found[name] = sorted(
                str([keys[value] if key == "item_id" else value for key, value in row.items() if _counts(key)])
                for row in rows
            )
    return found


def _counts(column):
    return column not in ("id", "site_id", "began", "revision") and not column.endswith("_at")


@contextmanager
def campaign(folder, s3):
    with ExitStack() as stack:
        relay = stack.enter_context(closing(Relay(s3.ports["s3.port"])))
        stack.enter_context(patch.dict(os.environ, s3_variables(s3, relay)))
        S3FileSystem.clear_instance_cache()
        postgres, disk = map(stack.enter_context, (PostgresServer(folder / "postgres"), small_disk(folder / "disk")))
        yield Campaign(folder, stack.enter_context(closing(Shop())), postgres, s3, relay, disk)


def main(faults=200, seed=1):
    endings = Counter()
    with tempfile.TemporaryDirectory() as name, S3Server(Path(name) / "s3") as s3, campaign(Path(name), s3) as running:
        print("The full disk is", "a small tmpfs." if running.disk.mounted else "a limit on file sizes.")
        for number, kind in enumerate(islice(cycle(KINDS), faults)):
            try:
                endings[kind, running.fault(kind, f"{seed}.{number}")] += 1
            except (AssertionError, TeitenError):
                endings[kind, "WRONG"] += 1
                print(f"{kind}, seed {seed}.{number}:", traceback.format_exc()[-1500:], flush=True)
    for (kind, ending), number in sorted(endings.items()):
        print(f"{kind:<20}{number:>4}  {ending}")
    return any(ending == "WRONG" for _, ending in endings)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
