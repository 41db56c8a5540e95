"""The services of docker-compose.yaml, running as plain processes that share no disk."""

import json
import re
import threading
from contextlib import contextmanager
from datetime import date
from decimal import Decimal
from ipaddress import ip_address

import psutil
import pytest
from celery import Celery

from teiten.cli.local.demo.catalogue import catalogue
from teiten.cli.local.demo.shops import SOUND
from tests.airflow.running import wait_for
from tests.web.test_guards import every_route

pytestmark = [pytest.mark.airflow, pytest.mark.server, pytest.mark.xdist_group("airflow")]


def start(admin, site):
    dag = admin.dag(f"site_{site}")
    admin.call("PATCH", dag.path, {"is_paused": False})
    return dag.first_run()


def items(cluster, site):
    done = cluster["cli"].run("teiten", "export", site, "--format", "jsonl")
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


@contextmanager
def idle(worker):
    """Has a worker finish what it runs, and take no more."""
    with Celery(broker=worker.environment()["AIRFLOW__CELERY__BROKER_URL"], set_as_current=False) as celery:
        asking = {"destination": [f"celery@{worker.address}"], "reply": True, "timeout": 120}
        assert celery.control.cancel_consumer("default", **asking)
        wait_for(lambda: celery.control.broadcast("active_queues", **asking) == [{asking["destination"][0]: []}], "it")
        yield
        assert celery.control.add_consumer("default", **asking)


@pytest.fixture(scope="module")
def relay(cluster, admin, mall):
    """A run that changes workers after `fetch`, and the workers: that which fetched, and the other."""
    listing, answer = mall.routes["/list"], threading.Event()
    mall.routes["/list"] = lambda _: answer.wait(300) and listing
    run = start(admin, "east")
    wait_for(lambda: mall.paths("/list"), "the crawl")
    first, second = sorted(
        cluster.containers["worker"], key=lambda one: one.address != run.tasks()["fetch"]["hostname"]
    )
    with idle(first):
        answer.set()
        assert run.finish() == "success"
    return run, first, second


@pytest.fixture(scope="module")
def member(cluster, admin):
    """Signs in a new user who has these actions on these DAGs, and nothing else."""

    def sign_in(name, **actions):
        rights = [
            {"action": {"name": action}, "resource": {"name": f"DAG:site_{site}"}}
            for action, sites in actions.items()
            for site in sites
        ]
        admin.request("POST", "/auth/fab/v1/roles", json={"name": name, "actions": rights}).raise_for_status()
        user = {"username": name, "password": name, "first_name": name, "last_name": name, "roles": [{"name": name}]}
        admin.request("POST", "/auth/fab/v1/users", json=user | {"email": f"{name}@shop.invalid"}).raise_for_status()
        return cluster.sign_in(name, name)

    return sign_in


def test_two_workers_share_a_run_and_the_items_are_right(cluster, relay):
    run, first, second = relay
    hosts = {name: task["hostname"] for name, task in run.tasks().items()}
    assert hosts == {"fetch": first.address} | dict.fromkeys(["store_raw", "parse", "load"], second.address)

    with idle(second):
        run.clear("load")
        wait_for(lambda: run.tasks()["load"]["try_number"] == 2, "the second load")
        assert run.finish() == "success"

    assert run.tasks()["load"]["hostname"] == first.address
    read = {one["fields"]["title"]: Decimal(str(one["fields"]["price"]["amount"])) for one in items(cluster, "east")}
    assert read == {"Item 1": 10, "Item 2": 20, "Item 3": 30}


def test_the_ui_shows_the_logs_of_both_workers(cluster, relay):
    run, *_ = relay

    assert run.messages("fetch") and run.messages("parse")
    assert not list(cluster["api-server"].folder.rglob("attempt=*"))


def test_sites_on_one_host_get_a_pool_that_nobody_had_to_create(admin, relay, mall):
    pool = relay[0].tasks()["fetch"]["pool"]

    assert pool.startswith("teiten_host_127.0.0.1") and pool.endswith(mall.url.rpartition(":")[2])
    assert admin.get(f"/pools/{pool}")["slots"] == 1
    assert admin.get("/dags/site_west/tasks/fetch")["pool"] == pool


def test_metrics_reach_statsd(relay, statsd):
    _, lines = statsd

    wait_for(lambda: "airflow.teiten.items.added:3|c" in lines, "the count of new items", seconds=30)
    assert "airflow.teiten.steps.fetch.done:1|c" in lines
    assert any(re.fullmatch(r"airflow\.teiten\.bytes:\d+\|c", line) for line in lines)


def test_the_demo_profile_brings_shops_that_the_workers_read(cluster, admin):
    (shop,) = [one for one in SOUND if one.name == "tsubaki"]

    assert start(admin, "demo-tsubaki").finish() == "success"

    read = items(cluster, "demo-tsubaki")
    sold = catalogue(shop, date.fromisoformat(read[0]["last_seen"]))
    assert {one["key"]: one["fields"]["title"] for one in read} == {one.sku: one.title for one in sold}
    assert {f"site_demo-{one.name}" for one in SOUND} <= set(admin.dags())


def test_the_board_reads_the_warehouse_through_its_connection(admin, relay):
    assert "Item 2" in admin.plugin("GET", "sites/east/items").text


def test_a_reader_of_one_dag_sees_that_site_alone_and_changes_nothing(member, relay, project):
    reader, saved = member("reader", can_read=["east"]), (project.sites / "east.yaml").read_text()

    board = reader.plugin("GET", "").text
    assert "sites/east" in board and "sites/west" not in board
    for page in ("", "/items", "/changes", "/rules"):
        assert [reader.plugin("GET", f"sites/{site}{page}").status_code for site in ("east", "west")] == [200, 403]
    assert post(reader, "sites/east/rules", text=f"{saved}\n# mine\n", base=saved).status_code == 403
    assert reader.plugin("GET", "new").status_code == 403
    assert (project.sites / "east.yaml").read_text() == saved


def test_on_every_route_a_viewer_changes_nothing_and_an_outsider_sees_nothing(
    cluster, admin, member, relay, project, mall
):
    user = {
        "username": "viewer",
        "password": "viewer",
        "first_name": "v",
        "last_name": "v",
        "roles": [{"name": "Viewer"}],
    }
    admin.request("POST", "/auth/fab/v1/users", json=user | {"email": "viewer@shop.invalid"}).raise_for_status()
    viewer, outsider = cluster.sign_in("viewer", "viewer"), member("outsider", can_read=["west"], can_edit=["west"])
    saved, today = (project.sites / "east.yaml").read_text(), items(cluster, "east")[0]["last_seen"]
    given = {"site": "east", "day": today, "against": today, "url": f"{mall.url}/p/2", "check": "parse", "shown": "x"}
    given |= {"text": saved.replace("//h1", "//main/h1"), "base": saved, "name": "new", "field": "title", "element": 4}
    given |= {"rule": '{"css": "h1"}', "since": today, "key": "a", "other_site": "west", "other_key": "b"}
    given |= {"choice": "accepted", "to": "viewer", "until": "2099-01-01"}
    only_tries = {f"sites/east/rules/{name}" for name in ("preview", "offers", "put", "effects", "limit")}

    for method, path in every_route("east"):
        seen, unseen = (
            post(one, path, **given) if method == "POST" else one.plugin("GET", path, params=given)
            for one in (viewer, outsider)
        )
        changes = path.startswith("new") or (method == "POST" and path not in only_tries)
        assert seen.status_code == 403 if changes else seen.status_code in (200, 404), (path, seen.text)
        assert 'method="post"' not in seen.text or path == "sites/east/rules", path
        assert unseen.status_code == 403 if changes or path.startswith("sites/") else "sites/east" not in unseen.text, (
            path
        )
    assert (project.sites / "east.yaml").read_text() == saved and not (project.sites / "new.yaml").exists()


def test_an_editor_of_one_dag_saves_its_rules_and_no_others(member, admin, relay, project):
    editor = member("editor", can_read=["east", "west"], can_edit=["west"])

    def save(site):
        saved = (project.sites / f"{site}.yaml").read_text()
        reply = post(editor, f"sites/{site}/rules", text=saved.replace("//h1", "//main/h1"), base=saved)
        return reply.status_code, "//main/h1" in (project.sites / f"{site}.yaml").read_text()

    assert (save("west"), save("east")) == ((303, True), (403, False))
    assert [user.plugin("GET", "new").status_code for user in (editor, admin)] == [403, 200]


def test_reading_days_again_takes_what_airflow_asks_for_clearing(member, admin, relay):
    run, *_ = relay
    editor = member("mender", can_read=["east"], can_edit=["east"])

    refused = post(editor, "reread", site="east", days="today")
    assert refused.status_code == 400 and "does not let you clear" in refused.text
    assert run.states()["parse"] == "success"

    assert post(admin, "reread", site="east", days="today").status_code == 303
    wait_for(lambda: run.tasks()["parse"]["try_number"] == 2, "the second parse")


def test_every_health_check_passes_and_nothing_listens_beyond_loopback(cluster):
    for name, service in cluster.services.items():
        if "healthcheck" in service:
            cluster.wait(name)

    own = {process.pid for container in cluster.all() for process in container.processes()}
    listening = {one.laddr.ip for one in psutil.net_connections() if one.pid in own and one.status == "LISTEN"}
    assert {worker.address for worker in cluster.containers["worker"]} <= listening
    assert all(ip_address(address).is_loopback for address in listening)


def post(user, path, **form):
    return user.plugin(
        "POST", path, data=form, headers={"Origin": user.address.removesuffix("/shops")}, allow_redirects=False
    )
