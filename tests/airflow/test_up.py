import stat
from contextlib import suppress

import psutil
import pytest

from tests.airflow.running import free_port, teiten

pytestmark = pytest.mark.airflow


def test_it_listens_on_loopback_and_nowhere_else(airflow):
    listeners = set()
    for process in airflow.processes():
        with suppress(psutil.NoSuchProcess):
            listeners |= {tuple(one.laddr) for one in process.net_connections() if one.status == psutil.CONN_LISTEN}
    assert listeners == {("127.0.0.1", airflow.port)}


def test_only_the_owner_can_read_the_password(airflow):
    home = airflow.root / ".teiten" / "airflow"
    holders = [file for file in home.iterdir() if file.is_file() and airflow.password.encode() in file.read_bytes()]
    assert [(file.name, stat.S_IMODE(file.stat().st_mode)) for file in holders] == [("passwords.json", 0o600)]


def test_a_second_airflow_on_the_same_deployment_is_refused(airflow):
    done = teiten(airflow.root, "up", "--port", str(free_port()))
    assert done.returncode == 2
    assert "already running" in done.stderr
