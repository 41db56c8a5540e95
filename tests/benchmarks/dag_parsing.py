"""What site files add to the parsing of the DAG files, for the DAG processor and for a task.

Run from the top of the checkout: .venv/bin/python -m tests.benchmarks.dag_parsing
"""

import os
import tempfile
import time
from dataclasses import replace
from multiprocessing import get_context
from pathlib import Path
from statistics import median

from teiten.cli.local.demo.pages import site_file
from teiten.cli.local.demo.shops import SOUND

SITES, REPEATS = 300, 5
DAGS = Path(__file__).parents[2] / "dags"


def parse(file, variables):
    """Seconds by the clock and of CPU, the CPU seconds of serializing the DAGs, and their number."""
    from airflow.dag_processing.dagbag import DagBag
    from airflow.serialization.serialized_objects import DagSerialization

    os.environ.update(variables)
    clock, cpu = time.perf_counter(), time.process_time()
    bag = DagBag(DAGS / file)
    clock, parsed = time.perf_counter() - clock, time.process_time()
    assert not bag.import_errors, bag.import_errors
    for dag in bag.dags.values():
        DagSerialization.to_dict(dag)
    return clock, parsed - cpu, time.process_time() - parsed, len(bag.dags)


def measure(file, sites, **variables):
    """Each time in a new fork of a process that has Airflow and not teiten's DAGs, as Airflow does it."""
    runs = []
    for _ in range(REPEATS):
        with get_context("fork").Pool(1) as pool:
            runs.append(pool.apply(parse, (file, variables | {"TEITEN_SITES": str(sites)})))
    return [median(figures) for figures in zip(*runs, strict=True)]


def write_sites(folder, count):
    folder.mkdir()
    for number in range(count):
        shop = replace(SOUND[number % len(SOUND)], name=f"shop-{number}")
        (folder / f"{shop.name}.yaml").write_text(site_file(shop, f"https://{shop.name}.example"), encoding="utf-8")
    return folder


def main(folder):
    os.environ |= {"AIRFLOW_HOME": str(folder / "airflow"), "AIRFLOW__LOGGING__LOGGING_LEVEL": "ERROR"}
    import airflow.dag_processing.dagbag
    import airflow.serialization.serialized_objects  # noqa: F401

    one, many = write_sites(folder / "one", 1), write_sites(folder / "many", SITES + 1)
    for file in ("teiten_sites.py", "teiten_site_files.py"):
        clock, cpu, serializing, dags = (b - a for a, b in zip(measure(file, one), measure(file, many), strict=True))
        print(f"{SITES} more site files add to {file}: {clock:.2f} s by the clock, {cpu:.2f} s of CPU")
        if dags:
            print(f"  and Airflow serializes their {dags} DAGs in {serializing:.2f} s of CPU")
    for sites, count in ((one, 1), (many, SITES + 1)):
        clock, cpu, _, dags = measure("teiten_sites.py", sites, _AIRFLOW_PARSING_CONTEXT_DAG_ID="site_shop-0")
        print(f"A task among {count} sites builds {dags} DAG: {clock:.2f} s by the clock, {cpu:.2f} s of CPU")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
