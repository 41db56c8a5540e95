import json

import pytest

from tests.airflow.running import wait_for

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
