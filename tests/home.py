"""A deployment in a temporary folder, with a clock that tests move by whole days."""

import json
import os
import subprocess
import sys
from datetime import date, datetime, timedelta
from functools import cache, cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import select

from teiten.archive.day import ArchivedDay
from teiten.config.settings import Settings
from teiten.pipeline.deployment import Deployment
from teiten.pipeline.run import run_day
from teiten.private import make_private_folder
from teiten.publishing.exports import export_changes, export_items
from teiten.warehouse import tables
from teiten.warehouse.database import Warehouse

TEITEN = str(Path(sys.executable).with_name("teiten"))


def day(number):
    """Day 1 is the first of a month."""
    return date(2025, 5, 1) + timedelta(number - 1)


@cache
def _empty_warehouse():
    with TemporaryDirectory() as folder:
        Warehouse(f"sqlite:///{folder}/empty.db").close()
        return Path(folder, "empty.db").read_bytes()


class Home(Deployment):
    def __init__(self, folder, **variables):
        self.folder, self.number, self.hour = folder, 1, 12
        (folder / "include/sites").mkdir(parents=True, exist_ok=True)
        self.variables = variables
        super().__init__(Settings.from_environment(folder, variables))

    @cached_property
    def warehouse(self):
        """A new SQLite file is a copy of one that was migrated once, which saves minutes over all the tests."""
        if "TEITEN_DATABASE" not in self.variables and not (file := self.settings.home / "warehouse.db").exists():
            make_private_folder(file.parent)
            file.write_bytes(_empty_warehouse())
        return super().warehouse

    def now(self):
        return datetime.fromisoformat(f"{day(self.number)}T{self.hour:02}:00:00Z")

    def write(self, contents, name="shop"):
        text = contents if isinstance(contents, str) else json.dumps(contents, indent=1, ensure_ascii=False)
        (file := self.settings.sites / f"{name}.yaml").parent.mkdir(exist_ok=True)
        file.write_text(text)
        self.sites = type(self.sites)(self.settings.sites)

    def site(self, name="shop"):
        return self.sites.load(name)

    def run(self, today=None, *, on=None, name="shop", **options):
        """Returns the outcomes by step."""
        self.number = today or self.number
        return {one.step: one for one in run_day(self, self.site(name), day(on or self.number), **options)}

    def archived(self, number, name="shop"):
        return ArchivedDay(self.archive, name, day(number))

    def files(self, pattern):
        return sorted(Path(self.archive.root).rglob(pattern))

    def stored(self, ending="", below="sites"):
        """Paths within the archive, of whichever kind it is."""
        return [f"{below}/{path}" for path in self.archive.files(below) if path.endswith(ending)]

    def items(self, on=None, name="shop"):
        return list(export_items(self, name, on and day(on)).rows)

    def prices(self, on=None):
        """In the form that Shop.sell takes."""
        return {int(row["fields"]["title"].split()[1]): row["fields"]["price"]["amount"] for row in self.items(on)}

    def changes(self, on):
        rows = export_changes(self, "shop", [day(on)]).rows
        return sorted((row["key"].rpartition("/")[2], row["kind"]) for row in rows)

    def rows(self, table, **where):
        with self.warehouse.reading() as connection:
            return connection.execute(select(getattr(tables, table)).filter_by(**where)).all()

    def environment(self):
        return os.environ | {"TEITEN_NOW": self.now().isoformat()} | self.variables

    def command(self, *words, **options):
        done = subprocess.run(
            [TEITEN, *words], cwd=self.folder, env=self.environment(), capture_output=True, text=True, **options
        )
        assert "Traceback" not in done.stderr and "Unexpected error" not in done.stderr, done.stderr
        return done
