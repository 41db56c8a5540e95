import pytest

from tests.web.hosting import hosted


@pytest.fixture
def web(home):
    with hosted(home) as pages:
        yield pages
