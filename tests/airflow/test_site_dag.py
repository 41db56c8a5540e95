import json
import threading
from datetime import datetime
from itertools import pairwise

import pytest

from tests.airflow.running import midnight, teiten, wait_for
from tests.shop import Answer

pytestmark = pytest.mark.airflow
TASKS = ("fetch", "store_raw", "parse", "load")
GREEN = dict.fromkeys(TASKS, "success")


def titles(items):
    return sorted(item["fields"]["title"] for item in items)


def test_a_new_site_runs_by_itself_and_its_items_reach_the_warehouse(airflow, shop, zone):
    shop.sell({1: 10, 2: 20})
    airflow.write_site("green", shop.site(timezone=zone, airflow={"pool": "not_made_yet"}))
    run = airflow.dag("site_green").first_run()

    assert (run.finish(), run.states()) == ("success", GREEN)
    items = airflow.items("green")
    assert titles(items) == ["Item 1", "Item 2"]
    assert {item["first_seen"] for item in items} == {str(midnight(zone).date())}
    assert all(run.messages(task) for task in TASKS)
    assert run.tasks()["load"]["pool"] == "not_made_yet"


def test_upkeep_removes_nothing_in_a_dry_run(airflow):
    dag = airflow.dag("upkeep")
    for scheduled in dag.runs():
        scheduled.finish()
    old = [airflow.root / f".teiten/archive/parsed/former/2020-01/0{n}.jsonl.gz" for n in (1, 2)]
    old[0].parent.mkdir(parents=True)
    for file in old:
        file.touch()

    rehearsal = dag.trigger(dry_run=True)
    assert rehearsal.finish() == "success" and old[0].exists()
    assert "former: would remove 1 file in parsed/former (disposable)." in rehearsal.messages("tidy")
    assert dag.trigger().finish() == "success" and [file.exists() for file in old] == [False, True]


def test_a_shop_that_is_down_is_retried_with_growing_waits(airflow, shop, zone):
    shop.fallback = Answer("down", 503)
    retries = {"retries": 4, "retry_delay": 2, "retry_exponential_backoff": 6, "max_retry_delay": 14}
    airflow.write_site("down", shop.site(timezone=zone, airflow=retries))
    run = airflow.dag("site_down").first_run()

    wait_for(lambda: (fetch := run.tasks()["fetch"])["try_number"] == 2 and fetch["state"] == "up_for_retry", "2 tries")
    shop.fallback = Answer("no such page", 404)
    shop.sell({1: 10})

    assert run.finish() == "success"
    first, second = (
        (datetime.fromisoformat(after["start_date"]) - datetime.fromisoformat(before["end_date"])).total_seconds()
        for before, after in pairwise(run.tries("fetch"))
    )
    assert 2 <= first < 12 <= second
    assert "503" in run.messages("fetch")[-1]
    assert titles(airflow.items("down")) == ["Item 1"]


def test_a_broken_rule_fails_parse_and_clearing_it_after_the_fix_sends_no_request(airflow, shop, zone):
    shop.sell({1: 10, 2: 20})
    airflow.write_site("mended", shop.site(timezone=zone, fields={"title": "//h2"}))
    run = airflow.dag("site_mended").first_run()

    assert run.finish() == "failed"
    assert run.states() == GREEN | {"parse": "failed", "load": "upstream_failed"}
    assert len(run.tries("parse")) == 1
    assert "No item resulted" in run.messages("parse")[-1]
    assert not any("error_detail" in line for line in run.log("parse")), "the log holds a traceback"

    shop.reset()
    airflow.write_site("mended", shop.site(timezone=zone))
    run.clear("parse")

    assert (run.finish(), run.states()) == ("success", GREEN)
    assert titles(airflow.items("mended")) == ["Item 1", "Item 2"]
    assert shop.visits == []


def test_a_replay_that_makes_the_day_worse_fails_without_a_retry_unless_it_is_forced(airflow, shop, zone):
    def prices():
        return sorted(item["fields"]["price"]["amount"] for item in airflow.items("guarded"))

    shop.sell({number: 100 + number for number in range(6)})
    airflow.write_site("guarded", shop.site(timezone=zone))
    dag = airflow.dag("site_guarded")
    run = dag.first_run()
    assert run.finish() == "success"

    fee = {"title": "//h1", "price": {"value": "$5", "type": "price"}}
    airflow.write_site("guarded", shop.site(timezone=zone, fields=fee))
    run.clear("parse")

    assert (run.finish(), run.states()["parse"], len(run.tries("parse"))) == ("failed", "failed", 2)
    assert "run with force" in "\n".join(run.messages("parse", attempt=2))
    assert prices() == [100, 101, 102, 103, 104, 105]
    assert dag.trigger(force=True).finish() == "success"
    assert prices() == [5] * 6


def test_a_backfill_replays_archived_days_and_skips_the_others(airflow, shop, zone, monkeypatch):
    empty, archived, today = (midnight(zone, days_ago) for days_ago in (2, 1, 0))
    shop.sell({1: 10})
    airflow.write_site("replayed", shop.site(timezone=zone, fields={"title": "//h1"}))
    dag = airflow.dag("site_replayed")
    assert dag.first_run().finish() == "success"
    shop.sell({1: 7})
    with monkeypatch.context() as past:
        past.setenv("TEITEN_NOW", archived.isoformat())
        teiten(airflow.root, "run", "replayed").check_returncode()

    shop.reset()
    airflow.write_site("replayed", shop.site(timezone=zone, fields={"title": "//h1", "tag": {"css": ".price"}}))
    dag.backfill(empty, today, reprocess="completed")
    runs = wait_for(lambda: len(found := dag.runs()) == 3 and found, "three runs")

    assert [run.finish() for run in runs] == ["success"] * 3
    assert [run.states() for run in runs] == [dict.fromkeys(TASKS, "skipped"), GREEN, GREEN]
    places = [{(task["pool"], task["priority_weight"] < 0) for task in run.tasks().values()} for run in runs]
    assert places == [{("teiten_past_days", True)}] * 2 + [{("default_pool", False)}]
    assert airflow.get("/pools/teiten_past_days")["slots"] == 2
    assert str(empty.date()) in runs[0].messages("fetch")[-1]
    replayed = [airflow.items("replayed", "--day", str(day.date()))[0]["fields"]["tag"] for day in (archived, today)]
    assert replayed == ["$7", "$10"]
    assert shop.visits == []


def test_a_maintenance_notice_fails_fetch_and_clearing_it_gets_the_day(airflow, shop, zone):
    shop.fallback = "<h1>We are down for maintenance</h1>"
    airflow.write_site("closed", shop.site(timezone=zone, airflow={"retries": 0}))
    run = airflow.dag("site_closed").first_run()
    assert (run.finish(), run.states()["fetch"]) == ("failed", "failed")
    assert "a notice in place of the page" in run.messages("fetch")[-1]

    shop.sell({1: 10})
    released, page = threading.Event(), shop.routes["/p/1"]
    shop.routes["/p/1"] = lambda visit: released.wait(120) and page
    airflow.write_site("closed", shop.site(timezone=zone, fetch={"timeout": 120}, health={"tema": "aki"}))
    run.clear("fetch")
    try:
        wait_for(lambda: shop.paths("/p/1"), "the crawl to begin")
        assert run.states()["fetch"] == "running" and 'unknown key "tema"' in run.messages("fetch", 2)[0]
        assert "served logs" not in json.dumps(run.log("fetch", 2))
    finally:
        released.set()
        airflow.write_site("closed", shop.site(timezone=zone))

    assert run.finish() == "success" and titles(airflow.items("closed")) == ["Item 1"]

    future = run.dag.trigger(on=midnight(zone, -2))
    assert (future.finish(), future.states()) == ("success", dict.fromkeys(TASKS, "skipped"))
    assert f"Nothing was done: {midnight(zone, -2).date()} has not begun" in airflow.get(future.path)["note"]


def test_only_refetch_asks_again_for_a_day_that_is_complete(airflow, shop, zone):
    shop.sell({1: 10})
    airflow.write_site("again", shop.site(timezone=zone))
    dag = airflow.dag("site_again")
    assert dag.first_run().finish() == "success"
    shop.sell({1: 99})
    shop.reset()

    plain = dag.trigger()
    assert (plain.finish(), plain.states(), shop.visits) == ("success", GREEN, [])

    assert dag.trigger(refetch=True).finish() == "success"
    assert "99" in json.dumps(airflow.items("again")[0]["fields"]["price"])


def test_a_bad_file_is_an_import_error_and_takes_no_dag_away(airflow, shop, zone):
    shop.sell({1: 10})
    airflow.write_site("neighbour", shop.site(timezone=zone))
    airflow.write_site("typo", f"pages: {shop.url}/p/1\nfields:\n  title:\n    xpaht: //h1\n")
    message = 'typo.yaml:4: unknown key "xpaht" in fields.title. Did you mean "xpath"?'

    errors = wait_for(lambda: airflow.get("/importErrors")["import_errors"], "an import error")
    assert [message in error["stack_trace"] for error in errors] == [True]
    run = airflow.dag("site_typo").trigger()
    assert run.finish() == "failed"
    assert run.states() == dict.fromkeys(TASKS, "upstream_failed") | {"fetch": "failed"}
    assert run.messages("fetch") == [message]
    assert airflow.dag("site_neighbour").first_run().finish() == "success"

    airflow.write_site("typo", shop.site(timezone=zone))
    wait_for(lambda: not airflow.get("/importErrors")["import_errors"], "the import error to go")
    scheduled = wait_for(lambda: [one for one in run.dag.runs() if one.id != run.id], "the mended site's run")
    assert scheduled[0].finish() == "success"


def test_the_dags_are_those_of_the_site_files_and_no_others(airflow, shop, zone):
    shop.sell({1: 10})
    airflow.write_site("listed", shop.site(timezone=zone))
    assert airflow.dag("site_listed").first_run().finish() == "success"

    files = {file.stem for file in airflow.site_file("listed").parent.glob("*.yaml")}
    of_other_tests = {"catalogue_partners", "compare_own"}
    assert set(airflow.dags()) - of_other_tests == {
        f"site_{name}" for name in files - {"_defaults", "_example", "_schema"}
    } | {
        "health",
        "upkeep",
    }


def test_ctrl_c_during_a_crawl_leaves_no_process(airflow_to_stop, shop, zone):
    released = threading.Event()
    shop.routes["/list"] = lambda visit: released.wait(120) and None
    airflow_to_stop.write_site("stuck", shop.site(timezone=zone, fetch={"timeout": 120}))
    try:
        wait_for(lambda: shop.paths("/list"), "the crawl to begin")
        assert len(airflow_to_stop.processes()) > 5

        assert airflow_to_stop.stop() == 0
        assert airflow_to_stop.processes() == []
    finally:
        released.set()
