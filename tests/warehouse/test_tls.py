"""A connection's TLS settings, on servers with and without TLS."""

import getpass
import json
import socket
import subprocess
from contextlib import closing

import pytest
import trustme
from sqlalchemy import make_url

from teiten.errors import WarehouseError
from teiten.pipeline.store_addresses import database_address
from teiten.warehouse.database import Warehouse
from tests.servers import HOST, Server, free_ports, program

pytestmark = pytest.mark.server


class MariaDb(Server):
    """Its certificate is for localhost."""

    def __init__(self, folder):
        super().__init__(folder)
        (self.port,), authority = free_ports(1), trustme.CA()
        authority.cert_pem.write_to_path(self.folder / "ca.pem")
        trustme.CA().cert_pem.write_to_path(self.folder / "other.pem")
        authority.issue_cert("localhost").private_key_and_cert_chain_pem.write_to_path(self.folder / "tls.pem")
        # A server that starts deletes the temporary tables in its tmpdir, those of other servers too.
        folders = [f"--datadir={self.folder}/data", f"--tmpdir={self.folder}"]
        self.options = ["--no-defaults", *folders, f"--user={getpass.getuser()}"]
        install = [program("mariadb-install-db"), *self.options, "--auth-root-authentication-method=normal"]
        subprocess.run(install, check=True)

    def launch(self, **options):
        tls = [f"--ssl-{name}={self.folder}/tls.pem" for name in ("cert", "key")]
        place = [
            f"--bind-address={HOST}",
            f"--port={self.port}",
            "--socket=s.sock",
            "--innodb-flush-log-at-trx-commit=0",
        ]
        return subprocess.Popen([program("mariadbd", "/usr/sbin"), *self.options, *tls, *place], **options)

    def answers(self):
        with socket.socket() as probe:
            return probe.connect_ex((HOST, self.port)) == 0


@pytest.fixture(scope="module")
def mariadb(tmp_path_factory):
    with MariaDb(tmp_path_factory.mktemp("mariadb")) as server:
        yield server


def opened(**parts):
    return Warehouse(database_address("conn:w", lambda _: parts))


@pytest.mark.parametrize(
    ("host", "extra", "outcome"),
    [
        (HOST, '{"ssl_mode": "REQUIRED"}', True),
        (HOST, '{"ssl_mode": "DISABLED", "charset": "utf8", "cursor": "dictcursor"}', False),
        (HOST, '{"ssl": {"ca": "DIR/ca.pem"}}', True),
        (HOST, '{"ssl": "{\\"ca\\": \\"DIR/other.pem\\"}"}', "certificate verify failed"),
        (HOST, '{"ssl": {"ca": "DIR/ca.pem"}, "ssl_mode": "VERIFY_IDENTITY"}', "mismatch"),
        ("localhost", '{"ssl": {"ca": "DIR/ca.pem"}, "ssl_mode": "VERIFY_IDENTITY"}', True),
        (HOST, '{"ssl_ca": "DIR/ca.pem", "ssl_verify_identity": true}', "mismatch"),
    ],
)
def test_mysqls_tls_settings_hold(mariadb, host, extra, outcome):
    extra = json.loads(extra.replace("DIR", str(mariadb.folder)))
    parts = {
        "conn_type": "mysql",
        "login": "root",
        "host": host,
        "port": mariadb.port,
        "schema": "test",
        "extra": extra,
    }
    if isinstance(outcome, str):
        with pytest.raises(WarehouseError, match=outcome):
            opened(**parts)
        return
    with closing(opened(**parts)) as warehouse, warehouse.reading() as connection:
        assert bool(connection.exec_driver_sql("SHOW SESSION STATUS LIKE 'Ssl_cipher'").one()[1]) == outcome


@pytest.mark.parametrize(
    ("database", "extra"),
    [("postgres", {"sqlalchemy_query": {"sslmode": "require"}}), ("mysql", {"ssl_mode": "REQUIRED"})],
    indirect=["database"],
)
def test_a_server_without_tls_is_refused_where_tls_is_asked_for(database, extra):
    url = make_url(database)
    parts = {
        "login": url.username,
        "password": url.password,
        "host": url.host,
        "port": url.port,
        "schema": url.database,
    }
    opened(conn_type=url.get_backend_name(), **parts, extra={"azure_conn_id": "unused"}).close()
    with pytest.raises(WarehouseError, match=r"SSL|TLS"):
        opened(conn_type=url.get_backend_name(), **parts, extra=extra)
