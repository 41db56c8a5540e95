"""One Airflow DAG, catalogue_<name>, for each file in include/sites/catalogues that has exports."""

from datetime import timedelta

from airflow.providers.standard.operators.python import PythonOperator
from airflow.providers.standard.sensors.python import PythonSensor
from airflow.sdk import DAG

from teiten.airflow import RetryWhatMayPass, planned_catalogues

for catalogue in planned_catalogues(__file__):
    with DAG(
        dag_id=catalogue.dag_id,
        description=catalogue.description,
        tags={"teiten"},
        # Any one load starts it. If it needed them all, a broken site would hold up the rest.
        schedule=catalogue.schedule,
        max_active_runs=1,
        rerun_with_latest_version=True,
        default_args={
            "owner": "teiten",
            "retries": 5,
            "retry_delay": timedelta(minutes=1),
            "retry_exponential_backoff": 2,
            "max_retry_delay": timedelta(minutes=30),
            "retry_policy": RetryWhatMayPass(),
            "on_failure_callback": catalogue.failed,
        },
    ):
        wait = PythonSensor(
            task_id="wait",
            python_callable=catalogue.loads_are_in,
            mode="reschedule",
            poke_interval=catalogue.poke_interval,
        )
        wait >> PythonOperator(task_id="write", python_callable=catalogue.write, show_return_value_in_logs=False)
