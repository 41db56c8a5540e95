"""One Airflow DAG, compare_<name>, for each site whose file names rivals."""

from datetime import timedelta

from airflow.providers.standard.operators.python import PythonOperator
from airflow.providers.standard.sensors.python import PythonSensor
from airflow.sdk import DAG

from teiten.airflow import RetryWhatMayPass, planned_comparisons

for comparison in planned_comparisons(__file__):
    with DAG(
        dag_id=comparison.dag_id,
        description=comparison.description,
        tags={"teiten"},
        # Any one load starts it. If it needed them all, a broken rival would hold up the rest.
        schedule=comparison.schedule,
        max_active_runs=1,
        rerun_with_latest_version=True,
        default_args={
            "owner": "teiten",
            "retries": 5,
            "retry_delay": timedelta(minutes=1),
            "retry_exponential_backoff": 2,
            "max_retry_delay": timedelta(minutes=30),
            "retry_policy": RetryWhatMayPass(),
            "on_failure_callback": comparison.failed,
        },
    ):
        wait = PythonSensor(
            task_id="wait", python_callable=comparison.loads_are_in, mode="reschedule", poke_interval=30
        )
        wait >> PythonOperator(task_id="compare", python_callable=comparison.compare, show_return_value_in_logs=False)
