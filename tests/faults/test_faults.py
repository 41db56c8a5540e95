"""One fault of each kind in the steps, and a kill during packing. tests/faults/campaign.py runs hundreds."""

import pytest

from tests.faults.campaign import KINDS, PACKING, campaign

pytestmark = pytest.mark.server


@pytest.fixture(scope="module")
def running(tmp_path_factory, s3_server):
    with campaign(tmp_path_factory.mktemp("faults"), s3_server) as made:
        yield made


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind not in PACKING or kind.endswith("kill")])
def test_after_retries_the_warehouse_is_that_of_an_undisturbed_run_or_the_damage_is_named(running, kind):
    assert running.fault(kind, seed=1).startswith(("equal", "damage named"))
