"""`teiten up` or `teiten demo` as a user starts it, and its Airflow through the REST API."""

import json
import os
import re
import signal
import subprocess
import sys
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import psutil
import requests

from tests.servers import free_ports

TEITEN = str(Path(sys.executable).with_name("teiten"))


def wait_for(condition, what, seconds=180, every=0.3):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"waited {seconds} s for {what}"
        time.sleep(every)
    return result


def zone_at_noon():
    """A zone in which no midnight is near, and whose days begin on the day before in UTC."""
    ahead = min(range(1, 15), key=lambda hours: abs((datetime.now(UTC).hour + hours) % 24 - 12))
    return f"Etc/GMT-{ahead}"


def midnight(zone, days_ago=0):
    return datetime.now(ZoneInfo(zone)).replace(hour=0, minute=0, second=0, microsecond=0) - timedelta(days_ago)


def free_port():
    return free_ports(1)[0]


def teiten(root, *arguments):
    return subprocess.run([TEITEN, *arguments], cwd=root, capture_output=True, text=True, timeout=120)


class Api:
    timeout, address = 60, None

    def __init__(self):
        self._http = requests.Session()
        self._http.trust_env = False
        self._http.headers["Connection"] = "close"  # the server drops idle connections, which races with reuse

    def log_in(self, address, user, password):
        self.address = address
        reply = self.request("POST", "/auth/token", json={"username": user, "password": password})
        self._http.headers["Authorization"] = f"Bearer {reply.json()['access_token']}"

    def request(self, method, path, **options):
        return self._http.request(method, f"{self.address}{path}", timeout=self.timeout, **options)

    def call(self, method, path, body=None):
        reply = self.request(method, f"/api/v2{path}", json=body)
        assert reply.ok, f"{method} {path}: {reply.status_code} {reply.text}"
        return reply.json()

    def get(self, path):
        return self.call("GET", path)

    def plugin(self, method, path, **options):
        return self.request(method, f"/teiten/{path}", **options)

    def dags(self):
        return {dag["dag_id"]: dag for dag in self.get("/dags?limit=100")["dags"]}

    def dag(self, dag_id):
        wait_for(lambda: dag_id in self.dags(), f"the DAG {dag_id}")
        return Dag(self, dag_id)


class Running(Api):
    def __init__(self, root, command, port=None, **variables):
        super().__init__()
        self.root, self.port = root, port or free_port()
        self._out, self._err = root / "stdout.txt", root / "stderr.txt"
        environment = {name: value for name, value in os.environ.items() if not name.startswith("TEITEN_")}
        with self._out.open("w") as out, self._err.open("w") as err:
            self.process = subprocess.Popen(
                [TEITEN, command, "--port", str(self.port)],
                cwd=root,
                env=environment | variables,
                stdout=out,
                stderr=err,
            )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    @property
    def printed(self):
        return self._out.read_text()

    @property
    def said(self):
        return self._err.read_text()

    def sign_in(self):
        """With the address and login that the command printed."""
        wait_for(lambda: "Password:" in self.printed or self.process.poll() is not None, "the login", seconds=600)
        assert self.process.poll() is None, self.said
        self.public, user, self.password = re.findall(r"(?:Address|User|Password): +(\S+)", self.printed)
        self.log_in(next(iter(re.findall(r"pass it on to (\S+)\.", self.printed)), self.public), user, self.password)

    def stop(self, number=signal.SIGINT):
        self.process.send_signal(number)
        return self.process.wait(60)

    def processes(self):
        """Known by their working folder, so that orphans count too."""
        return [p for p in psutil.process_iter(["cwd"]) if p.info["cwd"] == str(self.root) and p.pid != os.getpid()]

    def component(self, name):
        (found,) = (one for one in psutil.Process(self.process.pid).children() if name in " ".join(one.cmdline()))
        return found

    def site_file(self, name):
        return self.root / "include" / "sites" / f"{name}.yaml"

    def write_site(self, name, contents):
        draft = self.site_file(f"_{name}")
        draft.write_text(contents if isinstance(contents, str) else json.dumps(contents, indent=1))
        draft.replace(self.site_file(name))
        if self.address:
            self.reparse()

    def reparse(self):
        """Presses Reparse on a site's DAG. A short interval instead would keep a core busy."""
        if token := next((dag["file_token"] for name, dag in self.dags().items() if name.startswith("site_")), None):
            self.request("PUT", f"/api/v2/parseDagFile/{token}")  # 409 while an earlier press waits

    def items(self, site, *options):
        done = teiten(self.root, "export", site, "--format", "jsonl", *options)
        assert done.returncode == 0, done.stderr
        return [json.loads(line) for line in done.stdout.splitlines()]


class Dag:
    def __init__(self, airflow, dag_id):
        self.airflow, self.id, self.path = airflow, dag_id, f"/dags/{dag_id}"

    def runs(self):
        return [Run(self, run_id) for run_id in self.run_states()]

    def run_states(self):
        """Oldest first."""
        states = {}
        while page := self.airflow.get(f"{self.path}/dagRuns?order_by=run_after&limit=100&offset={len(states)}")[
            "dag_runs"
        ]:
            states |= {run["dag_run_id"]: run["state"] for run in page}
            if len(page) < 100:
                break
        return states

    def first_run(self):
        """The one that the scheduler starts by itself for the latest slot."""
        return wait_for(self.runs, f"a run of {self.id}")[0]

    def today(self, zone):
        return datetime.now(ZoneInfo(zone)).date()

    def trigger(self, on=None, **conf):
        run = self.airflow.call("POST", f"{self.path}/dagRuns", {"logical_date": on and on.isoformat(), "conf": conf})
        return Run(self, run["dag_run_id"])

    def backfill(self, first, last, reprocess, **options):
        span = {"from_date": first.isoformat(), "to_date": last.isoformat()} | options
        return self.airflow.call("POST", "/backfills", {"dag_id": self.id, "reprocess_behavior": reprocess} | span)

    def pause(self, paused=True):
        self.airflow.call("PATCH", self.path, {"is_paused": paused})


class Run:
    def __init__(self, dag, run_id):
        self.dag, self.airflow, self.id, self.path = dag, dag.airflow, run_id, f"{dag.path}/dagRuns/{run_id}"

    def tasks(self):
        return {task["task_id"]: task for task in self.airflow.get(f"{self.path}/taskInstances")["task_instances"]}

    def states(self):
        return {name: task["state"] for name, task in self.tasks().items()}

    def finish(self):
        """The run's state, once it has ended."""
        wait_for(lambda: self.airflow.get(self.path)["state"] in ("success", "failed"), f"the end of {self.path}")
        return self.airflow.get(self.path)["state"]

    def tries(self, task):
        found = self.airflow.get(f"{self.path}/taskInstances/{task}/tries")["task_instances"]
        return sorted(found, key=lambda one: one["try_number"])

    def log(self, task, attempt=1):
        return self.airflow.get(f"{self.path}/taskInstances/{task}/logs/{attempt}?full_content=true")["content"]

    def messages(self, task, attempt=1):
        """What teiten itself logged."""
        return [line["event"] for line in self.log(task, attempt) if line.get("logger", "").startswith("teiten")]

    def clear(self, task, downstream=True):
        which = {"dag_run_id": self.id, "task_ids": [task], "include_downstream": downstream, "only_failed": False}
        self.airflow.call("POST", f"{self.dag.path}/clearTaskInstances", which | {"dry_run": False})
