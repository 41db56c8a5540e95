"""Site files as people type them, and as editors check them."""

import json
import re
from pathlib import Path

import jsonschema
import pytest
from ruamel.yaml import YAML

from teiten.config.catalogue import Catalogue
from teiten.config.json_schema import site_schema
from teiten.errors import SiteFileError

TEXT = """\
start: https://shop.example/
links:
  items: //a
fields:
  brand: {label: ブランド}
  origin:
    label: NO
    required: no
  price:
    css: .price
    type: price
    min: 1,000
  code: {value: 0123}
"""


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("shop.yml", TEXT.encode()),
        ("shop.yaml", TEXT.encode("utf-8-sig")),
        ("shop.yaml", TEXT.encode("utf-16")),
        ("shop.yaml", TEXT.replace("\n", "\r\n").encode()),
        ("shop.yaml", TEXT.replace("\n", " \t\n").encode()),
        ("shop.yaml", TEXT.replace("label: NO", "label:\tNO\u3000").encode()),
        ("shop.yaml", f"---\n{TEXT}\u3000\n\t# the end\n".encode()),
        ("shop.yaml", TEXT.replace("https://shop.example/", "[https://shop.example:8443/?a=1]").encode()),
    ],
    ids=["yml", "mark", "utf-16", "crlf", "trailing", "tab", "blank", "brackets"],
)
def test_these_read_right(home, name, data):
    (home.settings.sites / name).write_bytes(data)
    brand, origin, price, code = home.site().fields.values()
    assert (brand.label, origin.label, origin.required, price.min, code.value) == (
        "ブランド",
        "NO",
        False,
        1000,
        "0123",
    )


@pytest.mark.parametrize(
    ("typed", "instead", "message"),
    [
        ("  items", "\titems", "3: the line is indented with a tab"),
        ("  items", "\u3000items", "3: the line has a full-width or no-break space"),
        ("  items", "\xa0\xa0items", "3: the line has a full-width or no-break space"),
        ("items: ", "items:\u3000", "3: the line has a full-width or no-break space"),
        ("items: ", "items：", "3: the key ends in a full-width colon"),
        ("css: .price", "css: #price", "10: # begins a comment"),
        ("css: .price", "css: “.price”", "10: YAML does not know curly quotes"),
        ("{value: 0123}", "{css: b, type: integer, max: 1,000}", '13: the comma before "000"'),
        ("css: .price", "css: p[class=“stock”]", "10: fields.price.css: p[class=“stock”] has the curly quote “"),
        ("items: //a", "items: //a[@id=‘x’]", "3: links.items.xpath: //a[@id=‘x’] has the curly quote ‘"),
        ("css: .price", "json: a[?b==‘c’]", "10: fields.price.json: a[?b==‘c’] has the curly quote ‘"),
        ("{value: 0123}", "{label:SKU}", '13: put a space after the colon, as in "label: SKU"'),
        ("{value: 0123}", "{css: b, type:price}", '13: put a space after the colon, as in "type: price"'),
        ("{value: 0123}", "label:SKU", '13: fields.code.xpath: put a space after the colon, as in "label: SKU"'),
        ("items: //a", "items://a", '2: links: put a space after the colon, as in "items: //a"'),
        ("{value: 0123}", "{css: h1, h2}", '13: the comma before "h2"'),
        ("{value: 0123}", "{css: b, one_of: [5, 1,000]}", '13: the comma before "000"'),
        ("items: //a", "items: {css: a[rel=next]}", "3: not valid YAML"),
        ("items: //a", "items: a.product", "3: links.items.xpath: a bare rule is XPath"),
        ("links:", "delay: 2\nlinks:", '2: unknown key "delay". It belongs under fetch.'),
        ("links:", "fetch.delay: 2\nlinks:", '2: unknown key "fetch.delay". Write "fetch:", and "delay:" indented'),
        ("fields:", "field:", '4: unknown key "field". Did you mean "fields"?'),
        ("links:", "currency: yen\nlinks:", '2: currency: "yen" is not a currency\'s ISO code; write JPY'),
    ],
)
def test_these_get_the_line_and_the_cause(home, typed, instead, message):
    home.write(TEXT.replace(typed, instead))
    with pytest.raises(SiteFileError, match=re.escape(f"shop.yaml:{message}")):
        home.site()


def test_a_key_with_no_space_on_a_line_of_its_own_gets_the_remedy(home):
    home.write(TEXT.replace("type: price", "type:price"))
    with pytest.raises(SiteFileError, match='Put a space after the colon, as in "type: price"'):
        home.site()


def test_a_curly_quote_between_plain_ones_is_text(home):
    home.write(TEXT.replace("css: .price", "xpath: //a[.='Men’s']") + "schedule: 0 3 * MAR FRI\n")
    assert home.site().fields["price"].xpath == "//a[.='Men’s']"


def test_a_regex_in_double_quotes_gets_the_remedy(home):
    home.write(TEXT.replace("{value: 0123}", r'{css: b, regex: "(\d+)"}'))
    with pytest.raises(SiteFileError, match="put a regex in single quotes"):
        home.site()


def test_retention_may_name_its_unit(home):
    home.write(TEXT + "retention: {archive: 12 months, page_log: 1}\n")
    assert dict(home.site().retention) == {"archive": 12, "page_log": 1, "pack": False}


def test_a_file_in_shift_jis_is_named_as_not_utf8(home):
    (home.settings.sites / "shop.yaml").write_bytes(TEXT.encode("cp932"))
    with pytest.raises(SiteFileError, match=r"shop\.yaml:5: not UTF-8"):
        home.site()


def test_the_json_schema_takes_every_example_in_the_docs_and_no_unknown_key():
    top, validator = Path(__file__).parents[2], jsonschema.Draft202012Validator(site_schema())
    pages = [file.read_text() for file in (top / "README.md", *top.glob("docs/**/*.md"))]
    blocks = [text for page in pages for text in re.findall(r"```yaml\n(.*?)```", page, re.S)]
    examples = [YAML(typ="safe").load(text) for text in blocks if "_brands.yaml, for" not in text]  # that is a map
    assert len(examples) > 15
    for example in examples:
        if "sites" in example:  # a catalogue
            Catalogue.model_validate({"name": "example", **example})
            continue
        validator.validate(json.loads(json.dumps(example, default=str)))
    assert not validator.is_valid({"fields": {"price": {"xpaht": "//b"}}})
    assert not validator.is_valid({"fields": {"price": {"type": "money"}}})
    assert not re.search(r'"[gl][et]":', json.dumps(site_schema()))
