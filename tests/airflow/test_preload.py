import os
import subprocess
import sys

import pytest

PROGRAM = """
import sys
from airflow.jobs.job import Job

Job()
print("teiten.pipeline.fetch" in sys.modules, "teiten.pipeline.load" in sys.modules)
"""


@pytest.mark.parametrize(("executor", "loaded"), [("LocalExecutor", True), ("CeleryExecutor", False)])
def test_a_scheduler_loads_the_steps_only_if_it_forks_the_tasks(tmp_path, executor, loaded):
    variables = os.environ | {"AIRFLOW_HOME": str(tmp_path), "AIRFLOW__CORE__EXECUTOR": executor}
    said = subprocess.check_output([sys.executable, "-c", PROGRAM, "scheduler"], env=variables, text=True)
    assert said.splitlines()[-1] == f"{loaded} {loaded}"
