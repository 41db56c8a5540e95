"""A site is not renamed or erased under a backfill."""

import subprocess
import threading

import pytest

from teiten.admin.purge import purge
from teiten.admin.rename import rename
from teiten.errors import UsageError
from teiten.pipeline.site_use import using_site
from teiten.warehouse.days import loaded_days
from teiten.warehouse.sites import site_names
from tests.home import TEITEN, Home, day
from tests.shop import product


def test_a_rename_waits_for_a_run_of_many_days(shop, tmp_path, database):
    begun = threading.Event()
    shop.fallback = lambda visit: begun.set() or product("Item 1", "$1")
    with Home(tmp_path, TEITEN_DATABASE=database) as home:
        home.write(shop.site(start=None, links=None, pages=shop.url + "/p/{day}", key="title"))
        home.number = 20
        words = [TEITEN, "run", "shop", "--day", f"{day(1)}..{day(8)}"]
        with subprocess.Popen(words, cwd=tmp_path, env=home.environment(), stderr=subprocess.DEVNULL) as running:
            assert begun.wait(60)
            rename(home, "shop", "store")
        assert running.returncode == 0 and site_names(home.warehouse) == ["store"]
        assert len(loaded_days(home.warehouse, "store")) == 8 and home.stored(below="sites/shop") == []
        with pytest.raises(UsageError, match='no site "shop"'), using_site(home, "shop"):
            pass


def test_between_the_tasks_of_a_backfill_both_refuse(shop, home):
    shop.sell({1: 1})
    home.write(shop.site())
    with using_site(home, "shop", backfill=True):
        home.run(1)
    for change in (lambda: rename(home, "shop", "store"), lambda: purge(home, "shop")):
        with pytest.raises(UsageError, match="A backfill of shop is running"):
            change()
    assert home.prices() == {1: 1}
