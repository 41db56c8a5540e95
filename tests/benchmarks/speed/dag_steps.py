"""A DAG's four tasks without Airflow: python dag_steps.py SITE. As in a worker, each is a fork of a loaded process."""

import gc
import os
import sys

from teiten.extract.auto import warm_up
from teiten.monitoring.recheck import recheck
from teiten.pipeline.deployment import Deployment
from teiten.pipeline.fetch import fetch
from teiten.pipeline.load import load
from teiten.pipeline.parse import parse
from teiten.pipeline.site_file_copy import leave_copy
from teiten.pipeline.site_use import using_site
from teiten.pipeline.store_raw import store_raw


def task(step, name):
    with Deployment.from_environment() as deployment, using_site(deployment, name):
        if step in (fetch, parse):
            leave_copy(deployment)
        site = deployment.sites.load_to_run(name)
        step(deployment, site, day := deployment.today(site))
        if step is load:
            recheck(deployment, name, day)


if __name__ == "__main__":
    warm_up()
    gc.freeze()
    for one in (fetch, store_raw, parse, load):
        if not (child := os.fork()):
            task(one, sys.argv[1])
            os._exit(0)
        if os.waitpid(child, 0)[1]:
            sys.exit(f"{one.__name__} failed")
