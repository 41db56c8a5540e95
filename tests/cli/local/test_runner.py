import re
import signal
import socket
import sys

import psutil
import pytest
from sqlalchemy import NullPool, create_engine

from teiten.cli.local.environment import airflow_environment
from teiten.cli.local.processes import ProcessTree
from teiten.cli.local.supervisor import Supervisor
from teiten.config.settings import Settings
from teiten.errors import TeitenError, UsageError
from tests.airflow.running import Running, free_port, teiten, wait_for, zone_at_noon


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
        wait_for((root / ".teiten" / "airflow" / "processes.json").exists, "Airflow to start")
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


def test_a_component_is_started_again_until_it_has_ended_too_often(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("teiten.cli.local.supervisor.WAITS", (0, 1))
    supervisor = Supervisor(processes := ProcessTree(tmp_path / "register"), {}, tmp_path)

    def tend():
        supervisor.start("steady", [sys.executable, "-c", "import time; time.sleep(60)"])
        supervisor.start("scheduler", [sys.executable, "-c", "raise SystemExit('no database')"])
        supervisor.check()

    with pytest.raises(TeitenError, match=r"ended with status 1\. That is 3 times in 15 minutes") as raised:
        wait_for(tend, "the supervisor to give up")

    assert str(raised.value).endswith("scheduler.log ends:" + "\nno database" * 3)
    assert re.findall(r"Starting it again[^.]*", capsys.readouterr().err) == [
        "Starting it again",
        "Starting it again in 1 second",
    ]
    assert len(processes.living()) == 1
    processes.end()


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"TEITEN_AIRFLOW_DATABASE": "mysql://me:hush@db/airflow"}, "must name a PostgreSQL database"),
        ({"TEITEN_AIRFLOW_DATABASE": "me:hush@db"}, "TEITEN_AIRFLOW_DATABASE is not a database URL"),
        (dict.fromkeys(("TEITEN_AIRFLOW_DATABASE", "TEITEN_DATABASE"), "postgres://me:hush@db/a"), "its own"),
    ],
)
def test_a_database_that_airflow_cannot_have_is_refused(tmp_path, variables, message):
    with pytest.raises(UsageError, match=message) as raised:
        airflow_environment(Settings.from_environment(tmp_path, variables), 8080, {}, {})
    assert "hush" not in str(raised.value)


def test_a_database_server_that_is_away_is_named(root, monkeypatch):
    monkeypatch.setenv("TEITEN_AIRFLOW_DATABASE", f"postgresql://me:hush@127.0.0.1:{free_port()}/airflow")
    done = teiten(root, "up", "--port", str(free_port()))
    assert done.returncode == 2 and "cannot be opened" in done.stderr and "hush" not in done.stderr


@pytest.mark.airflow
@pytest.mark.server
@pytest.mark.parametrize("database", ["postgres"], indirect=True)
def test_airflow_keeps_its_runs_in_postgresql(root, shop, database):
    shop.sell({1: 10})
    with Running(root, "up", TEITEN_AIRFLOW_DATABASE=database.replace("+psycopg", "")) as up:
        up.write_site("kept", shop.site(timezone=zone_at_noon()))
        up.sign_in()
        assert up.dag("site_kept").first_run().finish() == "success"
    with create_engine(database, poolclass=NullPool).connect() as connection:
        assert connection.exec_driver_sql("SELECT state FROM dag_run WHERE dag_id = 'site_kept'").all() == [
            ("success",)
        ]
    assert "Its runs are kept in postgresql://" in up.said and not (root / ".teiten/airflow/airflow.db").exists()


def test_an_orphan_in_its_own_session_that_ignores_sigterm_is_ended(tmp_path, monkeypatch):
    monkeypatch.setattr("teiten.cli.local.processes.GRACE", 1)
    script = (
        "import os, signal, time\n"
        "if not os.fork():\n"
        "    os.setsid(); signal.signal(signal.SIGTERM, signal.SIG_IGN); print(os.getpid(), flush=True)\n"
        "time.sleep(60)"
    )
    processes, log = ProcessTree(tmp_path / "register"), tmp_path / "log"
    parent = processes.start("parent", [sys.executable, "-c", script], {}, log)
    orphan = psutil.Process(int(wait_for(log.read_text, "the child")))
    processes.living()
    parent.kill()
    parent.wait()

    processes.end()

    assert not orphan.is_running() or orphan.status() == psutil.STATUS_ZOMBIE


def test_another_airflows_settings_do_not_leak_in_but_tuning_does(tmp_path):
    inherited = {
        "AIRFLOW_CONFIG": "/etc/airflow.cfg",
        "AIRFLOW__DATABASE__SQL_ALCHEMY_CONN": "postgresql://production",
        "AIRFLOW__DATABASE__SQL_ALCHEMY_CONN_ASYNC": "postgresql+asyncpg://production",
        "AIRFLOW__API__HOST": "0.0.0.0",
        "AIRFLOW__CORE__PARALLELISM": "16",
    }
    environment = airflow_environment(Settings.from_environment(tmp_path), 8080, inherited, {"admin": "admin"})
    assert [name for name, value in inherited.items() if environment.get(name) == value] == [
        "AIRFLOW__CORE__PARALLELISM"
    ]
