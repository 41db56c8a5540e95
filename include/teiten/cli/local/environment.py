"""The environment that a local Airflow runs in."""

from collections.abc import Mapping
from pathlib import Path

from teiten.config.settings import Settings

HOST = "127.0.0.1"
USER = "admin"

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
    # SQLite on a busy laptop can take longer than Airflow's five seconds.
    "AIRFLOW__WORKERS__EXECUTION_API_TIMEOUT": "30",
}

# A shell that is set up for another Airflow must not lead this one to its database or its DAGs.
FOREIGN = ("AIRFLOW_CONFIG", "AIRFLOW__DATABASE__", "AIRFLOW__DAG_PROCESSOR__DAG_BUNDLE_CONFIG_LIST")


def airflow_home(settings: Settings) -> Path:
    return settings.home / "airflow"


def password_file(settings: Settings) -> Path:
    return airflow_home(settings) / "passwords.json"


def airflow_environment(settings: Settings, port: int, inherited: Mapping[str, str]) -> dict[str, str]:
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
        "AIRFLOW__API__BASE_URL": f"http://{HOST}:{port}",
        "AIRFLOW__API__HOST": HOST,
        "AIRFLOW__API__PORT": str(port),
        "AIRFLOW__CORE__AUTH_MANAGER": "airflow.api_fastapi.auth.managers.simple.simple_auth_manager.SimpleAuthManager",
        "AIRFLOW__CORE__DAGS_FOLDER": str(settings.root / "dags"),
        "AIRFLOW__CORE__EXECUTION_API_SERVER_URL": f"http://{HOST}:{port}/execution/",
        "AIRFLOW__CORE__EXECUTOR": "LocalExecutor",
        "AIRFLOW__CORE__PLUGINS_FOLDER": str(settings.root / "plugins"),
        "AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_ALL_ADMINS": "False",
        "AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_PASSWORDS_FILE": str(password_file(settings)),
        "AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_USERS": f"{USER}:admin",
        "AIRFLOW__DATABASE__SQL_ALCHEMY_CONN": f"sqlite:///{home / 'airflow.db'}",
        # airflow.cfg holds these as absolute paths, which go stale when the deployment is moved.
        "AIRFLOW__LOGGING__BASE_LOG_FOLDER": str(home / "logs"),
        "AIRFLOW__LOGGING__DAG_PROCESSOR_CHILD_PROCESS_LOG_DIRECTORY": str(home / "logs" / "dag_processor"),
        "AIRFLOW__SCHEDULER__SCHEDULER_HEALTH_CHECK_SERVER_HOST": HOST,
        # Tasks reach Airflow over HTTP, which must not go through the user's proxy.
        "no_proxy": ",".join(filter(None, [inherited.get("no_proxy") or inherited.get("NO_PROXY"), HOST])),
    }
    return DEFAULTS | {name: value for name, value in inherited.items() if not name.startswith(FOREIGN)} | fixed
