"""Where the warehouse and the archive are, when the settings name Airflow connections.

A connection's extras mean what they do to its provider's hook. One that cannot be honoured is refused.
"""

import json
from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any

from teiten.config.secrets import Connections
from teiten.errors import UsageError

_BACKENDS = {"postgres": "postgresql", "postgresql": "postgresql", "mysql": "mysql", "mariadb": "mariadb"}
# How a hook reads rows, and what it does only along with `iam`. teiten chooses its own driver and character set.
_FOR_HOOKS = {"client", "cursor", "charset", "local_infile", "dialect", "sqlalchemy_scheme", "sqlalchemy_query"}
_FOR_HOOKS |= {"aws_conn_id", "azure_conn_id", "cluster-identifier", "workgroup-name"}
_NO_DATABASE = dict.fromkeys(("redshift", "redshift-serverless"), "The warehouse cannot be in Redshift")
_NO_DATABASE["iam"] = "Give it a password, since teiten cannot renew a token"
_NO_ARCHIVE = dict.fromkeys(
    ("role_arn", "assume_role_method", "assume_role_kwargs", "aws_account_id", "aws_iam_role", "s3_config_file"),
    "Put the role or the file's keys in an AWS profile, and name that as profile_name",
)
_OF_AWS = ["aws_access_key_id", "aws_secret_access_key", "aws_session_token", "profile_name", "region_name", "verify"]
_OF_AWS += ["endpoint_url", "service_config", "config_kwargs", "session_kwargs", "s3_config_format", *_NO_ARCHIVE]


def database_address(setting: str, connections: Connections) -> str:
    """`conn:ID` becomes an SQLAlchemy URL."""
    if not setting.startswith("conn:"):
        return setting
    found = _Connection("TEITEN_DATABASE", setting.removeprefix("conn:").lstrip("/"), connections, _NO_DATABASE)
    if not (backend := _BACKENDS.get(str(found.parts.get("conn_type")).partition("+")[0])):
        raise found.error("is not of the type postgres or mysql")
    if not found.parts.get("schema"):
        raise found.error("names no database")
    from teiten.warehouse.database import database_url

    options = {key: value for key, value in found.extra.items() if key not in (*_FOR_HOOKS, *_NO_DATABASE)}
    if backend != "postgresql" and options.pop("ssl", None):
        options |= {f"ssl_{key.removeprefix('ssl_')}": value for key, value in found.mapping("ssl").items()}
        if not {"ssl_mode", "ssl_verify_cert", "ssl_verify_identity", "ssl_check_hostname"} & options.keys():
            options["ssl_mode"] = "VERIFY_CA" if {"ssl_ca", "ssl_capath"} & options.keys() else "REQUIRED"
    for key, value in found.mapping("sqlalchemy_query").items():
        if str(options.setdefault(key, value)) != str(value):
            raise found.error(f"has one {key} among its extras, and another in sqlalchemy_query")
    return database_url(backend, found.parts, {key: str(one) for key, one in options.items() if one not in (None, "")})


def archive_address(setting: str, connections: Connections) -> tuple[str, dict[str, Any]]:
    """`s3://ID@bucket/folder`, as Airflow writes it, becomes an fsspec URL and its options."""
    scheme, _, rest = setting.partition("://")
    name, at, bucket = rest.partition("@")
    if scheme not in ("s3", "s3a") or not at or "/" in name:
        return setting, {}
    if ":" in name:
        raise UsageError("TEITEN_ARCHIVE takes no password. Write s3://CONNECTION@bucket, or set the AWS_ variables.")
    found = _Connection("TEITEN_ARCHIVE", name, connections, _NO_ARCHIVE)
    extra, session, config = found.extra, found.mapping("session_kwargs"), found.mapping("config_kwargs")
    service = found.mapping("service_config").get("s3", {})
    # The provider passes over what it does not know, but a misspelt endpoint would send the pages to AWS.
    for given, known in ((extra, _OF_AWS), (service, ["endpoint_url"])):
        for other in given.keys() - set(known):
            for meant in get_close_matches(other.lower(), known, 1, 0.8):
                raise found.error(f"has {other}, which means nothing to it. Write {meant}, or take it out")
    pairs = [(found.parts.get("login"), found.parts.get("password"))]
    pairs += [(one.get("aws_access_key_id"), one.get("aws_secret_access_key")) for one in (extra, session)]
    key, secret = next((pair for pair in pairs if all(pair)), (None, None))
    if not key and any(map(any, pairs)):
        raise found.error("has an access key without its secret, or a secret without its key")
    client = {key: extra[key] for key in ("region_name", "verify") if extra.get(key) not in (None, "")}
    if str(client.get("verify")).lower() in ("true", "false"):  # in a URI it is text, which would be taken for a path
        client["verify"] = _is_on(client["verify"])
    options = {
        "key": key,
        "secret": secret,
        "token": extra.get("aws_session_token") or session.get("aws_session_token"),
        "profile": extra.get("profile_name"),
        "endpoint_url": service.get("endpoint_url", extra.get("endpoint_url")),
        "anon": config.get("signature_version") == "unsigned" and bool(config.pop("signature_version")),
        "client_kwargs": client,
        "config_kwargs": config,
    }
    return f"{scheme}://{bucket}", {key: value for key, value in options.items() if value}


class _Connection:
    def __init__(self, variable: str, name: str, connections: Connections, refused: Mapping[str, str]) -> None:
        """`refused` has the remedy for each extra that cannot be honoured."""
        self._named = f'{variable}: the connection "{name}"'
        if (parts := connections(name)) is None:
            raise UsageError(
                f'{variable} names the connection "{name}", and there is none.'
                f" Outside Airflow, set AIRFLOW_CONN_{name.upper()}."
            )
        self.parts, self.extra = parts, dict(parts.get("extra") or {})
        for key in (key for key in refused if _is_on(self.extra.get(key))):
            raise self.error(f"has {key}, which cannot be honoured. {refused[key]}")

    def mapping(self, key: str) -> dict[str, Any]:
        """In a URI, it is JSON in a string."""
        value = self.extra.get(key) or {}
        try:
            return dict(json.loads(value) if isinstance(value, str) else value)
        except (ValueError, TypeError):
            raise self.error(f"needs a JSON object as its {key}") from None

    def error(self, said: str) -> UsageError:
        return UsageError(f"{self._named} {said}.")


def _is_on(value: object) -> bool:
    return bool(value) and str(value).lower() not in ("false", "0")
