"""The Airflow DAG `health`: each night it judges every site, and tells people of the ones that broke."""

from datetime import timedelta

from airflow.providers.standard.operators.python import BranchPythonOperator, PythonOperator
from airflow.sdk import DAG, CronTriggerTimetable

from teiten.airflow import planned_health

health = planned_health(__file__)

with DAG(
    dag_id=health.dag_id,
    description="Checks every site's latest day, and sends one digest",
    tags={"teiten"},
    schedule=CronTriggerTimetable(health.cron, timezone=health.timezone),
    catchup=False,
    max_active_runs=1,
    rerun_with_latest_version=True,
    default_args={
        "owner": "teiten",
        "retries": 5,
        "retry_delay": timedelta(minutes=1),
        "retry_exponential_backoff": 2,
        "max_retry_delay": timedelta(minutes=30),
        "on_failure_callback": health.failed,
        "show_return_value_in_logs": False,
    },
):
    check = PythonOperator(task_id="check", python_callable=health.check)
    branch = BranchPythonOperator(task_id="branch", python_callable=health.branch)
    alert = PythonOperator(task_id="alert", python_callable=health.alert)
    all_clear = PythonOperator(task_id="all_clear", python_callable=health.all_clear)

    check >> branch >> [alert, all_clear]
