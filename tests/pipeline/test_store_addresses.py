import json

import pytest
from sqlalchemy import make_url

from teiten.config.settings import Settings
from teiten.errors import UsageError
from teiten.pipeline.store_addresses import archive_address, database_address
from tests.home import Home


@pytest.mark.server
@pytest.mark.parametrize("database", ["postgres", "mysql"], indirect=True)
def test_both_stores_can_be_connections(shop, tmp_path, database, s3_server, monkeypatch):
    url, keys = make_url(database), s3_server.variables
    kind = url.get_backend_name().removesuffix("ql" if "postgres" in database else "")
    monkeypatch.setenv("AIRFLOW_CONN_ITEMS", url.set(drivername=kind).render_as_string(hide_password=False))
    pages = {"conn_type": "aws", "login": keys["AWS_ACCESS_KEY_ID"], "password": keys["AWS_SECRET_ACCESS_KEY"]}
    extra = {"endpoint_url": s3_server.url, "region_name": "us-east-1"}
    monkeypatch.setenv("AIRFLOW_CONN_PAGES", json.dumps(pages | {"extra": extra}))
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    archive = s3_server.new_bucket().replace("//", "//pages@")
    with Home(tmp_path, TEITEN_DATABASE="conn:items", TEITEN_ARCHIVE=archive) as home:
        shop.sell({1: 10})
        home.write(shop.site())
        home.run()
        assert home.prices() == {1: 10} and home.warehouse.engine.url.database == url.database
        assert home.stored(".warc.gz") and not home.settings.home.exists()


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
        (archive_address, "s3://key:secret@bucket", None, "no password"),
        (archive_address, "s3://aws@bucket", {"extra": {"role_arn": "arn"}}, "role_arn"),
    ],
)
def test_a_connection_that_cannot_serve_is_explained(find, setting, connection, message):
    with pytest.raises(UsageError, match=message):
        find(setting, lambda _: connection)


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
