"""People who keep clicking in Airflow's UI while someone presses Backfill. No request is ever sent twice."""

import random
import threading
import time
from collections import Counter
from contextlib import ExitStack, closing, contextmanager

import requests

from tests.airflow.running import Api, midnight, wait_for
from tests.shop import Shop


class Clicker(threading.Thread):
    """Triggers and clears runs, running ones too, and looks at the pages. `answers` counts by status."""

    def __init__(self, airflow, dags, seed):
        super().__init__()
        self.api, self.dags, self.random = Api(), dags, random.Random(seed)
        self.api.timeout = airflow.timeout
        self.api.log_in(airflow.address, "admin", airflow.password)
        self.answers, self.slowest, self.done = Counter(), 0, threading.Event()

    def run(self):
        while not self.done.wait(self.random.random()):
            dag = self.random.choice(self.dags)
            listed = self.click("GET", f"/api/v2{dag.path}/dagRuns")
            if not listed:
                continue
            states = {run["dag_run_id"]: run["state"] for run in listed.json()["dag_runs"]}
            run_id = self.random.choice([*states, None])
            if len(states) < 3:
                self.click("POST", f"/api/v2{dag.path}/dagRuns", {"logical_date": None, "conf": {"refetch": True}})
            elif run_id and (states[run_id] == "success" or self.random.random() < 0.2):
                which = {"dag_run_id": run_id, "task_ids": ["parse"], "include_downstream": True, "only_failed": False}
                self.click("POST", f"/api/v2{dag.path}/clearTaskInstances", which | {"dry_run": False})
            self.click("GET", self.random.choice(["/teiten/", f"/ui/grid/runs/{dag.id}"]))

    def click(self, method, path, body=None):
        began = time.monotonic()
        try:
            reply = self.api.request(method, path, json=body)
        except requests.RequestException as error:
            self.answers[repr(error)] += 1
            return None
        self.answers[reply.status_code] += 1
        self.slowest = max(self.slowest, time.monotonic() - began)
        return reply


@contextmanager
def clicking(airflow, dags):
    people = [Clicker(airflow, dags, seed) for seed in (1, 2)]
    for person in people:
        person.start()
    try:
        yield people
    finally:
        for person in people:
            person.done.set()
            person.join()


@contextmanager
def four_sites(airflow, zone):
    """Their DAGs. Each has a shop of its own, and the first has run once."""
    names = ["pressed", "busy1", "busy2", "busy3"]
    with ExitStack() as shops:
        for number, name in enumerate(names):
            shop = shops.enter_context(closing(Shop()))
            shop.sell({n: 10 + n for n in range(5)})
            airflow.write_site(name, shop.site(timezone=zone, fetch={"delay": 0.3 * number}))
        dags = [airflow.dag(f"site_{name}") for name in names]
        assert dags[0].first_run().finish() == "success"
        yield dags


def ended(dag):
    return not {"queued", "running"} & set(dag.run_states().values())


def with_finished_runs(dag, zone, days):
    """Gives each of the last days a run, marked as a success by hand, which is quicker than running it."""
    dag.pause()
    for ago in range(1, days + 1):
        dag.airflow.call("PATCH", dag.trigger(on=midnight(zone, ago)).path, {"state": "success"})
    dag.pause(False)


def press_and_cancel(dag, zone, days):
    """A DAG has one backfill at a time. Returns the seconds that the press took."""
    began = time.monotonic()
    backfill = dag.backfill(midnight(zone, days), midnight(zone, 1), "completed", max_active_runs=2)
    took = time.monotonic() - began
    wait_for(lambda: "success" in list(dag.run_states().values())[:days], "the backfill's first run", every=1)
    dag.airflow.call("PUT", f"/backfills/{backfill['id']}/cancel")
    wait_for(lambda: ended(dag), "the runs that had begun", every=1)
    return took
