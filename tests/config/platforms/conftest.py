import pytest


@pytest.fixture(autouse=True)
def quick(home):
    home.write({"fetch": {"delay": 0, "retry": {"attempts": 1}}}, "_defaults")
