import os

import pytest
from hypothesis import settings

from tests.shop import Shop

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def no_outside_settings(monkeypatch):
    for name in os.environ:
        if name.startswith("TEITEN_") and not name.startswith("TEITEN_TEST_"):
            monkeypatch.delenv(name)


@pytest.fixture
def shop():
    server = Shop()
    yield server
    server.close()
