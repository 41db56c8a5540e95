"""The Airflow DAG `upkeep`: each day it removes what retention lets go, and what killed tasks left behind."""

from datetime import timedelta

from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import DAG, CronTriggerTimetable, Param

from teiten.airflow import RetryWhatMayPass, planned_upkeep

upkeep = planned_upkeep(__file__)

with DAG(
    dag_id=upkeep.dag_id,
    description="Applies retention, and removes abandoned and disposable files",
    tags={"teiten"},
    schedule=CronTriggerTimetable("0 15 * * *", timezone=upkeep.timezone),
    catchup=False,
    max_active_runs=1,
    rerun_with_latest_version=True,
    params={"dry_run": Param(False, type="boolean", description="Only log what would be removed.")},
):
    PythonOperator(
        task_id="tidy",
        python_callable=upkeep.tidy,
        owner="teiten",
        retries=3,
        retry_delay=timedelta(minutes=10),
        retry_policy=RetryWhatMayPass(),
        on_failure_callback=upkeep.failed,
        show_return_value_in_logs=False,
    )
