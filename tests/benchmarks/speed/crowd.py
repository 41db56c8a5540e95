"""Many polite crawls at once, on the cluster of docker-compose.yaml with one worker."""

import json
import time
from contextlib import contextmanager, suppress

import psutil

from tests.airflow.running import wait_for
from tests.benchmarks.speed.contenders import site_file
from tests.cluster.cluster import Cluster
from tests.cluster.project import Project

SAMPLES, BETWEEN = 6, 10


@contextmanager
def crawling(folder, shops):
    """Yields the cluster once a `fetch` is running for each of the shops."""
    project = Project(folder / "project")
    password = project.make_secrets()["ADMIN_PASSWORD"]
    for number, shop in enumerate(shops):
        (project.sites / f"shop-{number}.yaml").write_text(json.dumps(site_file(shop) | {"fetch": {}}))
    slots = str(len(shops))
    with Cluster(project.config(WORKERS="1", WORKER_SLOTS=slots, TASK_SLOTS=slots), folder) as cluster:
        cluster.up("init")
        cluster.wait("init", "service_completed_successfully")
        cluster["cli"].create()
        cluster["cli"].run("teiten", "doctor")  # it makes the warehouse's tables
        cluster.up()
        api = cluster.sign_in("admin", password)

        def all_running():
            tasks = api.get("/dags/~/dagRuns/~/taskInstances?limit=1&task_id=fetch&state=running")
            return tasks["total_entries"] == len(shops)

        wait_for(all_running, "every fetch to run", seconds=900)
        yield cluster
        assert all_running()


def megabytes(container):
    """As proportional set size, which counts a page that processes share once."""
    total = 0
    for process in container.processes():
        with suppress(psutil.NoSuchProcess):
            total += process.memory_full_info().pss
    return total / 1e6


def peaks(cluster):
    """Of each service, over a minute."""
    most = {}
    for _ in range(SAMPLES):
        time.sleep(BETWEEN)
        for container in cluster.all():
            most[container.name] = max(most.get(container.name, 0), megabytes(container))
    return most
