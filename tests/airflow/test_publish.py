import json
import threading
from contextlib import ExitStack, closing

import pytest

from tests.airflow.running import wait_for
from tests.shop import Shop

pytestmark = pytest.mark.airflow
THEIR_DAG = """
from airflow.sdk import Asset, dag, task

@dag(schedule=Asset("teiten/watched"))
def after_the_load():
    @task
    def day(triggering_asset_events=None):
        return triggering_asset_events[Asset("teiten/watched")][-1].extra["day"]

    day()

after_the_load()
"""


def test_a_price_drop_is_told_once_and_a_users_dag_follows_the_load(airflow, shop, zone, hook):
    theirs = airflow.root / "dags" / "theirs.py"
    theirs.write_text(THEIR_DAG)
    follower = airflow.dag("after_the_load")
    shop.sell({1: 10, 2: 20})
    airflow.write_site("watched", shop.site(timezone=zone, watches={"when": "price_falls", "channels": hook.address}))
    dag = airflow.dag("site_watched")
    assert dag.first_run().finish() == "success" and hook.visits == []

    shop.sell({1: 8, 2: 20})
    run = dag.trigger(refetch=True)
    assert run.finish() == "success"
    run.clear("load")
    assert run.finish() == "success" and len(run.tries("publish")) == 2
    (visit,) = hook.visits
    assert "Item 1: price 10 USD → 8 USD" in json.loads(visit.body)["message"]

    followed = follower.first_run()
    assert followed.finish() == "success"
    assert airflow.get(f"{followed.path}/taskInstances/day/xcomEntries/return_value")["value"] == str(dag.today(zone))
    theirs.unlink()
    wait_for(lambda: "after_the_load" not in airflow.dags(), "the DAG to go")


def test_a_catalogue_waits_for_a_running_site_and_not_for_a_broken_one(airflow, shop, zone):
    released = threading.Event()
    shop.routes = {
        "/quick.csv": "id,title\n1,Mug\n",
        "/slow.csv": lambda _: released.wait(170) and "id,title\n2,Cup\n",
        "/broken.csv": "<html>Sign in</html>",
    }
    (folder := airflow.site_file("x").with_name("catalogues")).mkdir()
    (folder / "partners.yaml").write_text("sites: part-*\nfields: {title: text}\nexports: out/partners.jsonl\nwait: 5m")
    with ExitStack() as stack:
        stack.callback(released.set)
        for name in ("slow", "broken", "quick"):
            other = stack.enter_context(closing(Shop()))  # sites on one host would wait for each other
            other.routes = shop.routes
            airflow.write_site(
                f"part-{name}",
                {"feed": f"{other.url}/{name}.csv", "timezone": zone, "schedule": "0 0 * * *", "fetch": {"delay": 0}},
            )
        dag, quick = airflow.dag("catalogue_partners"), airflow.dag("site_part-quick").first_run()
        assert (quick.finish(), airflow.dag("site_part-broken").first_run().finish()) == ("success", "failed")
        wait_for(lambda: "3 sites" in airflow.get("/dags/catalogue_partners")["description"], "its members")
        quick.clear("load")
        run = dag.first_run()
        wait_for(lambda: run.states()["wait"] == "up_for_reschedule", "the wait")
        assert not (airflow.root / "out/partners.jsonl").exists()
        released.set()
        assert run.finish() == "success"
    rows = map(json.loads, (airflow.root / "out/partners.jsonl").read_text().splitlines())
    assert [(row["site"], row["fields"]["title"]) for row in rows] == [("part-quick", "Mug"), ("part-slow", "Cup")]


def test_the_loads_start_the_comparison_which_tells_of_an_undercut(airflow, zone, hook):
    with ExitStack() as stack:
        own = {"rivals": "rival", "watches": {"when": "undercut", "channels": hook.address}}
        for name, price, keys in (("own", 10, own), ("rival", 8, {})):
            server = stack.enter_context(closing(Shop()))
            server.routes["/feed.csv"] = f"id,title,price\n1,Harbour teapot HT-200,{price} USD\n"
            site = {"feed": f"{server.url}/feed.csv", "timezone": zone, "schedule": "0 0 * * *", "fetch": {"delay": 0}}
            airflow.write_site(name, site | keys)
        airflow.dag("compare_own")
        runs = [airflow.dag(f"site_{name}").first_run() for name in ("own", "rival")]
        assert [run.finish() for run in runs] == ["success"] * 2
        runs[1].clear("load")  # in case both loads came before the DAG was known
        wait_for(lambda: hook.visits, "the message")
    assert "8 USD at rival, 20.0% below our 10 USD" in json.loads(hook.visits[0].body)["message"]
