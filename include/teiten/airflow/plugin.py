"""Hands the web pages Airflow's login, its permissions for each DAG, and its REST API."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING, Any

from airflow.api_fastapi.app import get_auth_manager
from airflow.api_fastapi.core_api.security import GetUserDep
from airflow.models.connection import Connection
from airflow.sdk.exceptions import AirflowNotFoundException
from fastapi import FastAPI, Request

from teiten.airflow.context import connection_parts, own_url
from teiten.airflow.reread import RestApi, reread
from teiten.config.monitoring import MonitoringConfig
from teiten.config.settings import Settings
from teiten.pipeline.deployment import Deployment
from teiten.web.app import create_app

if TYPE_CHECKING:
    from airflow.api_fastapi.auth.managers.base_auth_manager import ResourceMethod


@dataclass(frozen=True)
class AirflowUser:
    """The signed-in user, with the permissions that Airflow gives them."""

    _settings: Settings
    _user: Any
    _api: RestApi

    @property
    def name(self) -> str:
        return str(getattr(self._user, "username", None) or self._user.get_name())

    def visible(self, sites: Collection[str]) -> set[str]:
        return self._permitted(sites, "GET")

    def changeable(self, sites: Collection[str]) -> set[str]:
        return self._permitted(sites, "PUT")

    def may_add_sites(self) -> bool:
        """Whoever may edit every DAG."""
        return get_auth_manager().is_authorized_dag(method="PUT", user=self._user)

    def reread(self, site: MonitoringConfig, days: Sequence[date]) -> None:
        reread(self._api, self._settings.dag_id(site.name), site, days)

    def _permitted(self, sites: Collection[str], method: "ResourceMethod") -> set[str]:
        dag_ids = {self._settings.dag_id(site) for site in sites}
        permitted = get_auth_manager().filter_authorized_dag_ids(dag_ids=dag_ids, user=self._user, method=method)
        return {site for site in sites if self._settings.dag_id(site) in permitted}


def airflow_app(settings: Settings) -> FastAPI:
    def identify(request: Request, user: GetUserDep) -> AirflowUser:
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        token = token if scheme.lower() == "bearer" else request.cookies.get("_token", "")
        return AirflowUser(settings, user, RestApi(own_url(request.scope.get("server")), token))

    return create_app(Deployment(settings, _stored_connection), identify)


def _stored_connection(name: str) -> Mapping[str, Any] | None:
    """The API server is no task, and reads Airflow's database itself."""
    try:
        return connection_parts(Connection.get_connection_from_secrets(name))
    except AirflowNotFoundException:
        return None
