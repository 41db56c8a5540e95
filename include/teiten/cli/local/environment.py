"""The environment that a local Airflow runs in."""

from collections.abc import Mapping
from pathlib import Path

from teiten.config.settings import Settings
from teiten.errors import UsageError
from teiten.warehouse.database import check_server, postgres_url
from teiten.web.addresses import direct_url

HOST = "127.0.0.1"
USER = "admin"
VARIABLE = "TEITEN_AIRFLOW_DATABASE"
LOCK_TIMEOUT = 600  # seconds. SQLite has one writer at a time, and a long backfill is made in one transaction

# The user's own environment may change these.
DEFAULTS = {
    "AIRFLOW__API__DEFAULT_WRAP": "True",
    "AIRFLOW__API__INSTANCE_NAME": "teiten",
    "AIRFLOW__CORE__DAGS_ARE_PAUSED_AT_CREATION": "False",
    "AIRFLOW__CORE__LOAD_EXAMPLES": "False",
    "AIRFLOW__CORE__MIN_SERIALIZED_DAG_UPDATE_INTERVAL": "0",
    "AIRFLOW__CORE__PARALLELISM": "4",
    "AIRFLOW__DAG_PROCESSOR__MIN_FILE_PROCESS_INTERVAL": "15",
    "AIRFLOW__DAG_PROCESSOR__PARSING_PROCESSES": "1",
    "AIRFLOW__DAG_PROCESSOR__PRINT_STATS_INTERVAL": "0",
    "AIRFLOW__DAG_PROCESSOR__REFRESH_INTERVAL": "30",
    "AIRFLOW__LOGGING__COLORED_CONSOLE_LOG": "False",
    # A task that Ctrl-C cut off is taken up soon after the next start.
    "AIRFLOW__SCHEDULER__ORPHANED_TASKS_CHECK_INTERVAL": "30",
    "AIRFLOW__WORKERS__EXECUTION_API_TIMEOUT": str(LOCK_TIMEOUT),
}

# A shell that is set up for another Airflow must not lead this one to its database or its DAGs.
FOREIGN = ("AIRFLOW_CONFIG", "AIRFLOW__DATABASE__", "AIRFLOW__DAG_PROCESSOR__DAG_BUNDLE_CONFIG_LIST")


def airflow_home(settings: Settings) -> Path:
    return settings.home / "airflow"


def password_file(settings: Settings) -> Path:
    return airflow_home(settings) / "passwords.json"


def sqlite_file(settings: Settings) -> Path:
    return airflow_home(settings) / "airflow.db"


def checked_database(settings: Settings) -> str:
    """Its name, without a password."""
    if not settings.airflow_database:
        return str(sqlite_file(settings))
    check_server(VARIABLE, url := postgres_url(VARIABLE, settings.airflow_database))
    return str(url.set(drivername="postgresql", query={}))


def airflow_environment(
    settings: Settings, port: int, inherited: Mapping[str, str], roles: Mapping[str, str]
) -> dict[str, str]:
    home = airflow_home(settings)
    fixed = {
        "TEITEN_HOME": str(settings.home),
        "TEITEN_SITES": str(settings.sites),
        "TEITEN_DATABASE": settings.database,
        "TEITEN_ARCHIVE": settings.archive,
        "TEITEN_ALLOW_PRIVATE": ",".join(settings.allow_private),
        "TEITEN_DAG_PREFIX": settings.dag_prefix,
        "TEITEN_NOW": settings.fixed_now.isoformat() if settings.fixed_now else "",
        "AIRFLOW_HOME": str(home),
        "AIRFLOW__API__BASE_URL": (public := inherited.get("AIRFLOW__API__BASE_URL") or f"http://{HOST}:{port}"),
        "AIRFLOW__API__HOST": HOST,
        "AIRFLOW__API__PORT": str(port),
        "AIRFLOW__API__SERVER_TYPE": "uvicorn",
        "AIRFLOW__API__WORKERS": "1",
        "AIRFLOW__CORE__AUTH_MANAGER": "airflow.api_fastapi.auth.managers.simple.simple_auth_manager.SimpleAuthManager",
        "AIRFLOW__CORE__DAGS_FOLDER": str(settings.root / "dags"),
        "AIRFLOW__CORE__EXECUTION_API_SERVER_URL": f"{direct_url(HOST, port, public)}/execution/",
        "AIRFLOW__CORE__EXECUTOR": "LocalExecutor",
        "AIRFLOW__CORE__PLUGINS_FOLDER": str(settings.root / "plugins"),
        "AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_ALL_ADMINS": "False",
        "AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_PASSWORDS_FILE": str(password_file(settings)),
        "AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_USERS": ",".join(f"{name}:{role}" for name, role in roles.items()),
        # airflow.cfg holds these as absolute paths, which go stale when the deployment is moved.
        "AIRFLOW__LOGGING__BASE_LOG_FOLDER": str(home / "logs"),
        "AIRFLOW__LOGGING__DAG_PROCESSOR_CHILD_PROCESS_LOG_DIRECTORY": str(home / "logs" / "dag_processor"),
        "AIRFLOW__SCHEDULER__SCHEDULER_HEALTH_CHECK_SERVER_HOST": HOST,
        # Tasks reach Airflow over HTTP, which must not go through the user's proxy.
        "no_proxy": ",".join(filter(None, [inherited.get("no_proxy") or inherited.get("NO_PROXY"), HOST])),
    }
    own = {name: value for name, value in inherited.items() if not name.startswith(FOREIGN)}
    return DEFAULTS | own | fixed | _database(settings)


def _database(settings: Settings) -> dict[str, str]:
    key = "AIRFLOW__DATABASE__SQL_ALCHEMY_CONN"
    if not settings.airflow_database:
        return {key: f"sqlite:///{sqlite_file(settings)}?timeout={LOCK_TIMEOUT}"}
    # psycopg serves both of Airflow's engines, so the extra `postgres` is all that is needed.
    url = postgres_url(VARIABLE, settings.airflow_database)
    if settings.database.partition("://")[2] == settings.airflow_database.partition("://")[2]:
        raise UsageError(f"{VARIABLE} names the warehouse. Give Airflow a database of its own.")
    return dict.fromkeys((key, f"{key}_ASYNC"), url.render_as_string(hide_password=False))
