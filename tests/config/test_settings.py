from datetime import UTC, datetime

import pytest

from teiten.config.settings import Settings
from teiten.errors import UsageError


def test_variables_are_read_and_the_stores_follow_the_home(tmp_path):
    given = {"HOME": "/data", "SITES": "", "NOW": "2026-03-02T12:00", "SHARED_DISK": " Yes", "ALLOW_PRIVATE": "a, b:80"}
    settings = Settings.from_environment(tmp_path, {f"TEITEN_{name}": value for name, value in given.items()})
    assert (settings.database, settings.archive) == ("sqlite:////data/warehouse.db", "/data/archive")
    assert (settings.sites, settings.now()) == (tmp_path / "include/sites", datetime(2026, 3, 2, 12, tzinfo=UTC))
    assert (settings.shared_disk, settings.allow_private) == (True, ("a", "b:80"))


@pytest.mark.parametrize(
    ("name", "value", "wanted"),
    [("NOW", "noon", "an ISO time"), ("SHARED_DISK", "maybe", "true or false"), ("DAG_PREFIX", "a b", "up to 50 of")],
)
def test_a_bad_variable_is_named_with_what_it_takes(tmp_path, name, value, wanted):
    with pytest.raises(UsageError, match=f'TEITEN_{name} is "{value}". Set it to {wanted}'):
        Settings.from_environment(tmp_path, {f"TEITEN_{name}": value})
