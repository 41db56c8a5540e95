import pytest
from hypothesis import given
from hypothesis import strategies as st

from teiten.page.document import Page

JAPANESE = "宇治の抹茶セット"


def page(content, charset=""):
    return Page("https://shop.example/a/b", content, f"text/html; charset={charset}" if charset else "text/html")


@pytest.mark.parametrize(
    ("text", "codec", "header", "meta"),
    [
        ("﨑②の茶", "cp932", "Shift_JIS", ""),
        ("ﾏｯﾁｬ ｾｯﾄ", "cp932", "", "x-sjis"),
        ("ﾏｯﾁｬ 500円", "cp932", "", ""),
        ("抹茶", "cp932", "iso-8859-1", "sjis"),
        (JAPANESE, "cp932", "utf-8", ""),
        (JAPANESE, "cp932", "euc-jp", "euc-jp"),
        (JAPANESE, "euc_jp", "shift_jis", ""),
        (JAPANESE, "euc_jp", "iso-8859-1", ""),
        (JAPANESE, "iso2022_jp", "", ""),
        (JAPANESE, "utf-8", "iso-8859-1", "euc-jp"),
        (JAPANESE, "utf-8-sig", "euc-jp", ""),
        (JAPANESE, "utf-16", "utf-8", ""),
        (JAPANESE, "utf-16-be", "", ""),
        ("店", "euc_jp", '"EUC-JP"', ""),
        ("tea", "ascii", "utf-16", "utf-16"),
        ("Café’s 5 €", "cp1252", "iso-8859-1", ""),
        ("Café’s 5 €", "cp1252", "utf-8", ""),
        ("£12.99", "cp1252", "", ""),
        ("抹茶", "cp932", "", ""),
        ("Größe", "cp1252", "", ""),
        ("Żółć", "iso8859_2", "iso-8859-1", "iso-8859-2"),
        ("Зелёный чай в подарочной упаковке, доставка по всей стране", "cp1251", "", ""),
        ("镕茶", "gbk", "gb2312", ""),
        ("碁茶€", "cp950", "big5", ""),
        ("똠 녹차", "cp949", "euc-kr", ""),
    ],
)
def test_text_is_decoded_whatever_the_labels_say(text, codec, header, meta):
    read = page(f'<meta charset="{meta}"><h1>{text}</h1>'.encode(codec), header)
    assert read.tree.findtext(".//h1") == text
    assert read.text == f'<meta charset="{meta}"><h1>{text}</h1>'


def test_euc_jp_has_the_vendor_characters():
    assert page(b"\xad\xa2\xa1\xc1\xf9\xf5\xc3\xe3", "euc-jp").text == "②～﨑茶"


def test_the_site_files_encoding_counts_for_all_but_utf8():
    assert Page("", "茶碗".encode("euc_jp"), "text/html; charset=gbk", "euc-jp").text == "茶碗"
    assert Page("", "茶碗".encode(), "application/json", "euc-jp").text == "茶碗"


def test_one_cut_character_does_not_spoil_utf8():
    content = b'<meta content="' + "茶".encode()[:2] + f'"><h1>{JAPANESE}</h1>'.encode()
    assert page(content).tree.findtext(".//h1") == JAPANESE


def test_only_a_real_meta_tag_declares_the_encoding():
    decoys = b'<!-- <meta charset=big5> --><script>"<meta charset=gbk>"</script><meta name=a content="charset=koi8-r">'
    real = b'<meta content="text/html; charset=euc-jp" http-equiv=Content-Type>'
    assert page(decoys + real).encoding == "euc-jp"


@pytest.mark.parametrize(
    "before", [b"<p>a</p></body></html>", b"<p>a</body>", b"<div>" * 5000, b"</i>" * 200 + b"<b>" * 3000, b"\0"]
)
def test_broken_markup_loses_no_text(before):
    tree = page(before + b"<h1 id='a&amp;'>t\0ea &lt;</h1><script>'</html>&'</script>").tree
    assert tree.xpath("//body//h1[@id='a&']/text()") == ["tea <"]
    assert tree.findtext(".//script") == "'</html>&'"


@pytest.mark.parametrize("content", [b"", b" ", b"<!-- -->", b"\xef\xbb\xbf"])
def test_an_empty_body_gives_an_empty_tree(content):
    assert len(page(content).tree) == 0


def test_links_resolve_against_the_first_base_with_an_address():
    assert page(b"<base target=_top><base href=/c/><base href=/d/>").resolve("e") == "https://shop.example/c/e"


@given(st.binary(), st.sampled_from(["", "utf-8", "utf-16", "sjis", "euc-jp", "iso-2022-jp", "gbk", "big5", "hex"]))
def test_any_bytes_give_text_and_a_tree(content, charset):
    read = page(content, charset)
    assert "\0" not in "".join(read.tree.itertext())
    assert read.text.encode().decode() == read.text


@given(
    st.text("あいうカキク茶碗漢字 abc12"),
    st.sampled_from(["utf-8", "cp932", "euc_jp"]),
    st.sampled_from(["", "utf-8", "shift_jis", "euc-jp", "iso-8859-1"]),
)
def test_japanese_survives_any_header(text, codec, header):
    markup = f"<p>カートに入れる{text}</p>"
    assert page(markup.encode(codec), header).text == markup
