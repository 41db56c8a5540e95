"""What each release stored opens, whole, in this version. Mend the product if one fails; never the sample."""

import json
import shutil
import sqlite3
from contextlib import closing
from itertools import product
from pathlib import Path

import pytest
import sqlalchemy
from sqlalchemy import MetaData, create_engine, insert
from typer.testing import CliRunner

from teiten.admin.doctor.stored import check_stored
from teiten.admin.packing import pack_month, unpack
from teiten.cli.main import app
from teiten.pipeline.load import load
from teiten.publishing.publish import publish
from teiten.warehouse.database import Warehouse
from teiten.warehouse.loading import accept_day
from teiten.warehouse.migrate import VERSION_TABLE
from tests.formats.make import ASKED_ON, SITE, sell
from tests.home import Home, day

SAMPLES = sorted(file.parent for file in Path(__file__).parent.glob("*/answers.json"))


@pytest.fixture(params=SAMPLES, ids=lambda sample: sample.name)
def sample(request, tmp_path):
    return shutil.copytree(request.param, tmp_path / "sample")


def opened(sample, **variables):
    home = Home(sample, TEITEN_HOME=str(sample), **variables)
    home.number = ASKED_ON
    return home


def check_answers(home, only=None):
    """A later version may add keys to a row."""
    variables = home.environment() | {"TEITEN_SITES": str(home.settings.sites)}
    for answer in json.loads((home.folder / "answers.json").read_text()):
        if only is None or (answer["ask"][0] in only and "former" not in answer["ask"]):
            done = CliRunner().invoke(app, [*answer["ask"], "--format", "jsonl"], env=variables, catch_exceptions=False)
            found, expected = (list(map(json.loads, lines)) for lines in (done.stdout.splitlines(), answer["rows"]))
            assert expected and len(found) == len(expected), answer["ask"]
            assert [{key: row[key] for key in old} for row, old in zip(found, expected, strict=True)] == expected


def on_a_server(sample, database, monkeypatch):
    """Its rows, in tables of its own revision."""
    source, there, here = create_engine(f"sqlite:///{sample}/warehouse.db"), MetaData(), create_engine(database)
    with source.connect() as old, monkeypatch.context() as older:
        older.setattr("teiten.warehouse.migrate.HEAD", old.exec_driver_sql(f"SELECT * FROM {VERSION_TABLE}").scalar())
        Warehouse(database).close()
        there.reflect(old)
        with here.begin() as new:
            for table in (table for table in there.sorted_tables if table.name != VERSION_TABLE):
                untyped = sqlalchemy.table(table.name, *map(sqlalchemy.column, table.columns.keys()))
                if rows := old.execute(table.select()).mappings().all():
                    new.execute(insert(untyped), rows)
    for engine in (source, here):
        engine.dispose()


def test_there_is_a_sample():
    assert SAMPLES


def test_the_warehouse_gives_the_answers_that_it_gave(sample, database, monkeypatch):
    if not (on_sqlite := database.startswith("sqlite")):
        on_a_server(sample, database, monkeypatch)
    with opened(sample, **{} if on_sqlite else {"TEITEN_DATABASE": database}) as home:
        check_answers(home)


def test_the_archive_is_sound_and_the_history_goes_on(sample):
    with opened(sample) as home:
        load(home, home.site(), day(32))
        if home.archived(35).so_far().best:  # a crawl that was killed
            assert home.run(on=35)["load"].figures["seen"] == 12
        names = [row.name for row in home.rows("sites")]
        assert [finding.status for name in names for finding in check_stored(home, name, None)] == ["ok"] * len(names)
        check_answers(home, only=("export", "changes", "log"))


def test_its_months_can_be_packed_and_unpacked(sample):
    with opened(sample) as home:
        found = list(check_stored(home, "shop", None))
        list(unpack(home, "shop", None))
        assert list(check_stored(home, "shop", None)) == found
        assert all(pack_month(home, "shop", day(number).replace(day=1)) > 0 for number in (30, 34))
        assert list(check_stored(home, "shop", None)) == found
        assert len(list(unpack(home, "shop", None))) == 2 and not home.stored(".pack")
        assert list(check_stored(home, "shop", None)) == found


@pytest.mark.parametrize("title", ["//h1", {"xpath": "//h1", "regex": r"\d+"}], ids=["as it was", "read otherwise"])
def test_the_first_night_after_release_0_1_tells_only_what_the_shop_changed(tmp_path, shop, hook, title):
    with opened(shutil.copytree(Path(__file__).with_name("0.1"), tmp_path / "sample")) as home:
        watched = {"fetch": {"delay": 0, "proxy": shop.url}, "watches": {"when": "changed", "channels": hook.address}}
        home.write(SITE | watched | {"fields": SITE["fields"] | {"title": title}})
        sell(shop, {number: f"{10 + number}.50" for number in range(12)} | {3: "12.00"})
        home.run(36)
        publish(home, home.site(), day(36))
        assert home.changes(36) == [("S-3", "changed")]
        assert [(row.added, row.changed, row.removed) for row in home.rows("days", day=day(36))] == [(0, 1, 0)]
        told = [line for visit in hook.visits for line in json.loads(visit.body)["message"].splitlines()]
        assert [line.partition(": ")[2] for line in told if line[0] == "-"] == ["price 13.50 USD → 12.00 USD"]


@pytest.mark.parametrize("order", [(30, 31, 32, 33, 34), (34, 31, 33, 30, 32)])
def test_the_archive_alone_gives_the_same_items_in_any_order(sample, order):
    with opened(sample) as home:
        names = [row.name for row in home.rows("sites") if row.name != "former"]
        accepted = [row.day for row in home.rows("accepted_days")]
    shutil.rmtree(sample / "archive" / "parsed")
    with opened(sample, TEITEN_DATABASE=f"sqlite:///{sample}/new.db") as home:
        for number, name in product(order, names):
            home.run(on=number, name=name)
        for one in accepted:
            accept_day(home.warehouse, home.warehouse.find_site("shop"), one, "aki", home.now())
        check_answers(home, only=("export", "changes", "history", "log"))


def test_an_offers_columns_are_filled_from_what_was_stored(database, tmp_path, monkeypatch):
    sample = shutil.copytree(SAMPLES[0], tmp_path / "sample")
    offer = {
        "price": {"amount": 24},
        "list_price": {"amount": 30.5},
        "gtin": "JAN 4902370545821",
        "mpn": 7,
        "variant": "M",
    }
    stored = {1: ("u/1|M", offer), 2: ("K|M", offer | {"list_price": 24, "gtin": "123"}), 3: ("K|L", {})}
    with closing(sqlite3.connect(sample / "warehouse.db")) as old, old:
        for item, (key, fields) in stored.items():
            url, text = f"u/{min(item, 2)}", json.dumps(fields)
            old.execute(
                "UPDATE items SET item_key = ?, url = ?, fields = ?, site_id = 1 WHERE id = ?", (key, url, text, item)
            )
            old.execute("UPDATE spans SET fields = ? WHERE item_id = ?", (text, item))
    if not database.startswith("sqlite"):
        on_a_server(sample, database, monkeypatch)
    with opened(sample, **({} if database.startswith("sqlite") else {"TEITEN_DATABASE": database})) as home:
        items = [home.rows("items", id=item)[0] for item in stored]
        spans = [home.rows("spans", item_id=item)[0] for item in stored]
    wanted = [(30.5, "4902370545821", "7", "M"), (None, None, "7", "M"), (None,) * 4]
    for rows in (items, spans):
        assert [(row.list_price, row.gtin, row.mpn, row.variant) for row in rows] == wanted
    assert [row.product_key for row in items] == ["u/1", "K", "K"]
