"""Retiring, renaming and purging."""

import pytest
from sqlalchemy import text

from teiten.admin.doctor import diagnose
from teiten.admin.purge import purge
from teiten.admin.rename import rename
from teiten.admin.retire import retire_deleted
from teiten.archive.store import Archive
from teiten.errors import ArchiveError, UsageError
from teiten.monitoring.incidents import incident_listing
from teiten.monitoring.verdicts import CheckRunner
from teiten.warehouse.tables import metadata
from tests.home import Home, day

PRICES = {n: 10 + n for n in range(4)}


@pytest.fixture(autouse=True)
def stocked(shop):
    shop.sell(PRICES)


def two_days(home, shop, name="shop"):
    home.write(shop.site(), name)
    shop.sell(PRICES)
    home.run(1, name=name)
    shop.sell(PRICES | {0: 1})
    home.run(2, name=name)


def current_sites(home):
    with home.warehouse.reading() as connection:
        return set(connection.scalars(text("SELECT site FROM current_items")))


def all_sound(home):
    return all(one.status != "failed" for one in diagnose(home, [], deep=True, days=None))


def test_a_deleted_file_retires_its_site_and_bringing_it_back_undoes_that(shop, tmp_path, database):
    with Home(tmp_path, TEITEN_DATABASE=database) as home:
        two_days(home, shop)
        two_days(home, shop, "other")
        home.number = 3
        list(CheckRunner(home).run(["shop"]))
        assert len(list(incident_listing(home, ended_too=False).rows)) == 1
        home.sites.file("shop").unlink()
        retire_deleted(home)
        assert current_sites(home) == {"other"}
        assert list(incident_listing(home, ended_too=False).rows) == []
        assert home.prices(1) == PRICES
        home.write(shop.site())
        home.run()
        assert current_sites(home) == {"shop", "other"}


def test_a_folder_with_no_file_at_all_retires_nothing(shop, home):
    two_days(home, shop)
    home.sites.file("shop").unlink()
    retire_deleted(home)
    assert current_sites(home) == {"shop"}


def test_the_health_command_retires_and_leaves_out_a_deleted_site(shop, home):
    two_days(home, shop)
    two_days(home, shop, "other")
    home.sites.file("shop").unlink()
    done = home.command("health", "--format", "csv")
    assert "other" in done.stdout and "shop" not in done.stdout and "retired" in done.stderr
    assert current_sites(home) == {"other"}


def test_a_renamed_site_keeps_its_pages_history_and_cases(shop, tmp_path, archive):
    with Home(tmp_path, TEITEN_ARCHIVE=archive) as home:
        two_days(home, shop)
        (home.settings.sites / "shop.cases").mkdir()
        before = home.items(1), home.items(2)
        rename(home, "shop", "store")
        assert (home.items(1, "store"), home.items(2, "store")) == before
        assert sorted(file.name for file in home.settings.sites.iterdir()) == ["store.cases", "store.yaml"]
        assert not home.archive.files("sites/shop") and not home.archive.files("parsed/shop")
        assert home.run(3, name="store")["store_raw"].figures["records"] == 0
        assert all_sound(home)


def test_a_site_that_extends_the_renamed_file_goes_on(shop, home):
    two_days(home, shop)
    home.write("# like shop.yaml\nextends: shop.yaml\n", "twin")
    rename(home, "shop", "store")
    assert home.sites.file("twin").read_text() == "# like shop.yaml\nextends: store.yaml\n"
    assert home.run(3, name="twin")["load"].figures["seen"] == len(PRICES)


def test_days_that_ran_after_the_file_was_renamed_are_joined_on(shop, home):
    two_days(home, shop)
    home.sites.file("shop").rename(home.settings.sites / "store.yaml")
    shop.sell(PRICES | {0: 2})
    home.run(2, name="store")
    shop.sell(PRICES | {0: 3})
    home.run(3, name="store")
    rename(home, "shop", "store")
    first = [next(row for row in home.items(number, "store") if row["key"].endswith("/0")) for number in (1, 2, 3)]
    assert [(row["fields"]["price"]["amount"], row["first_seen"]) for row in first] == [(n, day(1)) for n in (10, 2, 3)]
    assert len(home.archived(2, "store").committed().passes) == 2
    assert [row.name for row in home.rows("sites")] == ["store"] and all_sound(home)


def test_an_interrupted_rename_is_finished_by_running_it_again(shop, home, monkeypatch):
    two_days(home, shop)
    move, moved = Archive.move, []

    def failing(*arguments):
        if len(moved) == 3:
            raise ArchiveError("It went away.")
        moved.append(move(*arguments))

    with monkeypatch.context() as patch, pytest.raises(ArchiveError):
        patch.setattr(Archive, "move", failing)
        rename(home, "shop", "store")
    rename(home, "shop", "store")
    assert len(home.items(1, "store")) == len(PRICES) and all_sound(home)


@pytest.mark.parametrize(
    ("old", "new", "deleted", "message"),
    [
        ("shop", "other", [], "already"),
        ("shop", "other", ["other"], "history of its own"),
        ("shop", "other", ["shop"], "history of its own"),
        ("shop", "../up", [], "cannot be"),
        ("shop", "Shop", [], "case"),
        ("shpo", "store", [], 'Did you mean "shop"'),
    ],
)
def test_a_rename_that_would_lose_something_is_refused(shop, home, old, new, deleted, message):
    two_days(home, shop)
    two_days(home, shop, "other")
    for name in deleted:
        home.sites.file(name).unlink()
    files = home.stored()
    with pytest.raises(UsageError, match=message):
        rename(home, old, new)
    assert home.stored() == files and len(home.rows("sites")) == 2


def test_purge_erases_every_row_and_file_of_one_site(shop, tmp_path, database):
    with Home(tmp_path, TEITEN_DATABASE=database) as home:
        two_days(home, shop)
        two_days(home, shop, "shop2")
        home.number = 3
        list(CheckRunner(home).run(["shop", "shop2"]))
        site_id = home.warehouse.find_site("shop")
        purge(home, "shop")
        assert not [
            name for name, table in metadata.tables.items() if "site_id" in table.c and home.rows(name, site_id=site_id)
        ]
        assert {path.split("/")[1] for path in home.stored() + home.stored(below="parsed")} == {"shop2"}
        assert current_sites(home) == {"shop2"} and all_sound(home)


def test_purge_asks_for_the_name(shop, home):
    two_days(home, shop)
    for answer in ("", "y\n"):
        refused = home.command("purge", "shop", input=answer)
        assert refused.returncode == 2 and "2 days of pages" in refused.stderr and home.prices(1) == PRICES
    assert home.command("purge", "..", "--yes").returncode == 2
    assert home.command("purge", "shop", input="shop\n").returncode == 0
    assert home.stored() == [] and home.rows("sites") == []
