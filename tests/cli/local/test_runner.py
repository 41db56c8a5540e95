import signal
import socket
import sys

import psutil
import pytest

from teiten.cli.local.environment import airflow_environment
from teiten.cli.local.processes import Family
from teiten.config.settings import Settings
from tests.airflow.running import Running, teiten, wait_for


@pytest.fixture
def root(tmp_path):
    teiten(tmp_path, "init").check_returncode()
    return tmp_path


def test_up_outside_a_deployment_says_to_run_init(tmp_path):
    done = teiten(tmp_path, "up")
    assert done.returncode == 2
    assert "teiten init" in done.stderr
    assert list(tmp_path.iterdir()) == []


def test_a_port_in_use_is_named(root):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        done = teiten(root, "up", "--port", str(port))
    assert done.returncode == 2
    assert f"127.0.0.1:{port}: address already in use" in done.stderr


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_while_airflow_starts_leaves_no_process(root, number):
    with Running(root, "up") as up:
        wait_for(lambda: len(up.processes()) > 1, "Airflow to start")
        assert up.stop(number) == 0
        assert up.processes() == []


def test_the_next_start_ends_what_a_killed_one_left(root):
    with Running(root, "up") as killed:
        wait_for((root / ".teiten" / "airflow" / "airflow.cfg").exists, "Airflow's first step")
        killed.stop(signal.SIGKILL)
    (stray,) = killed.processes()
    stray.suspend()  # or it would finish by itself

    with Running(root, "up") as up:
        wait_for(lambda: "Starting Airflow" in up.said, "the next start")
        assert stray not in up.processes()


@pytest.mark.airflow
def test_a_component_that_dies_is_named_and_the_others_are_stopped(root):
    with Running(root, "up") as up:
        log = root / ".teiten" / "airflow" / "triggerer.log"
        wait_for(lambda: log.exists() and log.read_text(), "the triggerer to start")
        (triggerer,) = (one for one in psutil.Process(up.process.pid).children() if "triggerer" in one.cmdline())
        triggerer.kill()

        assert up.process.wait(60) == 1
        assert f"Airflow's triggerer ended with status -9. {log} ends:" in up.said
        assert up.processes() == []


def test_an_orphan_in_its_own_session_that_ignores_sigterm_is_ended(tmp_path, monkeypatch):
    monkeypatch.setattr("teiten.cli.local.processes.GRACE", 1)
    script = (
        "import os, signal, time\n"
        "if not os.fork():\n"
        "    os.setsid(); signal.signal(signal.SIGTERM, signal.SIG_IGN); print(os.getpid(), flush=True)\n"
        "time.sleep(60)"
    )
    family, log = Family(tmp_path / "register"), tmp_path / "log"
    parent = family.start([sys.executable, "-c", script], {}, log)
    orphan = psutil.Process(int(wait_for(log.read_text, "the child")))
    family.count_heads()
    parent.kill()
    parent.wait()

    family.end()

    assert not orphan.is_running() or orphan.status() == psutil.STATUS_ZOMBIE


def test_another_airflows_settings_do_not_leak_in_but_tuning_does(tmp_path):
    inherited = {
        "AIRFLOW_CONFIG": "/etc/airflow.cfg",
        "AIRFLOW__DATABASE__SQL_ALCHEMY_CONN": "postgresql://production",
        "AIRFLOW__DATABASE__SQL_ALCHEMY_CONN_ASYNC": "postgresql+asyncpg://production",
        "AIRFLOW__API__HOST": "0.0.0.0",
        "AIRFLOW__CORE__PARALLELISM": "16",
    }
    environment = airflow_environment(Settings.from_environment(tmp_path), 8080, inherited)
    assert [name for name, value in inherited.items() if environment.get(name) == value] == [
        "AIRFLOW__CORE__PARALLELISM"
    ]
