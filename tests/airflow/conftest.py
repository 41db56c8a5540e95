import pytest

from tests.airflow.proxy import Proxy
from tests.airflow.running import Running, teiten, zone_at_noon


def pytest_collection_modifyitems(items):
    """Two Airflows never run at once: one worker takes them all, and the shared one starts last and is stopped last."""
    for item in items:
        if item.get_closest_marker("airflow") or "airflow" in item.fixturenames:
            item.add_marker(pytest.mark.xdist_group("airflow"))
    items.sort(key=lambda item: ("airflow" in item.fixturenames, "airflow_to_stop" in item.fixturenames))


@pytest.fixture(scope="session")
def airflow(tmp_path_factory):
    """One `teiten up` for all tests, behind a proxy. Each test brings sites with names of its own."""
    root = tmp_path_factory.mktemp("deployment")
    teiten(root, "init").check_returncode()
    with (
        Proxy(tmp_path_factory.mktemp("proxy")) as proxy,
        Running(root, "up", proxy.behind, AIRFLOW__API__BASE_URL=proxy.url) as running,
    ):
        running.sign_in()
        yield running


@pytest.fixture
def airflow_to_stop(airflow):
    return airflow


@pytest.fixture(scope="session")
def zone():
    return zone_at_noon()
