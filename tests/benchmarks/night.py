"""A night of small sites on the cluster of docker-compose.yaml, and the same sites through `teiten run`.

Run from the top of the checkout: .venv/bin/python -m tests.benchmarks.night [SITES]
It needs what tests/cluster needs.
"""

import json
import resource
import sys
import tempfile
import threading
import time
from collections import Counter, defaultdict
from contextlib import ExitStack, suppress
from pathlib import Path
from statistics import median

import psutil

from tests.airflow.running import wait_for
from tests.cluster.cluster import Cluster
from tests.cluster.project import Project
from tests.shop import Shop

ITEMS, WORKERS, SLOTS = 20, 2, 2
MB = 1024**2


class QuietShop(Shop):
    """It lasts as long as the process. A hundred shops that each watch for their closing would take much of a core."""

    def __init__(self):
        super().__init__()
        self._server.shutdown()
        threading.Thread(target=self._server.serve_forever, args=(60,), daemon=True).start()


def cpu_seconds(cluster):
    """Of each service, with the children that have ended."""
    spent = Counter()
    for container in cluster.all():
        for process in container.processes():
            with suppress(psutil.NoSuchProcess):
                spent[container.name] += sum(process.cpu_times()[:4])
    return spent


def sample_memory(cluster, samples):
    """PSS, which counts a page that processes share once. A task is a grandchild of its worker."""
    for container in cluster.all():
        with suppress(psutil.NoSuchProcess):
            if not (sizes := {process: process.memory_full_info() for process in container.processes()}):
                continue
            samples[container.name].append(sum(size.pss for size in sizes.values()))
            if container.name == "worker":
                tasks = [one for one in sizes if container.process.pid not in (one.pid, one.ppid())]
                samples["worker, without its tasks"].append(sum(sizes[one].pss for one in sizes if one not in tasks))
                samples["running task"] += [sizes[one].pss for one in tasks]
                samples["running task, RSS"] += [sizes[one].rss for one in tasks]


def report_cpu(spent, sites):
    parts = ", ".join(f"{name} {seconds / sites:.2f}" for name, seconds in spent.most_common())
    print(f"  CPU seconds a site: {spent.total() / sites:.2f} ({parts})", flush=True)


def under_airflow(cluster, api, sites):
    def runs(state):
        return api.get(f"/dags/~/dagRuns?limit=1&state={state}")["total_entries"]

    wait_for(lambda: api.get("/dags?dag_id_pattern=site_")["total_entries"] == sites, "the DAGs")
    samples, before, began, machine = defaultdict(list), cpu_seconds(cluster), time.monotonic(), psutil.cpu_times()
    for number in range(sites):
        api.call("PATCH", f"/dags/site_shop-{number}", {"is_paused": False})
    while runs("success") + runs("failed") < sites:
        sample_memory(cluster, samples)
        time.sleep(4)
    wall, spent = time.monotonic() - began, cpu_seconds(cluster) - before
    busy = sum(psutil.cpu_times()[:3]) - sum(machine[:3])
    retried = api.get("/dags/~/dagRuns/~/taskInstances?limit=1&try_number=2")["total_entries"]
    print(f"Under Airflow: {runs('success')} of {sites} runs succeeded in {wall:.0f} s; {retried} tasks were retried")
    print(f"  The cluster took {spent.total():.0f} of the {busy:.0f} CPU seconds that this machine spent meanwhile")
    report_cpu(spent, sites)
    for name, sizes in sorted(samples.items()):
        print(f"  {name}: {median(sizes) / MB:.0f} MB at the median, {max(sizes) / MB:.0f} MB at the peak", flush=True)
    return spent.total()


def without_airflow(cluster, shops):
    """One process a site, on the same servers. The sites have new names, so that nothing is known of them."""
    cli = cluster["cli"]
    cli.create()
    folder = Path(cli.environment()["TEITEN_SITES"])
    before, began, own = cpu_seconds(cluster), time.monotonic(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    for number, shop in enumerate(shops):
        (folder / f"alone-{number}.yaml").write_text(json.dumps(shop.site()))
        cli.run("teiten", "run", f"alone-{number}").check_returncode()
    spent = cpu_seconds(cluster) - before
    spent["teiten run"] = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - own
    print(f"Through `teiten run`, one after another: {time.monotonic() - began:.0f} s")
    report_cpu(spent, len(shops))
    return spent.total()


def main(sites):
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        project = Project(folder / "project")
        password = project.make_secrets()["ADMIN_PASSWORD"]
        # A port each, since sites on one host would wait for each other.
        shops = [QuietShop() for _ in range(sites)]
        for number, shop in enumerate(shops):
            shop.sell({item: number + item for item in range(1, ITEMS + 1)})
            (project.sites / f"shop-{number}.yaml").write_text(json.dumps(shop.site()))
        project.override({"dag-processor": {"AIRFLOW__CORE__DAGS_ARE_PAUSED_AT_CREATION": "true"}})
        config = project.config(WORKERS=str(WORKERS), WORKER_SLOTS=str(SLOTS), TASK_SLOTS=str(WORKERS * SLOTS))
        cluster = stack.enter_context(Cluster(config, folder))
        cluster.up()
        cluster.wait("worker")
        print(f"{sites} sites of {ITEMS} items, on {WORKERS} workers with {SLOTS} slots each", flush=True)
        with_it = under_airflow(cluster, cluster.sign_in("admin", password), sites)
        assert all(len(set(shop.paths("/p/"))) == ITEMS for shop in shops)
        for container in cluster.all():
            if "build" in container.service:
                container.remove()
        print(f"Airflow's cost: {(with_it - without_airflow(cluster, shops)) / sites:.2f} CPU seconds a site")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100)
