import gzip
import json
import sys

import pytest
from sqlalchemy import update

from teiten.admin.doctor import diagnose
from teiten.admin.doctor.stored import check_stored
from teiten.admin.rename import rename
from teiten.archive.site_folders import erase_folder
from teiten.errors import UsageError
from teiten.pipeline.fetch import fetch
from teiten.pipeline.store_raw import store_raw
from teiten.warehouse import tables
from tests.airflow.running import free_port
from tests.home import Home, day

PRICES = {n: 10 + n for n in range(4)}


@pytest.fixture(autouse=True)
def stocked(shop, home):
    shop.sell(PRICES)
    home.write(shop.site())


def failures(home, deep=True):
    return {one.subject: one.detail for one in diagnose(home, [], deep=deep, days=None) if one.status == "failed"}


def test_a_sound_deployment_passes_and_no_shop_is_asked(shop, home):
    home.run(1)
    home.run(2)
    shop.reset()
    done = home.command("doctor", "--deep", "--format", "jsonl")
    rows = {row["subject"]: row for row in map(json.loads, done.stdout.splitlines())}
    assert done.returncode == 0 and not shop.visits
    assert "2 of 2 days in the archive are sound" in rows["shop"]["detail"] and rows["alerts"]["status"] == "warning"


def test_every_fault_of_the_set_up_is_named_in_one_run(shop, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    stores = {
        "TEITEN_DATABASE": f"postgresql://u:hush@127.0.0.1:{free_port()}/w",
        "TEITEN_ARCHIVE": f"{tmp_path}/file/a",
    }
    with Home(tmp_path, **stores, AIRFLOW__CORE__EXECUTOR="CeleryExecutor", TEITEN_DATABSE="x") as home:
        home.write(shop.site(fetch={"headers": {"X-Key": "${env:NOT_SET_ANYWHERE}"}}), "secret")
        home.write(shop.site(alerts={"channels": "carrier-pigeon://roof"}), "channel")
        home.write("start: [", "bad")
        done = home.command("doctor", "--deep", "--format", "jsonl")
    rows = list(map(json.loads, done.stdout.splitlines()))
    failed = {row["subject"] for row in rows if row["status"] == "failed"}
    assert failed == {"executor", "warehouse", "archive", "site files", "secret", "channel"}
    assert done.returncode == 1 and "Did you mean TEITEN_DATABASE?" in done.stdout and "hush" not in done.stdout


def test_deep_names_a_record_whose_checksum_holds_and_whose_digest_does_not(home):
    home.run(1)
    manifest = home.archived(1).manifest
    lines = gzip.decompress(home.archive.read(manifest))
    some = home.archived(1).committed().entries()[1].digest
    home.archive.write(manifest, gzip.compress(lines.replace(some.encode(), b"0" * 32)))
    assert failures(home, deep=False) == {}
    assert "a digest differs" in failures(home)["shop 2025-05-01"]


def test_deep_finds_where_the_warehouse_and_the_archive_disagree(shop, home):
    for number in (1, 2, 3):
        shop.sell(PRICES | {0: number})
        home.run(number)
    home.number = 4
    fetch(home, home.site(), day(4))
    store_raw(home, home.site(), day(4))
    assert failures(home) == {}  # day 4 is live
    home.number = 9
    with home.warehouse.writing() as connection:
        connection.execute(update(tables.spans).filter_by(first_day=day(2)).values(fields='{"title":"Other"}'))
    home.archive.remove(home.archived(3).manifest)
    found = failures(home)
    assert list(found) == [f"shop {day(number)}" for number in (2, 3, 4)]
    assert "differs in 2 values" in found["shop 2025-05-02"] and "no list of its pages" in found["shop 2025-05-03"]


def test_a_missing_month_is_a_warning_unless_retention_explains_it(shop, home):
    home.run(1)
    home.run(70)
    erase_folder(home.archive, "sites/shop/2025-05")
    assert [one.status for one in check_stored(home, "shop", None)] == ["warning", "ok"]
    home.write(shop.site(retention={"archive": 1}))
    assert [one.status for one in check_stored(home, "shop", None)] == ["ok"]


@pytest.mark.parametrize("variable", ["TEITEN_ARCHIVE", "TEITEN_DATABASE"])
def test_a_store_that_is_not_the_workers_is_doubted(home, tmp_path, variable):
    home.run(1)
    with Home(home.folder, **{variable: "sqlite:///" * (variable == "TEITEN_DATABASE") + f"{tmp_path}/typo"}) as wrong:
        assert [one for one in diagnose(wrong, [], deep=False, days=None) if f"{variable} right?" in one.detail]
        with pytest.raises(UsageError, match=f"{variable} right"):
            rename(wrong, "shop", "store")
    assert home.prices() == PRICES and failures(home) == {}


@pytest.mark.parametrize("address", ["s3:/bucket/pages", pytest.param("s3://typo/pages", marks=pytest.mark.server)])
def test_a_mistyped_bucket_fails_and_is_not_made(tmp_path, address, request):
    if "//" in address:
        request.getfixturevalue("bucket")
    for _ in range(2):
        with Home(tmp_path, TEITEN_ARCHIVE=address) as wrong:
            assert list(failures(wrong)) == ["archive"]


def test_the_warehouse_is_restored_from_the_archive_alone(shop, home, tmp_path):
    for number, prices in enumerate((PRICES, PRICES | {0: 1}, {1: 11, 2: 12, 3: 13}), 1):
        shop.sell(prices)
        home.run(number)
    shop.reset()
    with Home(home.folder, TEITEN_DATABASE=f"sqlite:///{tmp_path}/new.db") as restored:
        restored.number = 9
        assert restored.command("run", "shop", "--day", "2025-05-01..yesterday").returncode == 0
        assert [restored.items(n) for n in (1, 2, 3)] == [home.items(n) for n in (1, 2, 3)] and not shop.visits


def test_files_that_are_valid_and_cannot_be_meant_are_named(shop, home):
    home.write(shop.site(fields={"title": "h1", "price": {"css": "b", "type": "text"}}), "twin")
    said = [one.detail for one in diagnose(home, [], deep=False, days=None) if one.subject == "twin"]
    assert len(said) == 2 and "Take its type out" in said[0] and "{css: h1}" in said[1]


def test_an_extra_that_only_the_night_would_miss_is_named(shop, home, monkeypatch):
    home.write(shop.site(exports="out/{site}.parquet"))
    assert failures(home, deep=False) == {}
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    assert "extra `parquet`" in failures(home, deep=False)["shop"]
