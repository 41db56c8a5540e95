import gzip
import shutil
import subprocess
import threading

import pytest
from warcio.archiveiterator import ArchiveIterator

from teiten.archive import writer
from teiten.errors import ArchiveError, DamageError, NothingArchivedError
from teiten.pipeline.fetch import fetch
from teiten.pipeline.parse import parse
from teiten.pipeline.store_raw import store_raw
from tests.home import TEITEN, Home, day
from tests.shop import Answer, product

PRICES = {n: 10 + n for n in range(12)}


@pytest.fixture(autouse=True)
def stocked(shop, home):
    shop.sell(PRICES)
    home.write(shop.site())


def responses(home):
    """As an independent reader sees them, which also checks both digests."""
    found = []
    for segment in home.files("*.warc.gz"):
        with segment.open("rb") as stream:
            for record in ArchiveIterator(stream, check_digests="raise"):
                content = record.content_stream().read()
                assert record.rec_headers.protocol == "WARC/1.1" and record.digest_checker.passed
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
    (segment,) = home.files("*.warc.gz")
    stored = gzip.decompress(segment.read_bytes())
    assert packed in stored and b"hush" not in stored
    assert home.prices() == PRICES


def test_an_unchanged_page_is_only_a_line_and_a_month_stands_alone(shop, home):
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
    shutil.rmtree(f"{home.archive.root}/sites/shop/2025-05")
    home.run(40, on=32)
    assert home.prices(32) == PRICES | {1: 5}
    with pytest.raises(NothingArchivedError):
        home.run(on=29)
    assert home.prices(29) == PRICES


def test_parse_sees_nothing_until_store_raw_commits(home):
    fetch(home, home.site(), day(1))
    with pytest.raises(NothingArchivedError, match="no committed pages"):
        parse(home, home.site(), day(1))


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
    (segment,) = home.files("*.warc.gz")
    data = segment.read_bytes()
    segment.write_bytes(data[:-200] + bytes([data[-200] ^ 1]) + data[-199:] if harm == "flip" else data[:-200])
    if harm == "delete":
        segment.unlink()
    with pytest.raises(DamageError, match=segment.name):
        store_raw(home, home.site(), day(1))
    home.run()
    assert home.prices() == PRICES


def test_damage_to_an_earlier_days_record_is_not_inherited(home):
    home.run(1)
    home.files("*.warc.gz")[0].unlink()
    with pytest.raises(DamageError):
        home.run(2)
    home.run(2)
    assert home.prices(2) == PRICES


def test_a_lost_journal_is_noticed(home, monkeypatch):
    monkeypatch.setattr(writer, "SEGMENT_BYTES", 2000)
    fetch(home, home.site(), day(1))
    home.files("*.journal.jsonl")[1].unlink()
    with pytest.raises(DamageError, match="has lost"):
        store_raw(home, home.site(), day(1))
    home.run()
    assert home.prices() == PRICES


def test_a_newer_format_is_refused(home):
    home.run()
    home.files("manifest.jsonl.gz")[0].write_bytes(gzip.compress(b'{"type":"header","format":99}\n'))
    with pytest.raises(ArchiveError, match="Upgrade teiten"):
        home.run()


def test_an_archive_that_is_not_a_folder(shop, tmp_path, monkeypatch):
    monkeypatch.setattr(writer, "SEGMENT_BYTES", 2000)
    with Home(tmp_path, TEITEN_ARCHIVE=f"memory://{tmp_path.name}") as remote:
        remote.run(1)
        shop.sell(PRICES | {3: 1})
        assert remote.run(2)["store_raw"].figures["records"] == 1
        assert (remote.prices(1), remote.prices(2)) == (PRICES, PRICES | {3: 1})
        assert sum(name.endswith(".warc.gz") for name in remote.archive.sizes(remote.archived(1).folder)) > 1
