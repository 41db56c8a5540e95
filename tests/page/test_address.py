import pytest
from hypothesis import given
from hypothesis import strategies as st

from teiten.page.address import normalise, resolve, resolve_location

BASE = "https://shop.example/a/b?x=1"


@pytest.mark.parametrize(
    ("href", "url"),
    [
        (" \n../c/./d\te#top ", "https://shop.example/c/de"),
        ("\\c\\d", "https://shop.example/c/d"),
        ("?b=2&a=%7e&&c", "https://shop.example/a/b?b=2&a=%7e&&c"),
        ("HTTP://me:p@ss@Other.EXAMPLE:80/@x", "http://other.example/@x"),
        ("/@x?to=http://a@b", "https://shop.example/@x?to=http://a@b"),
        ("//bücher.example/ü x", "https://xn--bcher-kva.example/%C3%BC%20x"),
        ("tel:123", None),
        ("ftp://shop.example/", None),
        ("http://[", None),
        ("/" + "a" * 8000, None),
    ],
)
def test_links_resolve_as_in_a_browser(href, url):
    assert resolve(BASE, href) == url


@pytest.mark.parametrize(
    ("encoding", "text", "query"),
    [
        ("shift_jis", "茶髙", "%92%83%FB%FC"),
        ("euc-jp", "茶①～", "%C3%E3%AD%A1%A1%C1"),
        ("latin1", "é€茶", "%E9%80%26%2333590%3B"),
        ("utf-16le", "é", "%C3%A9"),
    ],
)
def test_the_query_is_in_the_pages_encoding_and_the_path_in_utf8(encoding, text, query):
    assert resolve(BASE, f"/é?q={text}#é", encoding) == f"https://shop.example/%C3%A9?q={query}"


def test_raw_bytes_in_a_location_go_back_as_they_came():
    assert resolve_location(BASE, "/\xc3\xa9?q=\x92\x83") == "https://shop.example/%C3%A9?q=%92%83"


def test_a_relative_address_cannot_be_normalised():
    assert normalise("/a") is None


@given(
    st.sampled_from(["", "//", "http://", "?", "/"]),
    st.text(st.characters() | st.sampled_from("/\\?#@:.% \0\ud800")),
    st.sampled_from(["utf-8", "shift_jis", "euc-jp", "gbk", "big5", "iso-2022-jp", "latin1", "unheard-of"]),
)
def test_any_link_gives_nothing_or_a_stable_ascii_address(start, rest, encoding):
    if url := resolve(BASE, start + rest, encoding):
        assert url.isascii() and url.isprintable() and " " not in url and "#" not in url
        assert normalise(url) == url
