import sqlite3
import threading
from collections import Counter
from contextlib import closing

import pytest

from tests.airflow.crowd import clicking, ended, four_sites, press_and_cancel, with_finished_runs
from tests.airflow.running import midnight, wait_for

pytestmark = pytest.mark.airflow
DAYS = 12


def test_backfills_among_running_sites_and_clicking_people(airflow, zone):
    with four_sites(airflow, zone) as (pressed, *others):
        with_finished_runs(pressed, zone, DAYS)
        before, said = pressed.run_states().keys(), airflow.said

        with clicking(airflow, others) as people:
            for _ in range(3):
                press_and_cancel(pressed, zone, DAYS)
            pressed.backfill(midnight(zone, DAYS), midnight(zone, 1), "completed")
        wait_for(lambda: all(map(ended, (pressed, *others))), "every run to end", seconds=600)

    answers = sum((person.answers for person in people), Counter())
    assert answers.keys() == {200} and answers[200] > 10
    assert airflow.said == said, "a component was restarted"
    assert pressed.run_states() == dict.fromkeys(before, "success") and len(before) == DAYS + 1
    assert [set(dag.run_states().values()) for dag in others] == [{"success"}] * 3


REPLACED = "BEFORE UPDATE ON dag_run WHEN {} AND NEW.state = 'running' BEGIN SELECT RAISE(IGNORE); END"
CLEARED = (
    "AFTER UPDATE OF state ON task_instance WHEN {} AND NEW.state = 'queued'"
    " BEGIN UPDATE task_instance SET id = '0' || substr(id, 1, 7) || substr(id, 9) WHERE id = NEW.id; END"
)


@pytest.mark.parametrize(
    ("name", "trigger", "logged"),
    [("replaced", REPLACED, "'dag_run' expected to update"), ("cleared", CLEARED, "cleared while it was being queued")],
    ids=["replaced", "cleared"],
)
def test_the_scheduler_goes_on_when_a_row_is_no_longer_as_it_was_read(airflow, shop, zone, name, trigger, logged):
    """The trigger does what a backfill or a clear does between the scheduler's read and its write."""
    shop.sell({1: 10})
    log, said = airflow.root / ".teiten/airflow/scheduler.log", airflow.said
    before = len(log.read_text())
    with closing(sqlite3.connect(log.with_name("airflow.db"), timeout=60, isolation_level=None)) as database:
        database.execute("CREATE TRIGGER meanwhile " + trigger.format(f"NEW.dag_id = 'site_{name}'"))
        try:
            airflow.write_site(name, shop.site(timezone=zone))
            wait_for(lambda: logged in log.read_text()[before:], "the lost write")
        finally:
            database.execute("DROP TRIGGER meanwhile")

    run = airflow.dag(f"site_{name}").first_run()
    assert run.finish() == "success" and len(run.tries("fetch")) == 1
    assert airflow.said == said, "a component was restarted"


def test_the_night_finishes_when_the_scheduler_is_killed(airflow, shop, zone):
    shop.sell({1: 10, 2: 20})
    released, page = threading.Event(), shop.routes["/p/2"]
    shop.routes["/p/2"] = lambda visit: released.wait(120) and page
    airflow.write_site("orphaned", shop.site(timezone=zone, fetch={"timeout": 120}, airflow={"retries": 0}))
    wait_for(lambda: shop.paths("/p/2"), "the crawl to begin")
    scheduler = airflow.component("scheduler")
    workers = scheduler.children()

    scheduler.kill()

    wait_for(lambda: "Airflow's scheduler ended with status -9. Starting it again" in airflow.said, "the restart")
    released.set()
    assert airflow.dag("site_orphaned").first_run().finish() == "success"
    assert len(airflow.items("orphaned")) == 2
    assert workers and not set(workers) & set(airflow.processes())
