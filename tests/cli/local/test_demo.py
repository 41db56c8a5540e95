import csv
import json
import os
import re
import signal
import socket
import subprocess
from collections import Counter
from datetime import date, timedelta
from decimal import Decimal
from itertools import pairwise

import pytest

from teiten.cli.local.demo.catalogue import catalogue
from teiten.cli.local.demo.history import run_past_day
from teiten.cli.local.demo.run import write_demo_files
from teiten.cli.local.demo.server import open_shops
from teiten.cli.local.demo.shops import BROKEN, PARTNER, SOUND
from teiten.config.settings import Settings
from teiten.errors import UsageError
from teiten.pipeline.deployment import Deployment
from tests.airflow.running import Api, Running, teiten
from tests.servers import free_ports

DAY = date(2026, 3, 2)
each_shop = pytest.mark.parametrize("one", SOUND, ids=lambda shop: shop.name)


@each_shop
def test_five_weeks_hold_arrivals_removals_price_moves_and_sell_outs(one):
    days = [{product.sku: product for product in catalogue(one, DAY + timedelta(n))} for n in range(35)]
    events = Counter()
    for before, after in pairwise(days):
        both = [(before[sku], after[sku]) for sku in before.keys() & after.keys()]
        assert all((old.title, old.maker) == (new.title, new.maker) for old, new in both)
        events["arrived"] += len(after) - len(both)
        events["removed"] += len(before) - len(both)
        events["repriced"] += sum(old.price != new.price for old, new in both)
        events["sold out"] += sum(old.left > 0 and new.left == 0 for old, new in both)
    assert min(events.values()) >= 10, events


@each_shop
def test_the_pipeline_reads_exactly_what_the_shop_sold_on_a_past_day(one, tmp_path):
    settings = Settings.from_environment(tmp_path, {})
    with open_shops(tmp_path) as servers, Deployment(settings) as past:
        write_demo_files(settings, servers)
        run_past_day(past, past.sites.load(one.name), DAY)

    rows = teiten(tmp_path, "export", one.name, "--format", "jsonl").stdout.splitlines()
    read = {
        row["key"]: (f["title"], f["brand"], Decimal(str(f["price"]["amount"])), f["in_stock"], f["left"] or 0)
        for row in map(json.loads, rows)
        for f in [row["fields"]]
    }
    unit = 1 if one.name == "tsubaki" else 100
    assert read == {p.sku: (p.title, p.maker, Decimal(p.price) / unit, p.left > 0, p.left) for p in catalogue(one, DAY)}


def test_the_partners_price_list_is_read_and_leaves_one_maker_to_map(tmp_path):
    settings = Settings.from_environment(tmp_path, {})
    with open_shops(tmp_path) as servers, Deployment(settings) as past:
        write_demo_files(settings, servers)
        run_past_day(past, past.sites.load(PARTNER.name), DAY)
    rows = map(json.loads, teiten(tmp_path, "export", PARTNER.name, "--format", "jsonl").stdout.splitlines())
    prices = {row["key"]: Decimal(str(row["fields"]["price"]["amount"])) for row in rows}
    assert prices == {one.sku: Decimal(one.price) / 100 for one in catalogue(PARTNER, DAY)}
    left = [json.loads(line)["value"] for line in teiten(tmp_path, "unmapped", "--format", "jsonl").stdout.splitlines()]
    assert left and all(value.lower().startswith("wren") for value in left)


def test_the_flaky_shop_refuses_some_pages_once(tmp_path):
    with open_shops(tmp_path) as servers:
        (server,) = (server for server in servers if server.shop.flaky)
        asked = [(DAY + timedelta(n), "/") for n in range(100)]
        assert {server.answer(*one)[0] for one in asked} == {200, 503}
        assert {server.answer(*one)[0] for one in asked} == {200}


def test_shops_keep_their_addresses_or_say_why_they_cannot(tmp_path, monkeypatch):
    monkeypatch.setattr("teiten.cli.local.demo.server.PORTS", free_ports(30))  # other tests' demos take the usual ones
    with open_shops(tmp_path / "other"), open_shops(tmp_path) as servers:
        ports = [server.server_port for server in servers]
    with open_shops(tmp_path) as servers:
        assert [server.server_port for server in servers] == ports
    with (
        socket.create_server(("127.0.0.1", ports[1])),
        pytest.raises(UsageError, match=f"port {ports[1]}"),
        open_shops(tmp_path),
    ):
        pass


@pytest.mark.airflow
def test_the_demo_has_history_runs_today_in_airflow_and_leaves_the_user_alone(tmp_path, shop):
    shop.sell({n: 10 + n for n in range(3)})
    mine = tmp_path / "mine"
    variables = {
        "TEITEN_DATABASE": f"sqlite:///{mine}/warehouse.db",
        "TEITEN_ARCHIVE": str(mine / "archive"),
        "TEITEN_SITES": str(mine / "sites"),
        "TEITEN_ALLOW_PRIVATE": shop.url.removeprefix("http://"),
    }
    with Running(tmp_path, "demo", **variables) as demo:
        demo.sign_in()
        runs = [demo.dag(f"site_{shop.name}").first_run() for shop in SOUND]
        assert [(run.finish(), len(run.tries("fetch"))) for run in runs] == [("success", 1)] * len(SOUND)
        assert demo.dag("catalogue_everything").first_run().finish() == "success"
        undercut = teiten(tmp_path / ".teiten" / "demo", "compare", "our-shop", "--undercut", "--format", "jsonl")
        assert '"rival":"' in undercut.stdout and demo.dag("compare_our-shop")
        noor, viewer = Api(), Api()
        noor.log_in(demo.address, "noor", demo.password), viewer.log_in(demo.address, "viewer", demo.password)
        assert "Item 1" in noor.plugin("POST", "new/draft", data={"address": f"{shop.url}/list"}).text
        assert "tsubaki" in viewer.plugin("GET", "").text and viewer.plugin("GET", "new").status_code == 403
        command = re.search(r"cd .* export \w+", demo.printed)[0]
        output = subprocess.check_output(f"{command} --format jsonl", shell=True, env=os.environ | variables)
        incidents = teiten(tmp_path / ".teiten" / "demo", "incidents", "--format", "jsonl").stdout.splitlines()
        assert demo.stop(signal.SIGTERM) == 0
        assert demo.processes() == []

    items = [json.loads(line) for line in output.splitlines()]
    (last,) = {date.fromisoformat(item["last_seen"]) for item in items}
    assert last - min(date.fromisoformat(item["first_seen"]) for item in items) > timedelta(weeks=3)
    red = {one["site"]: one["checks"] for one in map(json.loads, incidents)}
    assert [red[shop.name] for shop in BROKEN] == [["parse"], ["values"], ["pages"]]
    proposals = {one["site"]: one["proposal_diff"] for one in map(json.loads, incidents)}
    assert ".amount" in proposals["fernwood-outlet"] and "weiter" in proposals["nordlicht-garten"]
    with (tmp_path / ".teiten/demo/out/everything.csv").open(encoding="utf-8-sig") as file:
        everything = list(csv.DictReader(file))
    assert {row["site"] for row in everything} == {"fernwood-outlet", PARTNER.name, *(shop.name for shop in SOUND)}
    assert not mine.exists()
    assert [path.name for path in (tmp_path / ".teiten").iterdir()] == ["demo"]
