import gzip
import io
import json
import zipfile
from datetime import date, datetime
from decimal import Decimal

import openpyxl
import pytest
import xlwt

from teiten.config.folder import SiteFolder
from teiten.extract.reader import ItemReader
from teiten.page.document import Page

URL = "https://partner.example/feed"
HEADER = ["id", "title", "price", "availability", "gtin"]
ROWS = [
    ["A1", "Möbel-Öl", "12.50 EUR", "in stock", "036000291452"],
    ["007", 'Salt; "Pepper", 27"', "1299.00 EUR", "out of stock", ""],
]
CLEAN = {
    "A1": ("Möbel-Öl", "12.50 EUR", True, "036000291452"),
    "007": ('Salt; "Pepper", 27"', "1299.00 EUR", False, None),
}
CSV = (
    "id,title,price,availability,gtin\nA1,Möbel-Öl,12.50 EUR,in stock,036000291452\n"
    '007,"Salt; ""Pepper"", 27""",1299.00 EUR,out of stock,\n'
)
GERMAN = (
    "Preisliste März;;;;\r\n;;;;\r\nArtikelnummer;Bezeichnung;Preis (€);Bestand;Barcode\r\n"
    "A1;Möbel-Öl;12,50;4;36000291452\r\n;;;;\r\n"
    '="007";"Salt; ""Pepper"", 27""";1.299;0;\r\nAlle Preise inkl. MwSt.;;;;\r\n'
)


@pytest.fixture
def read(tmp_path):
    def items_and_messages(content, more="", on=date(2026, 3, 2)):
        site = SiteFolder(tmp_path).draft("shop", f"feed: {URL}\n{more}")
        page = Page(URL, content.encode() if isinstance(content, str) else content, encoding=site.encoding)
        readings = list(ItemReader(site).feed.readings(page, URL, on))
        items = {item.key: item.fields for one in readings for item in one.items}
        return items, [problem.message for one in readings for problem in one.problems]

    return items_and_messages


def money(price):
    return price and f"{price['amount']:.2f} {price['currency']}" + " net" * price.get("without_tax", False)


def merchant(*items, root='rss xmlns:g="http://base.google.com/ns/1.0"'):
    rows = "".join(
        "<item>" + (one if isinstance(one, str) else "".join(f"<g:{k}>{v}</g:{k}>" for k, v in one.items())) + "</item>"
        for one in items
    )
    return f'<?xml version="1.0"?>\n<{root}><channel><title>Shop</title><link>{URL}</link>{rows}</channel></rss>'


def workbook(rows, formats=None):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Prices")
    for row in rows:
        sheet.append(row)
    for cell, shown_as in (formats or {}).items():
        sheet[cell].number_format = shown_as
    book.save(out := io.BytesIO())
    return out.getvalue()


def old_workbook(rows):
    sheet = (book := xlwt.Workbook()).add_sheet("Prices")
    for at, row in enumerate(rows):
        for column, value in enumerate(row):
            sheet.write(at, column, value)
    book.save(out := io.BytesIO())
    return out.getvalue()


def zipped(content):
    with zipfile.ZipFile(out := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as folder:
        folder.writestr("feed.csv", content)
    return out.getvalue()


XML = merchant(*(dict(zip(HEADER, row, strict=True)) for row in ROWS))
NUMBERS = [["Prices"], [], HEADER, ["A1", ROWS[0][1], 12.5, True, 36000291452], [], [7, ROWS[1][1], 1299, False]]
FILES = {
    "csv": CSV,
    "no last line break": CSV.rstrip(),
    "carriage returns": CSV.replace("\n", "\r"),
    "byte order mark": "\ufeff" + CSV,
    "utf-16": CSV.encode("utf-16"),
    "spaces": CSV.replace("id,title,price", " ID , Title , PRICE ").replace("A1,", "A1 , "),
    "last empty cells left out": CSV.replace("stock,\n", "stock\n"),
    "tabs with no quoting": "".join("\t".join(row) + "\n" for row in (HEADER, *ROWS)),
    "german": GERMAN.encode("cp1252"),
    "xml": XML,
    "another prefix": XML.replace("g:", "ns1:").replace("xmlns:g", "xmlns:ns1"),
    "no namespace declared": XML.replace(' xmlns:g="http://base.google.com/ns/1.0"', ""),
    "latin-1 xml": XML.replace('"1.0"?', '"1.0" encoding="ISO-8859-1"?').encode("latin-1"),
    "atom": XML.replace("item>", "entry>").replace("<rss", '<feed xmlns="urn:a"').replace("rss>", "feed>"),
    "capitals": "<SHOP>"
    + "".join(
        "<SHOPITEM><ITEM_ID>{}</ITEM_ID><PRODUCTNAME>{}</PRODUCTNAME>"
        "<PRICE_VAT>{}</PRICE_VAT><STOCK>{}</STOCK><EAN_CODE/><UPC>{}</UPC></SHOPITEM>".format(*row)
        for row in ROWS
    )
    + "</SHOP>",
    "json lines": "".join(json.dumps(dict(zip(HEADER, row, strict=True))) + "\n\n" for row in ROWS),
    "xlsx": workbook(NUMBERS, {"C4": "#,##0.00\\ [$€-407]", "C6": '"€"#,##0', "A6": "000"}),
    "xls": old_workbook([HEADER, *ROWS]),
    "zip": zipped(CSV),
    "totals": f"```\n{CSV}Total,,1311.50,,\n```\n",
    "from a database": CSV.replace("1299.00 EUR,out of stock,", "1299.00 EUR,-2,NULL").replace("in stock", '"1,200"'),
}


@pytest.mark.parametrize("pack", [bytes, gzip.compress], ids=["plain", "gzipped"])
@pytest.mark.parametrize("name", FILES)
def test_every_way_of_saving_gives_the_same_items(read, name, pack):
    items, messages = read(pack(FILES[name] if isinstance(FILES[name], bytes) else FILES[name].encode()))
    assert {k: (f["title"], money(f["price"]), f["in_stock"], f["gtin"]) for k, f in items.items()} == CLEAN
    assert messages == []


@pytest.mark.parametrize("encoding", ["cp932", "euc_jp", "utf-8"])
def test_a_japanese_price_list(read, encoding):
    table = (
        "価格表\n商品コード,商品名,ﾌﾞﾗﾝﾄﾞ,販売価格（税込）,税抜価格,定価,在庫,ＪＡＮコード\n"
        'k-1,急須,ﾋﾞｰﾑｽ,"1,980円",1800,2200,○,4901234567894\n'
    )
    items, _ = read(table.encode(encoding), "currency: JPY\nfields: {brand: {fold: true}}")
    got = items["k-1"]
    assert (got["title"], got["brand"], got["in_stock"], got["gtin"]) == ("急須", "ビームス", True, "4901234567894")
    assert (money(got["price"]), money(got["list_price"]), got["sku"]) == ("1980.00 JPY", "2200.00 JPY", "k-1")


def test_the_first_accent_may_come_late(read):
    items, _ = read(("id,title\n" + "".join(f"{n},{'x' * 300}\n" for n in range(4000)) + "z,Café\n").encode("cp1252"))
    assert (len(items), items["z"]["title"]) == (4001, "Café")


@pytest.mark.parametrize(
    ("dates", "paid"),
    [
        ("", 12),
        ("2026-03-01T00:00+0100/2026-03-05T23:59+0100", 12),
        ("2026-03-02/2026-03-02", 12),
        ("2026-02-01T00:00Z/2026-03-01T23:59Z", 15),
        ("2026-03-02T13:00-0800/2026-03-09T15:30-0800", 15),
        ("2026/03/01 10:00～2026/03/03 9:59", 12),
        ("soon", None),
    ],
)
def test_a_sale_price_counts_within_its_dates(read, dates, paid):
    shipping = "<g:price>4.95 EUR</g:price>"
    row = {
        "shipping": shipping,
        "id": 1,
        "price": "15.00 EUR",
        "sale_price": "12.00 EUR",
        "sale_price_effective_date": dates,
    }
    items, messages = read(merchant(row))
    assert money(items["1"]["price"]) == (paid and f"{paid}.00 EUR")
    assert money(items["1"]["list_price"]) == ("15.00 EUR" if paid == 12 else None)
    assert bool(messages) == (paid is None)


@pytest.mark.parametrize(
    ("header", "cells", "price", "regular"),
    [
        ("price,sale price", "10,0", "10.00 None", None),
        ("price,sale price", "10,11", "10.00 None", None),
        ("Regular price,Sale price,Date sale price ends", "10,8,2026-03-02", "8.00 None", "10.00 None"),
        ("Regular price,Sale price,Date sale price ends", "10,8,1.3.2026", "10.00 None", None),
        ("price,sale price,sale starts", "10,8,2026-03-02 12:01 AM", "8.00 None", "10.00 None"),
        ("price,sale price,sale ends", "10,8,2026-03-02 12:01 AM", "10.00 None", None),
        ("price,sale price,sale ends", "10,8,2026-03-02 12:01 PM", "8.00 None", "10.00 None"),
        ("price,sale price,sale ends", "10,8,2026-03-02 3:00 p.m.", "8.00 None", "10.00 None"),
        ("Price,Compare at price,Currency", "8,10,usd", "8.00 USD", "10.00 USD"),
        ("Preis netto,Preis brutto", "10,11.90", "11.90 None", None),
        ("Price excl. VAT (GBP),RRP", "10,15", "10.00 GBP net", None),
        ("本体価格,仕入価格", "1000円,600", "1000.00 JPY net", None),
        ("price", "2.45075E+03", "2450.75 None", None),
        ("price,currency", "$5.00,CAD", "5.00 CAD", None),
        ("PRICE_VAT,PRICE", "121,100", "121.00 None", None),
        ("price,sale-price,sale-period-start,sale-period-end", "26,19,2026010100,2026011023", "26.00 None", None),
        ("Preis,Angebotspreis,Angebot bis", "26,19,10.01.2026", "26.00 None", None),
        ("価格,セール価格,セール期間", "26,19,3/1～3/5", "19.00 None", "26.00 None"),
        ("Cost price,title", "3,Mug", None, None),
    ],
)
def test_the_price_is_the_one_that_is_paid(read, header, cells, price, regular):
    items, messages = read(f"id,{header}\n1,{cells}\n")
    assert (money(items["1"]["price"]), money(items["1"]["list_price"]), messages) == (price, regular, [])


@pytest.mark.parametrize(
    ("table", "said"),
    [
        ("id,price\n1,1.299\n", 'row 2: column "price": "1.299" can be read in two ways'),
        ("id,price,currency\n1,500,GBp\n", 'its currency "GBp" is not known'),
        ("id,price\n1,-5.00\n", "below zero"),
        ("id,price\n1,#N/A\n", "a spreadsheet's error"),
        ("id,Price (EUR),Price (USD)\n1,10,12\n", '"Price (EUR)" and "Price (USD)" differ'),
    ],
)
def test_a_doubtful_price_is_named_and_not_stored(read, table, said):
    items, messages = read(table)
    assert items["1"]["price"] is None and said in messages[0]


@pytest.mark.parametrize(("other", "amount"), [("12,50", "1299"), ("12.50", "1.299")])
def test_the_other_prices_tell_the_decimal_mark(read, other, amount):
    assert read(f"id;price\n1;1.299\n2;{other}\n")[0]["1"]["price"]["amount"] == Decimal(amount)


@pytest.mark.parametrize(
    ("column", "cell", "stored"),
    [
        ("gtin", "4.9E+12", None),
        ("gtin", "4,90123E+12", None),
        ("gtin", "4901231000000", None),
        ("gtin", "4901234567895", None),
        ("gtin", "4.901234567894E+12", "4901234567894"),
        ("gtin", "4901234567894.0", "4901234567894"),
        ("UPC", "36000291452", "036000291452"),
        ("JAN", "36000291452", "0036000291452"),
        ("ISBN", "306406152", "9780306406157"),
    ],
)
def test_barcodes_that_a_spreadsheet_has_touched(read, column, cell, stored):
    items, messages = read(f"id;title;{column}\n1;Mug;{cell}\n")
    assert items["1"]["gtin"] == stored
    assert [f'row 2: column "{column}"' in one and cell in one for one in messages] == [True] * (stored is None)


def test_a_code_that_only_looks_like_a_figure_stays_as_it_is(read):
    assert read("id,title,sku\n1,Mug,1E+00\n")[0]["1"]["sku"] == "1E+00"


def test_an_id_that_lost_its_digits_makes_no_item(read):
    items, messages = read("id,title\n4.9E+12,Mug\n2,Cup\n")
    assert list(items) == ["2"] and 'row 2: column "id": a spreadsheet has turned' in messages[0]


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("id,title,price\n1,a,1\n2,b,1,299.00\n3,c,1\n", "row 3: it has 4 cells"),
        ('id,title,price\n1,a,1\n2,"b,1\n3,c,1\n', "row 3: a quote is not closed"),
        ("id,title,price,stock\n1,a,1,1\n2,1,in stock\n3,c,1,1\n", "row 3: it has fewer cells"),
        ('id,title,price\n1,a,1\n2,"b,1\n3,TV 24",1\n', "row 3: a quote is not closed"),
        ("id,title,price\n1,a,1\n2,9.50\n3,c,1\n", "row 3: it has fewer cells"),
        ("id,title,price\n1,a,1\n3,c,1\n<b>Fatal error</b>: out of time\n", "row 4: the program that wrote"),
        ("id,title,price\n1,a,1\n2,,\n3,c,1\n", "row 3: it holds nothing but its id"),
        ("id,title,price\n1,a,1\n,b,1\n3,c,1\n", 'row 3: column "id": it is empty'),
        ('{"id": 1, "title": "a"}\n{"id": 2, \n{"id": 3, "title": "c"}\n', "row 2: it is not JSON"),
        (merchant({"id": 1, "title": "a"}, {"id": 2, "title": "b<br>"}, {"id": 3, "title": "c"}), "row 2: its XML"),
        (
            merchant({"id": 1, "title": "a"}, "<g:id>2</g:id><item><g:id>3</g:id><title>c</title>"),
            "row 2: its XML",
        ),
        (
            merchant({"id": 1, "title": "a"}, {"id": 2, "title": "&x;"}, {"id": 3, "title": "c"}).replace(
                "\n", '<!DOCTYPE rss [<!ENTITY x SYSTEM "file:///none">]>'
            ),
            "uses the entity &x;",
        ),
    ],
)
def test_a_bad_row_is_named_and_the_others_load(read, content, said):
    items, (message,) = read(content)
    assert list(items) == ["1", "3"] and said in message


@pytest.mark.parametrize(
    ("content", "more", "said"),
    [
        ("", "", "the feed is empty"),
        ("id,title\n", "", "no rows"),
        ("foo,bar\n1,2\n", "", "Its columns are foo, bar"),
        ("id,bar\n1,2\n", "", "no column is known to hold a title"),
        ("id,title,Material\n1,a,b\n", "fields: {m: {column: materail}}", 'no column "materail". Did you mean'),
        ("<!DOCTYPE html><title>Sign in</title>", "", "a web page"),
        ('[\n{"id": 1}\n]', "", "one JSON document"),
        (b"%PDF-1.7\0\0", "", "none of XML, CSV"),
        (FILES["xlsx"][:2000], "", "cut short or cannot be opened"),
    ],
)
def test_a_file_that_cannot_be_used_says_why(read, content, more, said):
    items, (message,) = read(content, more)
    assert not items and said in message


def test_other_columns_and_own_names(read):
    rows = [["Nr", "Was", "Gewicht kg", "Ab"], ["a", "Mug", 1.25, datetime(2026, 3, 5)]]  # noqa: DTZ001
    more = "fields: {id: {column: nr}, title: {column: WAS}, kg: {column: gewicht_kg, type: number},"
    more += " ab: {column: Ab, type: date}}"
    got = read(workbook(rows), more)[0]["a"]
    assert (got["title"], got["kg"], got["ab"]) == ("Mug", Decimal("1.25"), "2026-03-05")


def test_news_and_variants(read):
    entry = '<entry><id>urn:1</id><title>Closed</title><link rel="edit" href="/e"/><link href="/n/1"/></entry>'
    got = read(f'<feed xmlns="http://www.w3.org/2005/Atom"><id>f</id><title>News</title>{entry}</feed>')[0]["urn:1"]
    assert (got["title"], got["url"], got["sku"]) == ("Closed", "https://partner.example/n/1", None)
    got = read(merchant({"id": 1, "title": "Tee", "item_group_id": "T", "color": "Blue", "size": "M"}))[0]["1"]
    assert (got["group"], got["variant"]) == ("T", "M / Blue")


def test_rows_that_span_blocks_and_cdata_that_holds_their_tag(read):
    rows = [{"id": n, "title": f"<![CDATA[</item>{'x' * 900}]]>"} for n in range(3000)]
    items, messages = read(merchant(*rows))
    assert (len(items), {one["title"] for one in items.values()}, messages) == (3000, {"</item>" + "x" * 900}, [])


def test_sheets_with_one_header_are_all_read(read):
    book = openpyxl.Workbook()
    for name in "ab":
        (sheet := book.create_sheet(name)).append(["id", "title"])
        sheet.append([name, "Mug"])
    book.save(out := io.BytesIO())
    assert list(read(out.getvalue())[0]) == ["a", "b"]


def test_shopifys_export(read):
    header = "Handle,Title,Option1 Value,Variant Inventory Qty,Variant Inventory Policy,Variant Price,Status\n"
    items, messages = read(header + "tee,Tee,S,0,deny,5,active\ntee,,M,0,continue,6,\ntee,,,,,,\nmug,Mug,,1,,9,draft\n")
    assert {key: (one["title"], one["group"], one["variant"], one["in_stock"]) for key, one in items.items()} == {
        "tee/S": ("Tee", "tee", "S", False),
        "tee/M": ("Tee", "tee", "M", True),
    }
    assert messages == []
