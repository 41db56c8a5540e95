import pytest

from teiten.admin.rename import rename
from teiten.admin.upkeep import tidy
from teiten.archive.store import Archive
from teiten.errors import ArchiveError, DamageError
from teiten.pipeline.fetch import fetch
from teiten.pipeline.load import load
from tests.home import Home, day

PRICES = {n: 10 + n for n in range(4)}
MAY, JUNE, JULY = 5, 35, 65


@pytest.fixture
def home(tmp_path, archive, shop):
    with Home(tmp_path, TEITEN_ARCHIVE=archive) as made:
        shop.sell(PRICES | {9: "none"})
        made.write(shop.site())
        yield made


def months(home):
    return sorted({path.split("/")[2] for path in home.stored()})


def test_retention_is_off_until_asked_for_and_takes_whole_months(shop, home):
    for number in (MAY, JUNE, JULY):
        home.run(number)
    assert {chore.why for chore in tidy(home, dry_run=False)} == {"disposable"}
    assert months(home) == ["2025-05", "2025-06", "2025-07"]

    home.write(shop.site(retention={"archive": 1, "page_log": 1}))
    before = home.stored(below="parsed"), home.stored(), home.rows("page_log")
    rehearsed = list(tidy(home, dry_run=True))
    assert (home.stored(below="parsed"), home.stored(), home.rows("page_log")) == before
    assert list(tidy(home, dry_run=False)) == rehearsed and len(rehearsed) == 2
    assert months(home) == ["2025-06", "2025-07"]
    assert {row.day for row in home.rows("page_log")} == {day(JUNE), day(JULY)}
    assert home.prices(MAY) == PRICES
    assert home.run(on=JUNE)["load"].figures["seen"] == len(PRICES)


@pytest.mark.parametrize("state", ["deleted", "bad"])
def test_a_site_without_a_usable_file_keeps_everything(shop, home, state):
    home.run(MAY)
    home.number = JULY
    home.write({"retention": {"archive": 1}}, "_defaults")
    home.write("start: [") if state == "bad" else home.sites.file("shop").unlink()
    assert list(tidy(home, dry_run=False)) == [] and months(home) == ["2025-05"]


def test_only_what_nothing_needs_is_swept(shop, home):
    home.run(1)
    home.run(2)
    home.number = 3
    fetch(home, home.site(), day(3))  # never committed, and still all that there is of its day
    home.run(9)
    needed = home.stored()
    left = [f"{home.archived(1).folder}/{name}" for name in ("00007-0badcafe.warc.gz", "manifest.jsonl.gz.1a2b.part")]
    recent = f"{home.archived(9).folder}/00007-0badcafe.warc.gz"
    assert [chore.why for chore in tidy(home, dry_run=False)] == ["disposable"]
    for path in (*left, recent):
        home.archive.write(path, b"half")
    assert [chore.what for chore in tidy(home, dry_run=False)] == left
    assert sorted(home.stored()) == sorted([*needed, recent])
    assert home.run(on=3)["load"].figures["seen"] == len(PRICES)


def test_a_day_whose_manifest_is_lost_or_damaged_keeps_its_segments(home):
    home.run(1)
    home.run(40)
    home.number = 45
    home.archive.remove(home.archived(1).manifest)
    home.archive.write(home.archived(40).manifest, b"not gzip")
    segments = home.stored(".warc.gz")
    with pytest.raises(DamageError, match="2025-06/09/manifest"):
        list(tidy(home, dry_run=False))
    assert home.stored(".warc.gz") == segments


def test_clearing_load_works_after_its_parsed_file_is_gone(home):
    home.run(1)
    home.run(20)
    list(tidy(home, dry_run=False))
    assert home.stored(".jsonl.gz", "parsed") == ["parsed/shop/2025-05/20.jsonl.gz"]
    assert load(home, home.site(), day(1)).figures["seen"] == len(PRICES)


@pytest.mark.parametrize("cut_after", [".journal.jsonl", ".warc.gz"])
def test_an_interrupted_rename_loses_no_segment_to_upkeep(shop, home, monkeypatch, cut_after):
    home.run(1)
    if cut_after == ".journal.jsonl":  # a journal that store_raw has not taken in goes ahead of its segment
        shop.sell({0: 1})
        fetch(home, home.sites.load("shop"), day(1), new_pass="again")
    home.sites.file("shop").rename(home.settings.sites / "store.yaml")
    home.run(1, name="store")
    move = Archive.move

    def cut_short(archive, path, target):
        move(archive, path, target)
        if path.endswith(cut_after):
            raise ArchiveError("It went away.")

    with monkeypatch.context() as patch, pytest.raises(ArchiveError):
        patch.setattr(Archive, "move", cut_short)
        rename(home, "shop", "store")
    home.number = 9
    assert [chore.what for chore in tidy(home, dry_run=False) if chore.why == "abandoned"] == []
