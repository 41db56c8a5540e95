"""Where the warehouse and the archive are, when the settings name Airflow connections."""

from collections.abc import Mapping
from typing import Any

from teiten.config.secrets import Connections
from teiten.errors import UsageError

_BACKENDS = {"postgres": "postgresql", "postgresql": "postgresql", "mysql": "mysql", "mariadb": "mariadb"}
# Extras that only Airflow's own hooks understand.
_FOR_HOOKS = ("client", "cursor", "iam", "redshift", "aws_conn_id", "sqlalchemy_scheme", "sqlalchemy_query", "dialect")


def database_address(setting: str, connections: Connections) -> str:
    """`conn:ID` becomes an SQLAlchemy URL."""
    if not setting.startswith("conn:"):
        return setting
    name = setting.removeprefix("conn:").lstrip("/")
    found = _connection("TEITEN_DATABASE", name, connections)
    if not (backend := _BACKENDS.get(str(found.get("conn_type")).partition("+")[0])):
        raise UsageError(f'TEITEN_DATABASE: the connection "{name}" is not of the type postgres or mysql.')
    if not found.get("schema"):
        raise UsageError(f'TEITEN_DATABASE: the connection "{name}" names no database.')
    from teiten.warehouse.database import database_url

    options = {key: str(value) for key, value in (found.get("extra") or {}).items() if key not in _FOR_HOOKS}
    return database_url(backend, found, options)


def archive_address(setting: str, connections: Connections) -> tuple[str, dict[str, Any]]:
    """`s3://ID@bucket/folder`, as Airflow writes it, becomes an fsspec URL and its options."""
    scheme, _, rest = setting.partition("://")
    name, at, bucket = rest.partition("@")
    if scheme not in ("s3", "s3a") or not at or "/" in name:
        return setting, {}
    if ":" in name:
        raise UsageError("TEITEN_ARCHIVE takes no password. Write s3://CONNECTION@bucket, or set the AWS_ variables.")
    found = _connection("TEITEN_ARCHIVE", name, connections)
    extra = found.get("extra") or {}
    if "role_arn" in extra:
        raise UsageError(f'TEITEN_ARCHIVE: the connection "{name}" has role_arn. Put the role in an AWS profile.')
    options = {
        "key": found.get("login") or extra.get("aws_access_key_id"),
        "secret": found.get("password") or extra.get("aws_secret_access_key"),
        "token": extra.get("aws_session_token"),
        "profile": extra.get("profile_name"),
        "endpoint_url": extra.get("endpoint_url"),
        "client_kwargs": {key: extra[key] for key in ("region_name", "verify") if key in extra},
    }
    return f"{scheme}://{bucket}", {key: value for key, value in options.items() if value}


def _connection(variable: str, name: str, connections: Connections) -> Mapping[str, Any]:
    if (found := connections(name)) is None:
        raise UsageError(
            f'{variable} names the connection "{name}", and there is none.'
            f" Outside Airflow, set AIRFLOW_CONN_{name.upper()}."
        )
    return found
