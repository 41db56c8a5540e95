import gzip
import os
import shutil
import subprocess
import zipfile
from io import BytesIO

import pytest
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from tests.home import day
from tests.shop import Answer, links, product


@pytest.fixture(autouse=True)
def site(shop, home):
    shop.sell({1: 11, 2: 12, 3: 13})
    home.write(shop.site())
    home.number = 9


def written(shop, file, *pages):
    """Each page is a time, a path and its HTML; or a path whose content is that of an earlier record."""
    digests = {}
    with file.open("wb") as stream:
        writer, head = WARCWriter(stream), StatusAndHeaders("200 OK", [("Content-Type", "text/html")], "HTTP/1.1")
        for time, path, html in pages:
            url, date = shop.url + path, {"WARC-Date": f"2025-05-{time}:00Z"}
            if html is None:
                record = writer.create_revisit_record(url, digests[path], url, date["WARC-Date"], head, date)
            else:
                record = writer.create_warc_record(url, "response", BytesIO(html.encode()), None, "", date, None, head)
                digests[path] = record.rec_headers["WARC-Payload-Digest"]
            writer.write_record(record)
    return str(file)


@pytest.mark.server
def test_a_file_that_wget_wrote(shop, home, tmp_path):
    if not shutil.which("wget"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("wget is not installed")
    page = product("Item 2", "$12").encode()
    head = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nTransfer-Encoding: chunked\r\nConnection: close\r\n\r\n"
    shop.routes["/p/2"] = lambda visit: visit.socket.sendall(head + b"%x\r\n%s\r\n0\r\n\r\n" % (len(page), page))
    shop.routes["/moved"] = Answer(gzip.compress(shop.routes["/p/3"].encode()), headers={"Content-Encoding": "gzip"})
    shop.routes["/p/3"] = Answer(status=301, headers={"Location": "/moved"})
    subprocess.run(["wget", "-qr", "--no-proxy", "--warc-file=old", f"{shop.url}/list"], cwd=tmp_path, check=True)
    shop.reset()
    assert home.command("import", "shop", "old.warc.gz", "--day", str(day(2))).returncode == 0
    assert home.prices(2) == {1: 11, 2: 12, 3: 13}
    assert {entry.origin for entry in home.archived(2).committed().entries()} == {"imported"}
    home.run(on=2)
    assert home.prices(2) == {1: 11, 2: 12, 3: 13} and shop.visits == []


def test_crawls_go_to_the_days_they_began_with_revisits_and_from_a_wacz(shop, home, tmp_path):
    first = [("02T23:50", "/list", links(["/p/1", "/p/2"])), ("02T23:59", "/p/1", product("Item 1", "$1"))]
    first += [("03T00:10", "/p/2", product("Item 2", "$2"))]
    second = [("04T09:00", "/list", None), ("04T09:01", "/p/1", None)]
    with zipfile.ZipFile(tmp_path / "crawl.wacz", "w") as bundle:
        bundle.write(written(shop, tmp_path / "a.warc.gz", *first, *second), "archive/a.warc.gz")
    for _ in range(2):
        done = home.command("import", "shop", "crawl.wacz")
        assert done.returncode == 0 and "/p/2 (it is not in the imported files)" in done.stderr
    assert [(row.day, row.seen, row.held) for row in home.rows("days")] == [(day(2), 2, 2), (day(4), 1, 2)]
    assert len(home.files("*.warc.gz")) == 2


def test_item_pages_alone_are_loaded_and_remove_nothing(shop, home, tmp_path):
    home.run(1)
    home.number = 9
    file = written(
        shop, tmp_path / "a.warc.gz", ("02T01:00", "/p/1", product("Item 1", "$1")), ("02T01:01", "/help", "Hi")
    )
    assert home.command("import", "shop", file).returncode == 0
    assert home.prices(2) == {1: 1, 2: 12, 3: 13}
    assert "own crawl of that day" in home.command("import", "shop", file, "--day", str(day(1))).stderr
    assert home.prices(1)[1] == 11


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda data: data[:-20], "cut short"),
        (lambda _: b"hello", "cannot be read as WARC"),
        (lambda _: b"", "no page"),
    ],
)
def test_a_bad_file_is_refused_whole(shop, home, tmp_path, spoil, message):
    file = tmp_path / "a.warc.gz"
    written(shop, file, ("02T01:00", "/p/1", product("Item 1", "$1")), ("02T01:01", "/p/2", product("Item 2", "$2")))
    file.write_bytes(spoil(file.read_bytes()))
    done = home.command("import", "shop", str(file))
    assert done.returncode == 2 and message in done.stderr and home.files("*.warc.gz") == []
