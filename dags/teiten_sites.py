"""One Airflow DAG, site_<name>, for each file in include/sites."""

from datetime import timedelta

from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import DAG, CronTriggerTimetable, Param

from teiten.airflow import RetryWhatMayPass, planned_sites

for site in planned_sites(__file__):
    with DAG(
        dag_id=site.dag_id,
        description=site.description,
        tags=site.tags,
        # A site whose file is bad keeps its DAG and its history, and has no schedule until the file is mended.
        schedule=CronTriggerTimetable(site.cron, timezone=site.timezone, run_immediately=True) if site.cron else None,
        # A missed day cannot be fetched later, so there is nothing to catch up on.
        catchup=False,
        # Otherwise a cleared task would read the site file as it was before the fix.
        rerun_with_latest_version=True,
        params={
            "refetch": Param(False, type="boolean", description="Ask the shop again for a live day's pages."),
            "force": Param(
                False, type="boolean", description="Replace a loaded day even if today's rules make it worse."
            ),
        },
        default_args={
            "owner": "teiten",
            "pool": site.pool,
            "queue": site.queue,
            "retries": site.airflow.retries,
            "retry_delay": timedelta(seconds=site.airflow.retry_delay),
            "retry_exponential_backoff": site.airflow.retry_exponential_backoff,
            "max_retry_delay": timedelta(seconds=site.airflow.max_retry_delay),
            "retry_policy": RetryWhatMayPass(),
            "on_failure_callback": site.failed,
            "show_return_value_in_logs": False,
        },
    ):
        fetch = PythonOperator(task_id="fetch", python_callable=site.fetch, pool=site.fetch_pool)
        store_raw = PythonOperator(task_id="store_raw", python_callable=site.store_raw)
        parse = PythonOperator(task_id="parse", python_callable=site.parse)
        load = PythonOperator(task_id="load", python_callable=site.load, outlets=[site.asset])

        fetch >> store_raw >> parse >> load
        if site.publishes:
            load >> PythonOperator(task_id="publish", python_callable=site.publish)
