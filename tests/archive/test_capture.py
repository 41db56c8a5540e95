import gzip
import io
import subprocess
import threading

import pytest
from warcio.archiveiterator import ArchiveIterator

from teiten.archive import writer
from teiten.archive.day import captured_days
from teiten.archive.site_folders import erase_folder
from teiten.errors import ArchiveError, DamageError, NothingArchivedError
from teiten.pipeline.fetch import fetch
from teiten.pipeline.parse import parse
from teiten.pipeline.store_raw import store_raw
from tests.home import TEITEN, Home, day
from tests.shop import Answer, product

PRICES = {n: 10 + n for n in range(12)}


@pytest.fixture
def home(tmp_path, archive):
    with Home(tmp_path, TEITEN_ARCHIVE=archive) as made:
        yield made


@pytest.fixture(autouse=True)
def stocked(shop, home):
    shop.sell(PRICES)
    home.write(shop.site())


def responses(home):
    """As an independent reader sees them, which also checks both digests."""
    found = []
    for segment in home.stored(".warc.gz"):
        with io.BytesIO(home.archive.read(segment)) as stream:
            for record in ArchiveIterator(stream, check_digests="raise"):
                content = record.content_stream().read()
                assert record.rec_headers.protocol == "WARC/1.1"
                assert record.digest_checker.passed or record.rec_type == "revisit"  # which has no content to check
                if record.rec_type == "response":
                    found.append((record.rec_headers["WARC-Target-URI"], content))
    return found


def test_an_independent_reader_accepts_the_segments(shop, home):
    page = product("Item 1", "$11").encode()
    head = b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\nConnection: close\r\nX-Note: folded\r\n line\r\n\r\n"
    shop.routes["/p/1"] = lambda visit: visit.socket.sendall(head + b"%x\r\n%s\r\n0\r\n\r\n" % (len(page), page))
    packed = gzip.compress(product("Item 2", "$12").encode())
    shop.routes["/p/2"] = Answer(packed, headers={"Content-Encoding": "gzip", "Set-Cookie": "session=hush"})
    home.run()
    found = dict(responses(home))
    assert len(found) == 13 and found[f"{shop.url}/p/1"] == page and b"Item 2" in found[f"{shop.url}/p/2"]
    (segment,) = home.stored(".warc.gz")
    stored = gzip.decompress(home.archive.read(segment))
    assert packed in stored and b"hush" not in stored
    assert home.prices() == PRICES


def test_an_unchanged_page_is_not_stored_again_and_a_month_stands_alone(shop, home):
    def tagged(visit):
        same = visit.headers["If-None-Match"] == '"a"'
        return Answer(status=304) if same else Answer(product("Item 0", "$10"), headers={"ETag": '"a"'})

    shop.routes["/p/0"] = tagged
    home.run(29)
    shop.routes["/p/1"] = product("Item 1", "$5")
    outcomes = home.run(30)
    assert outcomes["fetch"].figures["not_modified"] == 1
    assert home.run(31)["fetch"].figures["not_modified"] == 1
    assert len(responses(home)) == 13 + 1
    home.run(32)
    erase_folder(home.archive, "sites/shop/2025-05")
    home.run(40, on=32)
    assert home.prices(32) == PRICES | {1: 5}
    with pytest.raises(NothingArchivedError):
        home.run(on=29)
    assert home.prices(29) == PRICES


def test_parse_sees_nothing_until_store_raw_commits(home):
    fetch(home, home.site(), day(1))
    with pytest.raises(NothingArchivedError, match="holds no pages"):
        parse(home, home.site(), day(1))


@pytest.mark.parametrize("archive", ["folder"], indirect=True)
def test_a_killed_crawl_loses_only_what_was_in_flight(shop, home):
    home.write(shop.site(fetch={"concurrency": 1}))
    pages, arrived, released = dict(shop.routes), threading.Event(), threading.Event()

    def hang_on_the_eighth(visit):
        if len(shop.paths("/p/")) == 8:
            arrived.set()
            released.wait(30)
        return pages[visit.path]

    shop.routes |= {f"/p/{n}": hang_on_the_eighth for n in PRICES}
    with subprocess.Popen([TEITEN, "run", "shop"], cwd=home.folder, env=home.environment()) as crawl:
        assert arrived.wait(30)
        crawl.kill()
    released.set()
    for file, torn in (("*.warc.gz", gzip.compress(b"WARC/1.1" * 99)[:30]), ("*.journal.jsonl", b'{"type":"req')):
        with home.files(file)[0].open("ab") as stream:
            stream.write(torn)
    home.run()
    assert home.prices() == PRICES and len(shop.paths("/p/")) == 13
    assert len(responses(home)) == 13


@pytest.mark.parametrize("harm", ["flip", "cut", "delete"])
def test_damage_is_named_and_fetching_again_replaces_the_pages(home, harm):
    fetch(home, home.site(), day(1))
    (segment,) = home.stored(".warc.gz")
    data = home.archive.read(segment)
    home.archive.write(segment, data[:-200] + bytes([data[-200] ^ 1]) + data[-199:] if harm == "flip" else data[:-200])
    if harm == "delete":
        home.archive.remove(segment)
    with pytest.raises(DamageError, match=segment):
        store_raw(home, home.site(), day(1))
    home.run()
    assert home.prices() == PRICES


def test_a_day_that_points_into_a_lost_segment_stores_its_own_pages(home):
    home.run(1)
    home.archive.remove(home.stored(".warc.gz")[0])
    home.run(2)
    assert home.prices(2) == PRICES
    assert {entry.record.segment[:2] for entry in home.archived(2).committed().entries()} == {"02"}


def test_a_lost_journal_is_noticed(home, monkeypatch):
    monkeypatch.setattr(writer, "SEGMENT_BYTES", 2000)
    fetch(home, home.site(), day(1))
    home.archive.remove(home.stored(".journal.jsonl")[1])
    with pytest.raises(DamageError, match="has lost"):
        store_raw(home, home.site(), day(1))
    home.run()
    assert home.prices() == PRICES


def test_a_newer_format_is_refused(home):
    home.run()
    home.archive.write(home.archived(1).manifest, gzip.compress(b'{"type":"header","format":99}\n'))
    with pytest.raises(ArchiveError, match="Upgrade teiten"):
        home.run()


def test_a_crawl_fills_several_segments_and_the_next_day_points_into_them(shop, home, monkeypatch):
    monkeypatch.setattr(writer, "SEGMENT_BYTES", 2000)
    home.run(1)
    assert len(home.stored(".warc.gz")) > 1
    shop.sell(PRICES | {3: 1})
    assert home.run(2)["store_raw"].figures["records"] == 1
    assert (home.prices(1), home.prices(2)) == (PRICES, PRICES | {3: 1})
    assert captured_days(home.archive, "shop") == [day(1), day(2)]


@pytest.mark.parametrize("archive", [pytest.param("s3", marks=pytest.mark.server)], indirect=True)
def test_a_bucket_that_is_not_there_is_named_before_the_shop_is_asked(shop, tmp_path):
    with (
        Home(tmp_path, TEITEN_ARCHIVE="s3://no-such-bucket/pages") as lost,
        pytest.raises(ArchiveError, match="bucket"),
    ):
        lost.run()
    assert not shop.visits


def test_a_revisit_names_its_page_in_full_after_a_redirect_that_repeats_the_address(shop, home):
    target = f"/shown?from={shop.url}/p/1"
    shop.routes |= {target: shop.routes["/p/1"], "/p/1": Answer(status=302, headers={"Location": target})}
    home.run(1)
    home.run(2)
    with io.BytesIO(home.archive.read(sorted(home.stored(".warc.gz"))[-1])) as stream:
        revisits = [one.rec_headers for one in ArchiveIterator(stream) if one.rec_type == "revisit"]
    named = {one["WARC-Target-URI"]: one["WARC-Refers-To-Target-URI"] for one in revisits}
    assert named[shop.url + target] == shop.url + target and named[f"{shop.url}/p/2"] == f"{shop.url}/p/2"
