import json
import socket
import threading
from contextlib import closing

import pytest
from sqlalchemy import make_url

from tests.cluster.cluster import Cluster
from tests.cluster.project import Project
from tests.shop import Shop


@pytest.fixture(scope="module")
def mall():
    """One host that two sites watch."""
    with closing(Shop()) as shop:
        shop.sell({1: 10, 2: 20, 3: 30})
        yield shop


@pytest.fixture(scope="module")
def statsd():
    """The port of a StatsD server, and the lines that it has received."""
    lines = []
    with socket.socket(type=socket.SOCK_DGRAM) as receiver:
        receiver.bind(("127.0.0.1", 0))

        def listen():
            while datagram := receiver.recv(65536):
                lines.extend(datagram.decode().splitlines())

        listener = threading.Thread(target=listen, daemon=True)
        listener.start()
        yield receiver.getsockname()[1], lines
        receiver.sendto(b"", receiver.getsockname())
        listener.join()


@pytest.fixture(scope="module")
def project(tmp_path_factory, mall, statsd):
    made = Project(tmp_path_factory.mktemp("project"))
    for name in ("east", "west"):
        (made.sites / f"{name}.yaml").write_text(json.dumps(mall.site(fetch={"timeout": 300})))
    # The command line keeps the file's own TEITEN_DATABASE, so both ways must lead to one warehouse.
    by_connection = {"TEITEN_DATABASE": "conn:warehouse"}
    metrics = {"ON": "true", "HOST": "localhost", "PORT": str(statsd[0])}
    made.override(
        {
            "api-server": by_connection,
            "worker": by_connection | {f"AIRFLOW__METRICS__STATSD_{name}": value for name, value in metrics.items()},
            # Each test starts the runs that it needs, and no others take its time.
            "dag-processor": by_connection | {"AIRFLOW__CORE__DAGS_ARE_PAUSED_AT_CREATION": "true"},
        }
    )
    return made


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, project):
    project.make_secrets()
    with Cluster(project.config(WORKER_SLOTS="1", UI_PATH="/shops"), tmp_path_factory.mktemp("cluster")) as running:
        running.up("demo-shops")
        running.wait("demo-shops")
        running.up()
        running["cli"].create()
        running.wait("worker")
        yield running


@pytest.fixture(scope="module")
def admin(cluster, project):
    """Airflow's API, once the warehouse is a connection in its database."""
    api = cluster.sign_in("admin", project.make_secrets()["ADMIN_PASSWORD"])
    url = make_url(cluster["cli"].environment()["TEITEN_DATABASE"])
    parts = {"host": url.host, "port": url.port, "login": url.username, "password": url.password}
    api.call(
        "POST", "/connections", {"connection_id": "warehouse", "conn_type": "postgres", "schema": url.database} | parts
    )
    return api
