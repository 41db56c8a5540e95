import stat

import pytest
from cryptography.fernet import Fernet

from tests.cluster.project import Project

pytestmark = pytest.mark.server


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "one")


def test_secrets_are_private_unlike_any_others_and_never_replaced(project, tmp_path):
    made, other = project.make_secrets(), Project(tmp_path / "other").make_secrets()

    assert stat.S_IMODE((project.folder / ".env").stat().st_mode) == 0o600
    assert [name for name in made if made[name] == other[name]] == ["OWNER_UID"]
    assert len(set(made.values())) == len(made)
    key = Fernet(made["FERNET_KEY"])
    assert key.decrypt(key.encrypt(b"word")) == b"word"
    assert project.make_secrets() == made


def test_no_secret_has_a_default(project):
    assert "run make secrets" in project.compose("config").stderr

    for name in project.make_secrets():
        refused = project.compose("config", **{name: ""})
        assert refused.returncode != 0 and name in refused.stderr


def test_only_the_ui_is_published_and_only_on_loopback(project):
    project.make_secrets()
    services = project.config(UI_PORT="8099")["services"]

    ports = [(name, p["host_ip"], p["published"]) for name, one in services.items() for p in one.get("ports", [])]
    assert ports == [("api-server", "127.0.0.1", "8099")]


def test_what_keeps_running_has_a_health_check_and_can_be_scaled(project):
    project.make_secrets()
    services = project.config(WORKERS="5")["services"]

    assert {name for name, one in services.items() if "healthcheck" not in one} == {"init", "cli"}
    assert services["worker"]["deploy"]["replicas"] == 5
    assert "container_name" not in services["worker"]


def test_the_demo_runs_only_when_asked_for_and_gets_no_secret(project):
    project.make_secrets()

    assert "demo-shops" not in project.compose("config", "--services").stdout.split()
    assert "demo-shops" in project.compose("--profile", "demo", "config", "--services").stdout.split()
    assert not project.config()["services"]["demo-shops"].get("environment")


def test_one_service_builds_the_image_that_all_run_and_needs_no_buildx(project):
    project.make_secrets()
    services = project.config()["services"]

    assert [name for name, one in services.items() if "build" in one] == ["init"]
    assert {services[name]["image"] for name in ("init", "cli", "worker", "demo-shops")} == {"teiten-airflow"}
    assert "--mount" not in (project.folder / "Dockerfile").read_text()


def test_a_secret_in_sites_env_arrives_as_it_is_written(project):
    project.make_secrets()
    (project.folder / "sites.env").write_text("# For the shop.\nKEY=pa$word${x} #1\n")

    assert project.config()["services"]["worker"]["environment"]["KEY"] == "pa$word${x} #1"


def test_a_proxys_address_reaches_airflow(project):
    project.make_secrets()
    server = project.config(UI_ORIGIN="https://tools.example", UI_PATH="/shops")["services"]["api-server"]

    assert server["environment"]["AIRFLOW__API__BASE_URL"] == "https://tools.example/shops"
    assert "--proxy-headers" in server["command"] and server["environment"]["FORWARDED_ALLOW_IPS"] == "*"


@pytest.mark.parametrize(("origin", "path"), [("https://t.example/", ""), ("", "shops"), ("", "/shops/")])
def test_a_slash_too_many_or_too_few_stops_the_start(project, origin, path):
    project.make_secrets()
    done = project.run(*project.config(UI_ORIGIN=origin, UI_PATH=path)["services"]["init"]["command"])

    assert done.returncode == 1 and "UI_PATH begins with a slash" in done.stderr
