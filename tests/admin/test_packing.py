import gzip
import random
import re
import shutil

import brotli
import pytest
from warcio.archiveiterator import ArchiveIterator

from teiten.admin.doctor import diagnose
from teiten.admin.packing import pack_month, unpack
from teiten.admin.rename import rename
from teiten.admin.upkeep import tidy
from teiten.archive.records import RecordReader
from teiten.archive.store import Archive
from teiten.errors import ArchiveError, DamageError
from teiten.pipeline.fetch import fetch
from tests.home import Home, day
from tests.shop import Answer, product

DAYS, IN_JUNE = (1, 2, 3), 40
ENCODINGS = [("gzip", gzip.compress), ("br", lambda page: brotli.compress(page, quality=1)), ("identity", bytes)]


def prices(number):
    return {n: 10 + n + (n == number) for n in range(4)}


def sell(shop, number, design=0):
    """Each page has 20 KB that only its earlier copies share. All but the last have a token that changes."""
    shop.sell(prices(number))
    for n, price in prices(number).items():
        more = f"<!--{number * (n < 3)}--><script>{random.Random(f'{n} {design}').randbytes(20_000).hex()}</script>"
        name, encode = ENCODINGS[n % 3]
        body = encode(product(f"Item {n}", f"${price}", more).encode())
        shop.routes[f"/p/{n}"] = Answer(body, headers={"Content-Encoding": name})


def with_days(home, shop):
    home.write(shop.site(retention={"pack": True}))
    for number in DAYS:
        sell(shop, number)
        home.run(number)
    home.number = IN_JUNE
    home.archive.remove_all("parsed", home.archive.files("parsed"))
    return home


@pytest.fixture
def anywhere(tmp_path, archive, shop):
    with Home(tmp_path, TEITEN_ARCHIVE=archive) as made:
        yield with_days(made, shop)


@pytest.fixture
def may(home, shop):
    return with_days(home, shop)


def pages(home, days=DAYS, name="shop"):
    found = {}
    for archived in (home.archived(number, name) for number in days):
        with RecordReader(archived) as records:
            records.verify(entries := archived.so_far().entries(), "", deep=True)
            found |= {(archived.day, one.url): records.response(one).content for one in entries}
    return found


def size(home):
    return sum(home.archive.files("sites").values())


def upkeep(home, dry_run=False):
    return [one for one in tidy(home, dry_run=dry_run) if one.why != "disposable"]


def test_a_packed_month_is_little_more_than_one_day_and_replays(anywhere, shop):
    home, before, whole = anywhere, pages(anywhere), size(anywhere)
    (chore,) = upkeep(home)
    assert (chore.why, chore.bytes) == ("retention.pack", whole - size(home)) and 80_000 < size(home) < 100_000
    assert not home.stored(".warc.gz") and pages(home) == before and upkeep(home) == []
    home.write(shop.site(fields={"title": "//h1", "price": {"css": ".price", "type": "price", "regex": r"\d+"}}))
    for number in DAYS:
        assert home.run(on=number)["load"].figures["seen"] == 4 and home.prices(number) == prices(number)
    assert len(list(unpack(home, "shop", None))) == 1
    assert not home.stored(".pack") and pages(home) == before and upkeep(home) == []


def test_only_a_finished_month_is_packed_and_only_when_asked(may, shop):
    before = may.stored()
    assert [(one.why, one.bytes) for one in upkeep(may, dry_run=True)] == [("retention.pack", None)]
    may.number = 33
    assert upkeep(may) == []
    may.number = IN_JUNE
    may.write(shop.site())
    assert upkeep(may) == [] and may.stored() == before


def test_doctor_says_what_it_would_save(may):
    (said,) = [one.detail for one in diagnose(may, [], deep=False, days=None) if one.subject == "packing"]
    promised = float(re.search(r"save about ([\d.]+) KB", said)[1]) * 1000
    assert 0.85 < promised / upkeep(may)[0].bytes < 1.05
    assert "packing" not in [one.subject for one in diagnose(may, [], deep=False, days=None)]


def test_doctor_counts_what_unchanged_days_would_save(home, shop):
    home.write(shop.site(retention={"pack": True}))
    shop.sell({number: 10 + number for number in range(60)})
    for number in DAYS:
        home.run(number)
    home.number = IN_JUNE
    (said,) = [one.detail for one in diagnose(home, [], deep=False, days=None) if one.subject == "packing"]
    promised = float(re.search(r"save about ([\d.]+) KB", said)[1]) * 1000
    assert 0.7 < promised / upkeep(home)[0].bytes < 1.3


def test_a_restored_segment_that_an_unpack_had_replaced_is_not_packed(may):
    content = (original := may.files("*.warc.gz")[0]).read_bytes()
    upkeep(may)
    list(unpack(may, "shop", None))
    upkeep(may)
    packs = may.files("*.pack")
    original.write_bytes(content)
    assert pack_month(may, "shop", day(1)) == 0 and may.files("*.pack") == packs


def test_the_command_gives_standard_warc_which_can_be_packed_again(may):
    before = pages(may)
    for _ in range(2):
        upkeep(may)
        assert "No month of shop within 2025-04 is packed" in may.command("unpack", "shop", "--day", "2025-04").stderr
        said = may.command("unpack", "shop", "--day", "2025-05").stderr
        assert "2025-05 of shop is standard WARC again" in said and "packs it again" in said
        bodies = set()
        for file in may.files("*.warc.gz"):
            with file.open("rb") as stream:
                records = ArchiveIterator(stream, check_digests="raise")
                bodies |= {one.content_stream().read() for one in records if one.rec_type == "response"}
        assert bodies == set(before.values()) and pages(may) == before


def test_after_a_redesign_pages_are_packed_against_the_new_design(may, shop):
    for number in (4, 5, 6):
        sell(shop, number, design=1)
        may.run(number)
    may.number, before = IN_JUNE, pages(may, range(1, 7))
    upkeep(may)
    assert size(may) < 200_000 and pages(may, range(1, 7)) == before


@pytest.mark.parametrize("chore", ["pack", "unpack"])
def test_whichever_write_is_the_last_every_page_can_be_read_and_the_work_goes_on(may, monkeypatch, tmp_path, chore):
    before, work = pages(may), {"pack": upkeep, "unpack": lambda home: list(unpack(home, "shop", None))}[chore]
    if chore == "unpack":
        upkeep(may)
    kept, remove = shutil.copytree(may.archive.root, tmp_path / "kept"), Archive.remove
    for last in range(100):
        shutil.rmtree(may.archive.root)
        shutil.copytree(kept, may.archive.root)
        removals = iter(range(last))

        def cut_off(archive, path, removals=removals):  # a write ends by removing its draft
            if next(removals, None) is None:
                raise KeyboardInterrupt
            remove(archive, path)

        with monkeypatch.context() as patch:
            patch.setattr(Archive, "remove", cut_off)
            try:
                work(may)
                break
            except KeyboardInterrupt:
                pass
        assert pages(may) == before
        upkeep(may)
        assert pages(may) == before
        work(may)
        assert pages(may) == before and len(may.stored(".pack") + may.stored(".warc.gz")) == len(DAYS)
        assert not may.stored(".warc.gz" if chore == "pack" else ".pack")
    assert last >= 2 * len(DAYS)


def test_a_damaged_segment_is_named_and_kept_and_the_others_are_packed(may):
    damaged = may.files("*.warc.gz")[1]
    sound, before = damaged.read_bytes(), pages(may)
    damaged.write_bytes(sound[:5000] + b"!" + sound[5001:])
    with pytest.raises(DamageError, match=f"{damaged.name} is damaged"):
        upkeep(may)
    assert may.files("*.warc.gz") == [damaged] and len(may.files("*.pack")) == 2
    damaged.write_bytes(sound)
    assert upkeep(may) and pages(may) == before


@pytest.mark.parametrize("harm", [lambda data: data[:9000] + b"!" + data[9001:], lambda data: data[:-1], lambda _: b""])
def test_a_damaged_pack_is_named_and_the_segment_from_a_backup_mends_it(may, harm):
    first, before = may.files("*.warc.gz")[0], pages(may)
    backup = first.read_bytes()
    upkeep(may)
    pack = may.files("*.pack")[0]
    pack.write_bytes(harm(pack.read_bytes()))
    for attempt in (lambda: pages(may, [3]), lambda: list(unpack(may, "shop", None))):
        with pytest.raises(DamageError, match=f"{pack.name} is damaged"):
            attempt()
    first.write_bytes(backup)
    assert pages(may) == before
    assert upkeep(may) and not first.exists() and pages(may) == before


def test_a_missing_pack_is_named(may):
    upkeep(may)
    (pack := may.files("*.pack")[0]).unlink()
    with pytest.raises(DamageError, match=pack.name):
        pages(may, [3])


def test_a_half_restored_segment_does_not_replace_its_pack(may):
    first, before = may.files("*.warc.gz")[0], pages(may)
    upkeep(may)
    first.write_bytes(b"")
    with pytest.raises(DamageError, match="holds less than its pack"):
        upkeep(may)
    first.unlink()
    assert pages(may) == before


def test_a_pack_that_reads_back_otherwise_does_not_replace_its_segment(may, monkeypatch):
    segments, finish = may.stored(".warc.gz"), Archive.finish

    def badly(archive, stream, path):
        if ".pack" in path:
            stream.seek(100)
            stream.write(b"rot")
        finish(archive, stream, path)

    monkeypatch.setattr(Archive, "finish", badly)
    with pytest.raises(ArchiveError, match="pack is damaged"):
        upkeep(may)
    assert may.stored(".warc.gz") == segments and len(pages(may)) == 15


def test_a_crawl_that_was_never_committed_can_still_be_loaded(may, shop):
    sell(shop, 4)
    may.number = 4
    fetch(may, may.site(), day(4))
    may.number, before = IN_JUNE, pages(may, [4])
    assert upkeep(may) and pages(may, [4]) == before
    assert list(unpack(may, "shop", None)) and pages(may, [4]) == before
    assert may.run(on=4)["load"].figures["seen"] == 4


def test_a_packed_month_goes_with_its_site_to_a_new_name(may):
    before = pages(may)
    assert pack_month(may, "shop", day(1)) > 0
    rename(may, "shop", "store")
    assert pages(may, name="store") == before
