import json
import resource
from decimal import Decimal

import fsspec
import pyarrow.parquet
import pytest

from teiten.output.formats import write_to
from teiten.publishing.exports import export_items
from tests.home import day
from tests.shop import Answer, product


@pytest.fixture(autouse=True)
def two_months(shop, home):
    home.write(shop.site())
    for number, prices in ((30, {1: "5.50", 2: 6}), (31, {1: "4.25"}), (33, {1: 3, 2: 6})):
        shop.sell(prices)
        home.run(number)


def rows(home, *words):
    return [json.loads(line) for line in home.command(*words, "--format", "jsonl").stdout.splitlines()]


def test_months_stand_for_their_days(home):
    assert [row["fields"]["price"]["amount"] for row in rows(home, "export", "shop", "--day", "last month")] == [4.25]
    assert {row["day"] for row in rows(home, "changes", "shop", "--day", "2025-05")} == {"2025-05-30", "2025-05-31"}


def test_history_by_key_or_address(shop, home):
    found = rows(home, "history", "shop", f"{shop.url}/p/2#reviews")
    assert [(row["first_day"], row["removed_on"]) for row in found] == [
        ("2025-05-30", "2025-05-31"),
        ("2025-06-02", None),
    ]
    done = home.command("history", "shop", "nothing")
    assert done.returncode == 2 and 'no item with the key or address "nothing"' in done.stderr


def test_page_prints_what_was_archived(shop, home):
    assert home.command("page", "shop", f"{shop.url}/p/1", "--day", str(day(31))).stdout == product("Item 1", "$4.25")
    done = home.command("page", "shop", f"{shop.url}/p/9", "--day", str(day(31)))
    assert done.returncode == 2 and "/p/9" in done.stderr


def test_all_sites_go_into_one_parquet_file_with_typed_columns(shop, home):
    home.write(shop.site(fields={"title": "//h1", "codes": {"css": "h1", "regex": r"\d", "many": True}}), "other")
    home.run(name="other")
    assert home.command("export", "--all", "--output", "all.parquet").returncode == 0
    table = pyarrow.parquet.read_table(home.folder / "all.parquet").to_pylist()
    assert [(row["site"], row["codes"], row["price"], row["last_seen"]) for row in table[::2]] == [
        ("other", '["1"]', None, day(33)),
        ("shop", None, Decimal(3), day(33)),
    ]


@pytest.mark.parametrize("words", [("changes", "--all"), ("log", "shop"), ("history", "shop", "KEY")])
@pytest.mark.parametrize("name", ["out.csv", "out.parquet"])
def test_the_other_commands_write_files_too(shop, home, words, name):
    shop.sell({1: 2, 2: 6, 3: 1})
    shop.routes["/p/3"] = Answer(status=500)
    home.run(34)
    assert home.command(*(word.replace("KEY", f"{shop.url}/p/1") for word in words), "--output", name).returncode == 0
    file = home.folder / name
    assert "/p/" in (file.read_text() if name.endswith("csv") else str(pyarrow.parquet.read_table(file)["url"]))


def test_a_failed_export_leaves_the_old_file_and_no_other(shop, home):
    shop.sell(dict.fromkeys(range(50), 1))
    shop.routes |= {f"/p/{n}": product("x" * 5000, "$1") for n in range(50)}
    home.run(34)
    (out := home.folder / "out").mkdir()
    (out / "a.csv").write_text("yesterday's")
    limit = (100_000, 100_000)
    done = home.command(
        "export", "shop", "--output", "out/a.csv", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit)
    )
    assert done.returncode == 1 and "File too large" in done.stderr
    assert [(file.name, file.read_text()) for file in out.iterdir()] == [("a.csv", "yesterday's")]


def test_an_fsspec_address(home):
    write_to(export_items(home, "shop", None), "jsonl", "memory://exports/a.jsonl")
    assert len(fsspec.filesystem("memory").cat("/exports/a.jsonl").splitlines()) == 2
