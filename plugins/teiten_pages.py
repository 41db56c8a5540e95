"""Mounts teiten's pages in Airflow's UI: the board in the side bar, and a tab on each DAG."""

from airflow.plugins_manager import AirflowPlugin

from teiten.airflow import web_pages


class TeitenPages(AirflowPlugin):
    name = "teiten"
    fastapi_apps = [{"name": "teiten", "app": web_pages(__file__), "url_prefix": "/teiten"}]  # noqa: RUF012
    external_views = [  # noqa: RUF012
        {"name": "Shops", "href": "teiten/", "url_route": "teiten", "destination": "nav", "nav_top_level": True},
        {"name": "Shop", "href": "teiten/dags/{DAG_ID}", "url_route": "teiten-site", "destination": "dag"},
    ]
