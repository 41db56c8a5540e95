"""A stand-in for an Airflow task's process: python -m tests.benchmarks.speed.polite [DEPLOYMENT].

It imports what Airflow's task runner does. With a deployment it then reads the DAG file and fetches the site `shop`.
It prints its peak memory in MB, and the share of a core that the crawl took once it was under way.
"""

import os
import runpy
import sys
import time
from pathlib import Path

import airflow.providers.standard.operators.python
import airflow.sdk.execution_time.task_runner  # noqa: F401

marks = []
if sys.argv[1:]:
    root = Path(sys.argv[1])
    os.environ["_AIRFLOW_PARSING_CONTEXT_DAG_ID"] = "site_shop"
    runpy.run_path(str(root / "dags" / "teiten_sites.py"))
    from teiten.airflow.context import open_deployment
    from teiten.pipeline.fetch import fetch

    with open_deployment(root) as deployment:
        site = deployment.sites.load("shop")
        fetch(
            deployment,
            site,
            deployment.today(site),
            progress=lambda *_: marks.append((time.perf_counter(), time.process_time())),
        )
peak = int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) * 1024 / 1e6
print(peak, (marks[-1][1] - marks[0][1]) / (marks[-1][0] - marks[0][0]) if marks else 0)
