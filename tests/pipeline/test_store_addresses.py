import json

import pytest
from sqlalchemy import make_url

from teiten.archive.day import ArchivedDay
from teiten.archive.store import Archive
from teiten.config.secrets import connection_from_environment
from teiten.config.settings import Settings
from teiten.errors import ColdError, UsageError
from teiten.pipeline.store_addresses import archive_address, database_address
from teiten.warehouse.database import Warehouse
from tests.home import Home, day
from tests.shop import Answer

POSTGRES = {"conn_type": "postgres", "schema": "shops"}


@pytest.mark.server
@pytest.mark.parametrize("database", ["postgres", "mysql"], indirect=True)
def test_both_stores_can_be_connections(shop, tmp_path, database, s3_server, monkeypatch):
    url, keys = make_url(database), s3_server.variables
    kind = url.get_backend_name().removesuffix("ql" if "postgres" in database else "")
    monkeypatch.setenv("AIRFLOW_CONN_ITEMS", url.set(drivername=kind).render_as_string(hide_password=False))
    pages = {"conn_type": "aws", "login": keys["AWS_ACCESS_KEY_ID"], "password": keys["AWS_SECRET_ACCESS_KEY"]}
    extra = {"endpoint_url": shop.url, "service_config": {"s3": {"endpoint_url": s3_server.url}}}
    extra |= {"region_name": "us-east-1", "config_kwargs": {"s3": {"addressing_style": "path"}, "read_timeout": 77}}
    monkeypatch.setenv("AIRFLOW_CONN_PAGES", json.dumps(pages | {"extra": extra}))
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    archive = s3_server.new_bucket().replace("//", "//pages@")
    with Home(tmp_path, TEITEN_DATABASE="conn:items", TEITEN_ARCHIVE=archive) as home:
        shop.sell({1: 10})
        home.write(shop.site())
        home.run()
        assert home.prices() == {1: 10} and home.warehouse.engine.url.database == url.database
        assert home.stored(".warc.gz") and not home.settings.home.exists()
        assert home.archive._fs.s3.meta.config.read_timeout == 77


def test_a_password_and_options_survive_the_url():
    given = {"conn_type": "postgres", "login": "a@b", "password": "p/:@?% x", "host": "::1", "schema": "shops"}
    url = make_url(database_address("conn:w", lambda _: given | {"extra": {"sslmode": "require", "cursor": "x"}}))
    assert (url.username, url.password, url.host, url.query) == ("a@b", "p/:@?% x", "::1", {"sslmode": "require"})


@pytest.mark.parametrize(
    ("find", "setting", "connection", "message"),
    [
        (database_address, "conn:w", None, "AIRFLOW_CONN_W"),
        (database_address, "conn:w", {"conn_type": "http"}, "postgres or mysql"),
        (database_address, "conn:w", {"conn_type": "mysql"}, "no database"),
        (database_address, "conn:w", POSTGRES | {"extra": {"iam": True}}, "has iam, which cannot be honoured"),
        (database_address, "conn:w", POSTGRES | {"extra": {"sqlalchemy_query": "require"}}, "JSON object"),
        (
            database_address,
            "conn:w",
            POSTGRES | {"extra": {"sslmode": "disable", "sqlalchemy_query": {"sslmode": "require"}}},
            "another in sqlalchemy_query",
        ),
        (archive_address, "s3://aws@bucket", {"login": "key"}, "without its secret"),
        (archive_address, "s3://key:secret@bucket", None, "no password"),
        (archive_address, "s3://aws@bucket", {"extra": {"role_arn": "arn"}}, "role_arn"),
        (archive_address, "s3://aws@bucket", {"extra": {"endpointUrl": "http://x"}}, "Write endpoint_url"),
        (archive_address, "s3://aws@bucket", {"extra": {"service_config": {"s3": {"endpoint": "x"}}}}, "endpoint_url"),
    ],
)
def test_a_connection_that_cannot_serve_is_explained(find, setting, connection, message):
    with pytest.raises(UsageError, match=message):
        find(setting, lambda _: connection)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        *((f"postgres://shop:Pw@s3cr{mark}et@db:5432/shops", "write @ as %40") for mark in "/?#"),
        ("postgres://shop:s3cr/et@db/shops", "write @ as %40"),
        ('{"conn_type": "postgres", "password": "s3cr", "extras": {"sslmode": "require"}}', 'Did you mean "extra"'),
        ('{"conn_type": "postgres", "password": "s3cr", "extra": "{sslmode"}', '"extra" that is not JSON'),
    ],
)
def test_a_mistyped_variable_is_refused_and_not_repeated(monkeypatch, text, message):
    monkeypatch.setenv("AIRFLOW_CONN_W", text)
    with pytest.raises(UsageError, match=message) as refusal:
        database_address("conn:w", connection_from_environment)
    assert "s3cr" not in str(refusal.value)


@pytest.mark.parametrize(
    ("executor", "variables", "refused"),
    [
        ("LocalExecutor", {}, None),
        ("mine:airflow.executors.local_executor.LocalExecutor,CeleryExecutor", {}, None),
        ("CeleryExecutor", {"TEITEN_SHARED_DISK": "true"}, None),
        ("CeleryExecutor", {"TEITEN_DATABASE": "conn:w", "TEITEN_ARCHIVE": "s3://b"}, None),
        ("CeleryExecutor,LocalExecutor", {"TEITEN_ARCHIVE": "s3://b"}, "SQLite"),
        ("KubernetesExecutor", {"TEITEN_DATABASE": "conn:w", "TEITEN_ARCHIVE": "file:///data"}, "local folder"),
    ],
)
def test_stores_on_one_machine_are_refused_under_a_remote_executor(tmp_path, executor, variables, refused):
    settings = Settings.from_environment(tmp_path, variables)
    if refused:
        with pytest.raises(UsageError, match=f"{refused}.*TEITEN_SHARED_DISK"):
            settings.check_executor(executor)
    else:
        assert settings.check_executor(executor) is None


@pytest.mark.parametrize(
    "uri",
    [
        "postgres://a%40b:p%2Fx@DB.example:5433/shops?sslmode=require&options=",
        "postgres://me@%2FVar%2Frun%2Fpostgresql/shops",
        "http://https://me:pw@API.example:8443/v1?__extra__=%7B%22a%22%3A%20%7B%22b%22%3A%201%7D%7D",
        "aws://key:secret@/?region_name=eu-west-1",
    ],
)
def test_the_command_line_reads_a_uri_as_airflow_does(uri, monkeypatch, tmp_path):
    monkeypatch.setenv("AIRFLOW_HOME", str(tmp_path))
    from airflow.sdk import Connection

    from teiten.airflow.context import connection_parts

    monkeypatch.setenv("AIRFLOW_CONN_W", uri)
    ours, theirs = connection_from_environment("w"), connection_parts(Connection.from_uri(uri, "w"))
    assert {key: value or None for key, value in ours.items()} == {key: value or None for key, value in theirs.items()}


def test_a_sockets_folder_can_be_the_host():
    url = make_url(database_address("conn:w", lambda _: POSTGRES | {"host": "/var/run/postgresql"}))
    assert (url.host, url.query) == (None, {"host": "/var/run/postgresql"})


@pytest.mark.parametrize("option", ["ssl_mode=STRICT", "ssl_crl=a.pem", "ssl_ca=/nowhere.pem", "pool_size=3"])
def test_an_option_that_mysqls_driver_lacks_is_named(option):
    with pytest.raises(UsageError, match="TEITEN_DATABASE"):
        Warehouse(f"mysql://root@127.0.0.1:1/shops?{option}")


def test_a_file_in_cold_storage_is_called_that(shop):
    cold = "<Error><Code>InvalidObjectState</Code><Message>Not valid for the object's storage class</Message></Error>"
    shop.fallback = lambda visit: Answer(cold, 403 if visit.method == "GET" else 200, {"ETag": '"a"'})
    archive = Archive("s3://bucket/pages", {"endpoint_url": shop.url, "anon": True})
    with pytest.raises(ColdError, match=r"manifest\.jsonl\.gz has been moved to cold storage") as caught:
        ArchivedDay(archive, "shop", day(1)).committed()
    assert "keys" not in str(caught.value) and "backup" not in str(caught.value)
