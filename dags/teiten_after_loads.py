"""The Airflow DAGs that the loads of several sites start.

catalogue_<name> is for each file in include/sites/catalogues that has exports, and compare_<name> for each site whose
file names rivals.
"""

from datetime import timedelta

from airflow.providers.standard.operators.python import PythonOperator
from airflow.providers.standard.sensors.python import PythonSensor
from airflow.sdk import DAG

from teiten.airflow import RetryWhatMayPass, planned_catalogues, planned_comparisons

for planned, task_id, work in (
    *((catalogue, "write", catalogue.write) for catalogue in planned_catalogues(__file__)),
    *((comparison, "compare", comparison.compare) for comparison in planned_comparisons(__file__)),
):
    with DAG(
        dag_id=planned.dag_id,
        description=planned.description,
        tags={"teiten"},
        # Any one load starts it. If it needed them all, a broken site would hold up the rest.
        schedule=planned.schedule,
        max_active_runs=1,
        rerun_with_latest_version=True,
        default_args={
            "owner": "teiten",
            "retries": 5,
            "retry_delay": timedelta(minutes=1),
            "retry_exponential_backoff": 2,
            "max_retry_delay": timedelta(minutes=30),
            "retry_policy": RetryWhatMayPass(),
            "on_failure_callback": planned.failed,
        },
    ):
        wait = PythonSensor(
            task_id="wait",
            python_callable=planned.loads_are_in,
            mode="reschedule",
            poke_interval=planned.poke_interval,
        )
        wait >> PythonOperator(task_id=task_id, python_callable=work, show_return_value_in_logs=False)
