"""Imported by a process that forks Airflow's tasks, so that they share what each would otherwise load for itself.

A Celery worker imports it through its `imports` setting, and a scheduler with the local executor through scheduling.py.
"""

import gc
import os
from contextlib import suppress
from functools import cache
from importlib import import_module

from airflow.models import import_all_models
from airflow.models.base import mapper_registry
from airflow.sdk.api.client import Client

from teiten.extract.auto import warm_up
from teiten.net.connections import tls_context

MODULES = (
    "airflow.dag_processing.bundles.local",
    "airflow.dag_processing.dagbag",
    "airflow.executors.workloads",
    "airflow.providers.standard.operators.python",
    "airflow.sdk.execution_time.supervisor",
    "airflow.sdk.execution_time.task_runner",
    "teiten.monitoring.recheck",
    "teiten.pipeline.run",
    "teiten.pipeline.site_file_copy",
    "teiten.pipeline.site_use",
)
IF_INSTALLED = ("cffi.cparser", "psycopg", "pymysql", "s3fs")  # the first for Celery's pool
SMALL_SIZES = range(48, 513, 16)  # of the blocks that Python's allocator deals out, where `bytes` can fill them
_PLUGS: list[object] = []


def _share_the_s3_model() -> None:
    """botocore reads 11 MB of JSON for each session, and a session cannot be shared across a fork."""
    from botocore.loaders import JSONFileLoader, Loader

    JSONFileLoader.load_file = staticmethod(cache(JSONFileLoader().load_file))
    loader = Loader()
    for name in ("service-2", "endpoint-rule-set-1"):
        loader.load_service_model("s3", name)
    loader.load_data("endpoints")


def _plug_the_heap() -> None:
    """A child's first objects would fill the gaps between inherited ones, and copy a page for each: 10 MB in all."""
    if not _PLUGS:
        _PLUGS.extend([bytes(size - 33) for _ in range(300_000 // size)] for size in SMALL_SIZES)


for name in MODULES:
    import_module(name)
for name in IF_INSTALLED:
    with suppress(ImportError):
        import_module(name)
with suppress(ImportError):
    _share_the_s3_model()
import_all_models()  # type: ignore[no-untyped-call]
mapper_registry.configure()
# Both keep the certificates that they read.
Client(base_url="http://localhost", token="").close()
tls_context(None)
warm_up()
# The collector writes to every object that it looks at.
gc.freeze()
os.register_at_fork(before=_plug_the_heap, after_in_child=gc.freeze)
