import gc
import os
import sys

import pytest
from hypothesis import settings
from s3fs import S3FileSystem
from sqlalchemy import create_engine

from teiten.crawl.download.browser.installation import find_chromium
from teiten.errors import UsageError
from tests.home import Home
from tests.servers import S3Server
from tests.shop import Answer, Shop

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_collection_finish():
    """Spares the collector from walking through every module and test again and again."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture(autouse=True)
def no_outside_settings(monkeypatch):
    for name in os.environ:
        if name.startswith("TEITEN_") and not name.startswith("TEITEN_TEST_"):
            monkeypatch.delenv(name)


@pytest.fixture(autouse=True)
def own_import_path(monkeypatch):
    """Each deployment adds its folders, for `python` rules."""
    monkeypatch.setattr(sys, "path", list(sys.path))


@pytest.fixture
def shop():
    server = Shop()
    yield server
    server.close()


@pytest.fixture
def home(tmp_path):
    with Home(tmp_path) as made:
        yield made


@pytest.fixture(
    params=[
        "sqlite",
        pytest.param("postgres", marks=pytest.mark.server),
        pytest.param("mysql", marks=pytest.mark.server),
    ]
)
def database(request, tmp_path):
    """The URL of an empty database of each kind."""
    if request.param == "sqlite":
        yield f"sqlite:///{tmp_path}/warehouse.db"
        return
    variable = f"TEITEN_TEST_{request.param.upper()}"
    if not (server := os.environ.get(variable)):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{variable} names no server")
    name, engine = f"teiten_{os.urandom(4).hex()}", create_engine(server, isolation_level="AUTOCOMMIT")
    with engine.connect() as connection:
        connection.exec_driver_sql(f"CREATE DATABASE {name}")
        yield engine.url.set(database=name).render_as_string(hide_password=False)
        connection.exec_driver_sql(f"DROP DATABASE {name}" + " WITH (FORCE)" * (request.param == "postgres"))
    engine.dispose()


@pytest.fixture(scope="session")
def s3_server(tmp_path_factory):
    with S3Server(tmp_path_factory.mktemp("s3")) as server:
        yield server


@pytest.fixture
def bucket(s3_server, monkeypatch):
    """The address of an empty bucket, with its credentials in the environment."""
    for name, value in s3_server.variables.items():
        monkeypatch.setenv(name, value)
    S3FileSystem.clear_instance_cache()
    return s3_server.new_bucket()


@pytest.fixture(params=["folder", pytest.param("s3", marks=pytest.mark.server)])
def archive(request, tmp_path):
    """The address of an empty archive of each kind."""
    return f"{request.getfixturevalue('bucket')}/pages" if request.param == "s3" else str(tmp_path / "archive")


@pytest.fixture
def chromium():
    try:
        find_chromium(None)
    except UsageError as error:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))


@pytest.fixture
def hook():
    """A webhook. `address` is its Apprise address."""
    receiver = Shop()
    receiver.fallback, receiver.address = Answer('{"err": 0}'), receiver.url.replace("http", "json")
    yield receiver
    receiver.close()
