import csv
import json
import random
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext, suppress
from datetime import timedelta

import pytest

from teiten.admin.purge import purge
from teiten.admin.rename import rename
from teiten.config.catalogue import Catalogues
from teiten.errors import ParseError, SiteFileError
from teiten.monitoring import incidents
from teiten.monitoring.verdicts import CheckRunner
from teiten.publishing.awaited import awaited
from teiten.publishing.catalogue_files import write_catalogue
from teiten.publishing.exports import export_items
from teiten.publishing.publish import publish
from teiten.publishing.updates import export_updates
from tests.home import Home, day

CATALOGUE = "sites: [a, b]\nfields: {title: text, price: price}\nexports: out/all.csv\n"
PRICES = {n: 100 + n for n in range(20)}


def put(home, name, prices, title="Item {}", **keys):
    rows = "".join(f"{n},{title.format(n)},{price} EUR,K{n}\n" for n, price in prices.items())
    (home.folder / f"{name}.csv").write_text(f"id,title,price,sku\n{rows}")
    home.write({"feed": f"{name}.csv", "schedule": "0 0 * * *"} | keys, name)


def catalogue(home):
    return Catalogues(home.sites).load("all")


def written(home):
    with (home.folder / "out/all.csv").open(encoding="utf-8-sig") as file:
        return {(row["site"], row["key"]): row for row in csv.DictReader(file)}


@pytest.fixture
def both(home):
    home.write(CATALOGUE, "catalogues/all")
    for name in "ab":
        put(home, name, PRICES)
        home.run(1, name=name)
    return home


class Copy:
    def __init__(self):
        self.items, self.cursor = {}, 0

    def apply(self, rows):
        for row in (rows := list(rows)):
            self.cursor = row["cursor"]
            if row["op"] == "delete":
                self.items.pop((row["site"], row["key"]), None)
            else:
                self.items[row["site"], row["key"]] = row["fields"]
        return rows

    def follow(self, home, source):
        return self.apply(export_updates(home, source, self.cursor).rows)


def test_test_fails_a_member_that_lacks_a_field_or_gives_another_type(both):
    assert both.command("test").returncode == 0
    put(both, "a", PRICES, fields={"title": None, "titel": {"auto": "title"}})
    put(both, "b", PRICES, fields={"price": {"type": "text"}})
    done = both.command("test")
    assert done.returncode == 1 and 'no field "title". Is it "titel"?' in done.stdout and "of type text" in done.stdout
    alone = both.command("test", "b")
    assert alone.returncode == 1 and "titel" not in alone.stdout


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("sites: a\nfeilds: {title: text}", 'Did you mean "fields"'),
        ("sites: a\nfields: {title: string}", "all.yaml:2"),
        ("sites: a\nfields: {title: text}\nexports: '{site}.csv'", "one file"),
        ("sites: a\nfields: {title: text}\nexports: [x.csv, ./x.csv]", "also written by all"),
    ],
)
def test_a_bad_catalogue_names_its_line(both, text, said):
    both.write(text, "catalogues/all")
    done = both.command("test")
    assert done.returncode == 2 and said in done.stdout


@pytest.mark.parametrize("fault", ["values", "field", "file"])
def test_a_broken_site_stays_at_its_last_good_day_and_then_leaves(both, fault):
    for number in (2, 8):
        put(both, "a", PRICES | {0: number})
        put(
            both,
            "b",
            {} if fault == "file" else PRICES | {0: 1},
            "Shop" if fault == "values" else "Item {}",
            fields={"title": None} if fault == "field" else {},
        )
        for name in "ab":
            with suppress(ParseError):
                both.run(number, name=name)
        with pytest.raises(SiteFileError, match="do not fit") if fault == "field" else nullcontext():
            write_catalogue(both, catalogue(both))
        rows = written(both)
        assert rows["a", "0"]["price"] == str(number)
        assert rows.get(("b", "0"), {}).get("price") == ("100" if number == 2 else None)


def test_run_writes_the_catalogue_and_export_takes_it_or_several_sites(both):
    assert both.command("run", "a").returncode == 0 and len(written(both)) == 40
    assert list(written(both)["a", "0"]) == [
        "site",
        "key",
        "url",
        "first_seen",
        "last_seen",
        "title",
        "price",
        "price_currency",
        "price_without_tax",
    ]
    for names, fields in ((["all"], 2), (["a", "b"], 13)):
        rows = [json.loads(line) for line in both.command("export", *names, "--format", "jsonl").stdout.splitlines()]
        assert (len(rows), {row["site"] for row in rows}, len(rows[0]["fields"])) == (40, {"a", "b"}, fields)


def test_variants_are_nested_under_their_product(home, shop):
    (home.folder / "a.csv").write_text("id,title,price,item_group_id,size\n1,Tee,5,T,S\n2,Mug,9,,\n3,Tee,6,T,M\n")
    home.write("feed: a.csv", "a")
    shop.sell({1: 10})
    shop.routes["/p/1"] += "<i>S</i><i>M</i>"
    home.write(shop.site(variants={"rows": "//i", "key": "variant", "fields": {"variant": "."}}), "b")
    home.write("sites: [a, b]\nfields: {title: text, variant: text}", "catalogues/all")
    home.command("run", "--all")
    rows = map(json.loads, home.command("export", "all", "--nest", "--format", "jsonl").stdout.splitlines())
    assert [(row["key"], row["fields"], [one["fields"]["variant"] for one in row["variants"]]) for row in rows] == [
        ("T", {"title": "Tee"}, ["S", "M"]),
        ("2", {"title": "Mug"}, [None]),
        (f"{shop.url}/p/1", {"title": "Item 1"}, ["M", "S"]),
    ]
    assert home.command("export", "b", "--nest", "--output", "b.parquet").returncode == 0


def test_only_a_member_that_is_still_to_come_is_waited_for(both):
    def waits_for(running=(), paused=(), hours=1):
        return awaited(both, ["a", "b"], both.now() + timedelta(hours=hours), running.__contains__, paused.__contains__)

    assert waits_for(running="ab") is None
    put(both, "a", {})
    put(both, "b", PRICES, schedule="30 12 * * *")
    with pytest.raises(ParseError):
        both.run(2, name="a")
    assert [waits_for("a"), waits_for(paused="b"), waits_for(hours=0.25), waits_for("b", hours=0)] == [
        "b",
        None,
        None,
        None,
    ]


def test_updates_wait_while_the_values_are_in_doubt(both):
    (copy := Copy()).follow(both, "a")
    put(both, "a", PRICES, "Shop")
    both.run(2, name="a")
    assert copy.follow(both, "a") == []
    list(CheckRunner(both).run(["a"]))
    incidents.accept(both, "a", "me")
    assert len(copy.follow(both, "a")) == 20
    done = both.command("updates", "a", "--after", "999")
    assert done.returncode == 2 and "is not one of a" in done.stderr


def test_a_slip_in_a_members_name_deletes_nothing(both):
    (copy := Copy()).follow(both, catalogue(both))
    both.write(CATALOGUE.replace("[a,", "[aa,"), "catalogues/all")
    assert copy.follow(both, catalogue(both)) == []
    both.write(CATALOGUE.replace("[a, ", "["), "catalogues/all")
    assert [row["op"] for row in copy.follow(both, catalogue(both))] == ["delete"] * 20


def test_a_purge_leaves_only_deletions(both):
    (copy := Copy()).follow(both, catalogue(both))
    purge(both, "b")
    assert {(row.url, row.fields) for row in both.rows("updates", site="b")} == {(None, None)}
    copy.follow(both, catalogue(both))
    assert {site for site, _ in copy.items} == {"a"}


def test_dated_files_of_updates_miss_no_correction_whenever_they_are_taken(home):
    copy, exports = Copy(), {"to": "out/{day}.jsonl", "what": "updates"}

    def night(number, prices, **options):
        put(home, "a", prices, exports=exports)
        home.run(number, name="a", **options)
        publish(home, home.site("a"), day(number))
        return [json.loads(line) for line in (home.folder / f"out/{day(number)}.jsonl").read_text().splitlines()]

    copy.apply(night(1, PRICES))
    assert len(night(1, PRICES | {0: 90}, new_pass="again", refetch=True)) == 20
    rows = copy.apply(night(2, {n: 90 if n == 0 else PRICES[n] for n in range(19)}))
    assert [(row["op"], row["key"]) for row in rows] == [("upsert", "0"), ("delete", "19")]


def test_a_copy_equals_the_export_through_loads_replays_removals_and_renames(tmp_path, database):
    chance, names, today = random.Random(database.partition(":")[0]), ["s0", "s1"], 1
    with Home(tmp_path, TEITEN_DATABASE=database) as home:
        blind = {"health": {"values": {"enabled": False}}}  # so that the latest day is the one that is published
        prices, keys, days = [dict(PRICES), dict(PRICES)], [dict(blind), dict(blind)], [[], []]
        home.write("sites: [s0, s1]\nfields: {title: text, price: price}", "catalogues/all")
        whole, own = Copy(), [Copy(), Copy()]
        for step in range(16):
            at = chance.randrange(2)
            act = chance.choice(["load", "load", "replay", "rule", "key", "rename", "wait"]) if days[at] else "load"
            if act == "rename":
                rename(home, names[at], f"n{step}")
                names[at], home.sites = f"n{step}", type(home.sites)(home.sites.path)
            elif act == "wait":
                today = home.number = today + 4
            elif act == "load":
                prices[at] = {
                    n: chance.choice([p, p, p + 1]) for n, p in (PRICES | prices[at]).items() if chance.random() > 0.08
                }
                put(home, names[at], prices[at], **keys[at])
                home.run(today := today + 1, name=names[at])
                days[at].append(today)
            else:
                keys[at] |= {
                    "rule": {"fields": {"title": {"replace": {"Item": f"Thing{step}"}}}},
                    "key": {"key": chance.choice(["id", "sku"])},
                }.get(act, {})
                home.write(json.loads(home.sites.file(names[at]).read_text()) | keys[at], names[at])
                home.run(today := today + 1, on=chance.choice(days[at]), name=names[at], force=True)
            exported = {(name, row["key"]): row for name in names for row in export_items(home, name, None).rows}
            if chance.random() < 0.7:
                whole.follow(home, catalogue(home))
                fresh = {key: row["fields"] for key, row in exported.items() if not row["stale"]}
                assert whole.items == {key: {n: one[n] for n in ("title", "price")} for key, one in fresh.items()}
                assert whole.follow(home, catalogue(home)) == []
            if chance.random() < 0.7:
                own[at].follow(home, names[at])
                assert own[at].items == {key: row["fields"] for key, row in exported.items() if key[0] == names[at]}


def test_readers_miss_nothing_while_sites_load_at_once(tmp_path, database):
    names, loading, copies = "abc", threading.Event(), [Copy(), Copy()]

    def nights(name):
        with Home(tmp_path, TEITEN_DATABASE=database) as home:
            for number in range(1, 6):
                put(home, name, {n: 100 + n + number * (n % 7 == number) for n in range(number, 300)})
                home.run(number, name=name)

    def reader(copy):
        with Home(tmp_path, TEITEN_DATABASE=database) as home:
            while loading.is_set():
                copy.follow(home, all_three)

    with Home(tmp_path, TEITEN_DATABASE=database) as home, ThreadPoolExecutor(5) as pool:
        home.write("sites: [a, b, c]\nfields: {price: price}", "catalogues/all")
        for name in names:
            put(home, name, PRICES)
        all_three, _ = catalogue(home), home.warehouse
        loading.set()
        readers = [pool.submit(reader, copy) for copy in copies]
        try:
            list(pool.map(nights, names))
        finally:
            loading.clear()
        wanted = {
            (name, row["key"]): {"price": row["fields"]["price"]} for name in names for row in home.items(name=name)
        }
        for one, copy in zip(readers, copies, strict=True):
            one.result()
            copy.follow(home, all_three)
            assert copy.items == wanted and len(wanted) == 3 * 295
