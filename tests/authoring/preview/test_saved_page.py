import gzip
import json
import quopri
import subprocess

import pytest

from teiten.authoring.preview.saved_page import saved_page
from teiten.errors import UsageError
from teiten.extract.auto import product
from tests.home import TEITEN

URL = "https://shop.example/p/1"
BODY = '<meta charset="shift_jis"><h1>鉄のやかん</h1><p class="price">2,200円</p><button>カートに入れる</button>'
CANONICAL = f'<link rel="canonical" href="{URL}">{BODY}'
MHTML = (
    'From: <Saved by Blink>\r\nMIME-Version: 1.0\r\nContent-Type: multipart/related;\r\n\tboundary="b"\r\n\r\n--b\r\n'
    f"Content-Type: text/html\r\nContent-Transfer-Encoding: quoted-printable\r\nContent-Location: {URL}\r\n\r\n"
).encode()
FORMS = {
    "as served": CANONICAL.encode("cp932"),
    "stale meta": CANONICAL.encode(),
    "byte order mark": CANONICAL.encode("utf-8-sig"),
    "utf-16": CANONICAL.encode("utf-16"),
    "gzip": gzip.compress(CANONICAL.encode()),
    "saved from": f"<!-- saved from url=(0024){URL} -->\r\n{BODY}".encode(),
    "mhtml": MHTML + quopri.encodestring(BODY.encode("cp932")) + b"\r\n--b--\r\n",
}


@pytest.mark.parametrize("form", FORMS)
def test_a_saved_page_keeps_its_text_and_address(tmp_path, form):
    (tmp_path / "page").write_bytes(FORMS[form])
    page = saved_page(tmp_path / "page")
    assert (page.url, product(page)["title"]) == (URL, "鉄のやかん")


@pytest.mark.parametrize(
    "content", [b"", b"%PDF-1.7", FORMS["gzip"][:30], MHTML[:90]], ids=["empty", "pdf", "cut gzip", "cut mhtml"]
)
def test_a_file_that_is_no_page_is_refused_by_name(tmp_path, content):
    (tmp_path / "kettle").write_bytes(content)
    with pytest.raises(UsageError, match="kettle"):
        saved_page(tmp_path / "kettle")


def test_an_unreadable_file_keeps_its_row(tmp_path):
    (tmp_path / "a.html").write_bytes(FORMS["stale meta"])
    words = [TEITEN, "extract", "gone.html", "a.html", "--format", "jsonl"]
    done = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True)
    rows = [(row["file"], row["fields"]["price"]) for row in map(json.loads, done.stdout.splitlines())]
    assert rows == [("gone.html", None), ("a.html", {"amount": 2200, "currency": "JPY"})]
    assert done.returncode == 2 and "Cannot read gone.html" in done.stderr
