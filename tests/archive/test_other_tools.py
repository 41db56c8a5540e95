"""The segments as tools that know only WARC read them."""

import gzip
import itertools
import json
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import requests
from warcio.archiveiterator import ArchiveIterator

from teiten.admin.packing import pack_month, unpack
from tests.home import Home, day
from tests.servers import HOST, Server, free_ports
from tests.shop import Answer, links, product

PYWB = "pywb==2.10.0"


@pytest.fixture
def two_days(home, shop, monkeypatch):
    """On the second, one page changes, one answers 304, one is the same again, and one redirects."""
    monkeypatch.setenv("KEY", "s3cret-value")
    zipped = {"Content-Encoding": "gzip"}
    tagged = Answer(gzip.compress(product("Item 2", "$20").encode()), headers={"ETag": '"a"'} | zipped)
    shop.routes = {
        "/list": lambda visit: links([f"/p/{n}" for n in json.loads(visit.body)["items"]]),
        "/p/2": lambda visit: Answer(status=304) if visit.headers["If-None-Match"] else tagged,
        "/p/3": Answer(gzip.compress(product("Item 3", "$30").encode()), headers=zipped),
        "/p/4": Answer(status=302, headers={"Location": "/hop?ticket=one-time-ticket"}),
        "/hop?ticket=one-time-ticket": Answer(
            status=302, headers={"Location": "/new/4", "Set-Cookie": "sid=a-session"}
        ),
        "/new/4": product("Item 4", "$40"),
    }
    starts = [{"url": f"{shop.url}/list", "body": json.dumps({"items": some})} for some in ([1, 2], [3, 4])]
    home.write(shop.site(start=starts, fetch={"headers": {"X-Key": "${env:KEY}"}}))
    for number in (1, 2):
        shop.routes["/p/1"] = product("Item 1", f"${9 + number}")
        home.run(number)
    assert any(visit.headers["If-None-Match"] for visit in shop.visits)
    return home.files("*.warc.gz")


def packed_and_unpacked(home):
    assert pack_month(home, "shop", day(1)) and not home.files("*.warc.gz") and list(unpack(home, "shop", None))
    return home.files("*.warc.gz")


def test_each_new_page_and_each_post_has_its_request_and_no_record_has_a_secret(two_days, shop):
    with two_days[1].open("rb") as stream:
        records = [(one.rec_type, one.rec_headers, one.content_stream().read()) for one in ArchiveIterator(stream)]
    requests_made = {own["WARC-Record-ID"]: own["WARC-Target-URI"] for kind, own, _ in records if kind == "request"}
    answers = [
        (kind, path.removeprefix(shop.url), requests_made.get(own["WARC-Concurrent-To"]) == path)
        for kind, own, _ in records
        if kind != "request" and (path := own["WARC-Target-URI"])
    ]
    posts, gets = [("revisit", "/list", True)] * 2, [("revisit", path, False) for path in ("/new/4", "/p/2", "/p/3")]
    assert sorted(answers) == [("response", "/p/1", True), ("response", "/p/4", True), *posts, *gets]
    whole = b"".join(gzip.decompress(file.read_bytes()) for file in two_days)
    assert not [secret for secret in (b"s3cret", b"ticket", b"a-session") if secret in whole]


@pytest.mark.parametrize("once_packed", [False, True])
def test_the_segments_alone_give_the_same_days_again(two_days, home, tmp_path, once_packed):
    two_days = packed_and_unpacked(home) if once_packed else two_days
    with Home(tmp_path / "other") as other:
        other.write(home.sites.file("shop").read_text().replace("${env:KEY}", "1").replace("X-Key", "X-Shelf"))
        other.number = 3
        done = other.command("import", "shop", *two_days)
        assert [other.prices(n) for n in (1, 2)] == [home.prices(n) for n in (1, 2)], done.stderr


class Pywb(Server):
    def __init__(self, folder):
        super().__init__(folder)
        uv, self.bin, (self.port,) = Path(sys.executable).with_name("uv"), self.folder / "venv/bin", free_ports(1)
        for command in (
            [uv, "venv", "--python", sys.executable, "venv"],
            [uv, "pip", "install", "--system-certs", "--python", self.bin / "python", PYWB, "setuptools<81"],
        ):
            self._run(*command)

    def add(self, collection, segments):
        self._run(self.bin / "wb-manager", "init", collection)
        self._run(self.bin / "wb-manager", "add", collection, *segments)

    def _run(self, *command):
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr

    def launch(self, **options):
        return subprocess.Popen([self.bin / "wayback", "--bind", HOST, "--port", str(self.port)], **options)

    def answers(self):
        with socket.socket() as probe:
            return probe.connect_ex((HOST, self.port)) == 0


@pytest.mark.server
def test_pywb_replays_each_day_also_after_packing(two_days, home, shop, tmp_path):
    pywb = Pywb(tmp_path / "pywb")
    pywb.add("fetched", two_days)
    pywb.add("unpacked", packed_and_unpacked(home))
    with pywb, requests.Session() as client:
        client.trust_env = False
        shop.reset()
        for collection, number in itertools.product(("fetched", "unpacked"), (1, 2)):
            replayed = f"http://{HOST}:{pywb.port}/{collection}/{day(number):%Y%m%d}120000mp_/{shop.url}"
            for n, price in {1: 9 + number, 2: 20, 3: 30, 4: 40}.items():
                reply = client.get(f"{replayed}/p/{n}")
                assert f"Item {n}</h1>" in reply.text and f"${price}<" in reply.text
                assert f" {day(number):%d %b %Y} " in reply.headers["Memento-Datetime"]
            for some in ([1, 2], [3, 4]):
                assert f"/p/{some[0]}" in client.post(f"{replayed}/list", json={"items": some}).text
    assert not shop.visits
