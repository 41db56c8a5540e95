import gc
import resource
import signal
import subprocess
import sys
import tracemalloc
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from teiten import large
from teiten.archive.manifest import Capture, Entry
from teiten.large import LargeDict, LargeSet, large_list
from teiten.model import Request
from tests.faults.campaign import STOCK, contents
from tests.home import Home

REQUESTS = st.builds(Request, st.sampled_from("abcdefgé"), body=st.sampled_from([b"", b"x"]))


@pytest.fixture(autouse=True, scope="module")
def three_in_memory():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(large, "IN_MEMORY", 3)
        yield


@given(st.lists(st.tuples(REQUESTS, st.none() | st.dates()), max_size=40))
def test_they_do_what_a_dict_and_a_set_do(edits):
    plain, mapping, members = {}, LargeDict(Request, date), LargeSet(Request)
    for key, value in edits:
        assert (key in mapping, mapping.get(key), key in members) == (key in plain, plain.get(key), key in plain)
        if value:
            plain[key] = mapping[key] = value
            members.add(key)
        else:
            assert mapping.pop(key, None) == plain.pop(key, None)
            members.discard(key)
    assert list(mapping.items()) == list(plain.items()) and list(mapping.values()) == list(plain.values())
    assert list(mapping) == list(members) == list(plain) and len(mapping) == len(members) == len(plain)


@given(st.lists(st.tuples(st.text("abé ", max_size=2), st.integers(-9, 99), st.booleans())))
def test_a_list_is_sorted_stably_and_can_be_read_twice(values):
    kind = tuple[str, int, bool]
    ordered = large_list(kind, values, lambda one: one[:2])
    assert list(ordered) == list(ordered) == sorted(values, key=lambda one: one[:2]) and len(ordered) == len(values)
    assert list(large_list(kind, values)) == values


def test_more_members_than_one_read_takes():
    assert list(LargeSet(int, range(1234))) == list(large_list(int, range(1234))) == list(range(1234))


def test_a_full_disk_is_named():
    def little_room():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    program = "from teiten.large import LargeSet; LargeSet(str, (f'{n:0200}' for n in range(50_000)))"
    ended = subprocess.run([sys.executable, "-c", program], preexec_fn=little_room, capture_output=True, text=True)
    assert "TeitenError: Cannot use a temporary file" in ended.stderr and "TMPDIR" in ended.stderr


def test_a_site_too_large_for_memory_gives_the_same_warehouse(tmp_path, shop, monkeypatch):
    found = []
    for limit in (3, 1000):
        monkeypatch.setattr(large, "IN_MEMORY", limit)
        with Home(tmp_path / str(limit)) as home:
            home.write(shop.site())
            for number, stock in STOCK.items():
                shop.sell(stock)
                home.run(number)
                home.run(number)
            found.append(contents(home))
    assert found[0] == found[1] and len(found[0]["items"]) == 44


def test_a_second_pass_keeps_no_replaced_answer_in_memory():
    def held():
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    capture, pages = Capture(), 2000
    tracemalloc.start()
    try:
        before = held()
        for content in ("first", "second", "third"):
            for number in range(pages):
                capture.apply(Entry(f"https://shop.example/p/{number}", "item", "ok", "", digest=content))
        assert held() - before < pages * 50
    finally:
        tracemalloc.stop()
    assert [one.digest for one in capture.superseded["https://shop.example/p/7"]] == ["first", "second"]
    assert len(capture.answers()) == 3 * pages
