import gzip
import random
import tracemalloc
import zlib

import brotli
import pytest

from teiten.errors import BodyTooLargeError, CutBodyError
from teiten.page.compression import ACCEPT_ENCODING, decompress, zstd

BODY = random.Random(1).randbytes(100_000) + b"<p>tea</p>" * 300_000
PACKERS = [
    ("gzip", lambda data: gzip.compress(data, 1)),
    ("deflate", lambda data: zlib.compress(data, 1)),
    ("deflate", lambda data: zlib.compress(data, 1, wbits=-15)),
    ("br", lambda data: brotli.compress(data, quality=1)),
    ("zstd", zstd.compress),
]
each_encoding = pytest.mark.parametrize(("label", "pack"), PACKERS)


def test_every_advertised_encoding_is_tested():
    assert set(ACCEPT_ENCODING.split(", ")) == {label for label, _ in PACKERS}


@each_encoding
def test_a_body_at_the_limit_is_unpacked(label, pack):
    assert decompress(pack(BODY), label.upper(), limit=len(BODY)) == BODY


@each_encoding
@pytest.mark.parametrize("end", [1, 5000, -1])
def test_a_cut_stream_is_refused(label, pack, end):
    with pytest.raises(CutBodyError):
        decompress(pack(BODY)[:end], label)


@each_encoding
def test_a_bomb_is_refused_in_bounded_memory(label, pack):
    bomb = pack(bytes(40_000_000))
    tracemalloc.start()
    with pytest.raises(BodyTooLargeError):
        decompress(bomb, label, limit=100_000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5_000_000


@pytest.mark.parametrize("label", ["gzip", "deflate", "br", "zstd"])
def test_a_corrupt_stream_is_refused(label):
    with pytest.raises(CutBodyError):
        decompress(b"\xff" * 50, label)


@pytest.mark.parametrize(("label", "pack"), [PACKERS[0], PACKERS[-1]])
def test_members_are_joined_and_trailing_garbage_is_ignored(label, pack):
    assert decompress(pack(BODY) + pack(b"b") + b"\n<!-- 0.2 s -->", label) == BODY + b"b"


def test_stacked_encodings_are_undone_last_first():
    assert decompress(brotli.compress(gzip.compress(b"tea")), "gzip, identity, br") == b"tea"


@pytest.mark.parametrize("label", ["", "identity", "none", "UTF-8"])
def test_other_labels_pass_through(label):
    assert decompress(b"tea", label) == b"tea"


def test_an_empty_body_stays_empty():
    assert decompress(b"", "gzip") == b""
