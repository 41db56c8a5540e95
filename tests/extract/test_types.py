from contextlib import nullcontext, suppress
from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from teiten.config.words import Words
from teiten.errors import UnreadableError
from teiten.extract.hints import Hints
from teiten.extract.shown.text import without_struck
from teiten.extract.types.date import read_date
from teiten.extract.types.gtin import read_gtin
from teiten.extract.types.number import read_integer, read_number
from teiten.extract.types.price import read_price
from teiten.extract.types.stock import read_stock
from teiten.extract.words import vocabulary
from teiten.page.markup import parse

PRICES = {
    "４，５００円": "4500 JPY",
    "3万500円": "30500 JPY",
    "1億2,000万円": "120000000 JPY",
    "1.5万円": "15000 JPY",
    "3千万円": "30000000 JPY",
    "\\2,200": "2200 JPY",
    "¥2,200-": "2200 JPY",
    "税抜2,000円 税込2,200円": "2200 JPY",
    "2,200円(税込) 2,000円(税抜)": "2200 JPY",
    "2,000円（税込 2,200）": "2200 JPY",
    "2,200円(本体2,000円+税)": "2200 JPY",
    "2,200円(うち消費税200円)": "2200 JPY",
    "2,200円 (税込) 送料500円 22ポイント": "2200 JPY",
    "通常価格 3,000円(税込3,300円) 特価 2,000円(税込2,200円)": "2200 JPY",
    "3,000円→2,200円(税込)": "2200 JPY",
    "500円引き 2,200円": "2200 JPY",
    "6本 2,400円 (1本あたり400円)": "2400 JPY",
    "1,000円～2,000円(税込)": "1000 JPY",
    "2,200(税込)": "2200",
    "Was $30.00 Now $24.50 Save $5.50 (18%)": "24.50 USD",
    "£10.00 ex VAT £12.00 inc VAT": "12.00 GBP",
    "£10.00 + VAT (£12.00)": "12.00 GBP",
    "$24.50 + $5 shipping": "24.50 USD",
    "$24.50 Free shipping over $50": "24.50 USD",
    "$24.50 Free shipping over $50, otherwise $3.95": "24.50 USD",
    "$24.50 CAD": "24.50 CAD",
    "CAD $24.50": "24.50 CAD",
    "$10 - $20": "10 USD",
    "10-20 €": "10 EUR",
    "Pack of 2 €5.00": "5.00 EUR",
    "$.99": "0.99 USD",
    "€10 (£8.50)": "10 EUR",
    "3,49 € (6,98 €/kg) inkl. 19% MwSt.": "3.49 EUR",
    "1 kg = 6,98 € 3,49 €": "3.49 EUR",
    "UVP 2.499,- € 1.999,- €": "1999 EUR",
    "10,00 € HT 12,00 € TTC": "12.00 EUR",
    "19€99": "19.99 EUR",
    "2\u202f345,60 zł": "2345.60 PLN",
    "R$ 1.200,50 ou 10x de R$ 120,05": "1200.50 BRL",
    "Fr. 1'250.–": "1250 CHF",
    "kr. 1.299,00": "1299.00",
    "1 299:-": "1299",
    "₹1,23,456": "123456 INR",
    "BHD 1.250": "1.250 BHD",
    "Price: 24.5": "24.5",
    "¥980 100pt": "980 JPY",
    "No.12 100円": "100 JPY",
    "$19 250 ml": "19 USD",
    "5 EUROPE EUR 7": "7 EUR",
    "Free": "0",
    "1 450 Р": "1450 RUB",
    "120,00 kn": "120.00 HRK",
    "45,50 KM": "45.50 BAM",
    "R 349.00": "349.00 ZAR",
    "250,000 تومان": "250000 IRT",
    "8.00/each": "8.00",
    "12€ 49": "12.49 EUR",
    "12 € 49 Stück": "12 EUR",
    "64, 90 TL": "64.90 TRY",
    "From 15 to 40 €": "15 EUR",
    "19.990000000000002": "19.99",
    "1000.0000000000001": "1000",
}


@pytest.mark.parametrize(("text", "wanted"), PRICES.items())
def test_the_price_is_the_one_a_buyer_pays(text, wanted):
    price = read_price(text)
    assert f"{price['amount']} {price['currency'] or ''}".strip() == wanted


@pytest.mark.parametrize(
    "text",
    [
        "Ask us",
        "Ships in 3 days",
        "500 g",
        "2 km",
        "5 stars",
        "SKU 123",
        "12 個",
        "30% off",
        "$20 $15",
        "$20 $15 incl. tax",
        "-$5",
        "1.2.3 €",
        "$1" + "0" * 15,
    ],
)
def test_a_price_is_never_guessed(text):
    with pytest.raises(UnreadableError):
        read_price(text)


@pytest.mark.parametrize(
    ("text", "hint", "currency"),
    [("$5", "AUD", "AUD"), ("$5", "EUR", "USD"), ("5 kr", "NOK", "NOK"), ("5", "EUR", "EUR"), ("£5", "EUR", "GBP")],
)
def test_the_hint_decides_only_what_the_page_leaves_open(text, hint, currency):
    assert read_price(text, hints=Hints(hint))["currency"] == currency


def test_the_decimal_option_decides_and_is_enforced():
    assert read_price("1,789 €", ",")["amount"] == Decimal("1.789")
    with pytest.raises(UnreadableError, match="decimal mark"):
        read_price("1,78 €", ".")


def test_numbers_are_read_among_words():
    assert [read_integer(text) for text in ("残り３点", "1.200 Stück", "1.2万件", "-4", "A-4")] == [
        3,
        1200,
        12000,
        -4,
        4,
    ]
    assert [str(read_number(text)) for text in ("1.250 kg", "1,250", "0,125", "45 m²")] == [
        "1.250",
        "1250",
        "0.125",
        "45",
    ]


@pytest.mark.parametrize("text", ["none", "2.5", "3 of 5", "12k"])
def test_an_integer_is_never_guessed(text):
    with pytest.raises(UnreadableError):
        read_integer(text)


IN_STOCK = """In stock (7 available)|Only 3 left|https://schema.org/InStock|PreOrder|Almost sold out|10 in stock
In stock. Not available for pickup|在庫あり|在庫：○|残り2点|売り切れ間近|再入荷しました
Sofort lieferbar|En stock|Disponible
Op voorraad|Dostępny|Finns i lager|Availability: 4|In stock (0-2 days)
Back in stock|Pre-order now|予約受付中|Vorbestellbar|Lieferbar in 2-3 Tagen|Skladem > 5 ks|Na objednávku|有货|現貨
재고 있음
품절 임박|Varastossa|På lager|Pronta entrega|Disponibilità immediata|In stock. Notify me of price drops|残りわずか
Nur noch 2"""
SOLD_OUT = """Out of stock|0 in stock|In stock: 0|Available: no|http://schema.org/OutOfStock|No longer available
Notify me when available|Currently unavailable|Available soon|在庫なし|在庫がありません|在庫数：0|完売しました
再入荷待ち|×
Nicht mehr lieferbar|Rupture de stock|No disponible|Non disponibile|Niet op voorraad|Niedostępny|Ej i lager|SOLD OUT
Pre-order closed|Pre-orders have ended|Pre-order sold out|Pre-order not available|予約販売は終了しました|予約受付終了
예약 마감
Vorbestellung beendet|Précommande terminée|Preventa cerrada|Preordini chiusi|预售已结束|Due in stock next month
Benachrichtigen Sie mich, sobald der Artikel lieferbar ist|Pronto volverá a estar disponible|Bientôt de retour en stock
Prévenez-moi dès que ce produit est disponible|Avvisami quando disponibile|Tornerà presto disponibile
Binnenkort weer leverbaar
Avise-me quando estiver disponível|Powiadom o dostępności|Wkrótce dostępny|Není skladem|Snart åter i lager|Ikke på lager
Forventes på lager|Ei varastossa|暂时缺货|没有货|재입고 알림|We'll email you when it's back in stock
Expected in stock in March
Will be available soon|Back in stock soon|Derzeit nicht auf Lager|Actuellement indisponible|Temporarily out of stock"""


@pytest.mark.parametrize(("texts", "wanted"), [(IN_STOCK, True), (SOLD_OUT, False)], ids=["in", "out"])
def test_stock_wording_is_read_with_its_negations(texts, wanted):
    assert [text for text in texts.replace("\n", "|").split("|") if read_stock(text) is not wanted] == []


@pytest.mark.parametrize("text", ["Availability", "Ask in store", "在庫"])
def test_stock_is_never_guessed(text):
    with pytest.raises(UnreadableError):
        read_stock(text)


def test_a_sites_own_words_for_stock_come_first():
    words = vocabulary(Words(out_of_stock="Available on request", in_stock="Ask in store"))
    assert [read_stock(text, words) for text in ("Available on request", "Ask in store", "Available")] == [
        False,
        True,
        True,
    ]


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("JAN: 4902370545821", "4902370545821"),
        ("ＪＡＮ４９０２３７０５４５８２１", "4902370545821"),
        ("7 30143 31271 4", "730143312714"),
        ("ISBN-13: 978-0-306-40615-7", "9780306406157"),
        ("ISBN 0-306-40615-2", "9780306406157"),
        ("4902370545822", None),
        ("0000000000000", None),
        ("4902370545821, 730143312714", None),
    ],
)
def test_a_barcode_needs_its_check_digit(text, code):
    with nullcontext() if code else pytest.raises(UnreadableError):
        assert read_gtin(text) == code


@pytest.mark.parametrize(
    "text",
    [
        "2024-03-15T23:00:00+09:00",
        "発売日：２０２４年３月１５日(金)",
        "令和6年3月15日",
        "R6.3.15",
        "Friday, March 15th, 2024",
        "15. März 2024",
        "15 de marzo de 2024",
        "15 marca 2024",
        "15-Mar-2024",
        "15.03.2024",
        "15/03/2024",
        "3/15/2024",
    ],
)
def test_dates_are_read_as_written(text):
    assert read_date(text) == date(2024, 3, 15)


@pytest.mark.parametrize("text", ["01/02/2024", "2024-02-30", "March 2024", "15/03/24", "2024/1/1 - 2024/1/5"])
def test_a_date_is_never_guessed(text):
    with pytest.raises(UnreadableError):
        read_date(text)


@given(st.lists(st.sampled_from([*"0159.,' -/:()$€円万千%٣²", "税込", "was", "kr", "令和", "年", "USD", "may"])))
def test_any_text_gives_a_value_or_is_unreadable(parts):
    for read in (read_price, read_integer, read_number, read_stock, read_date):
        with suppress(UnreadableError):
            assert read("".join(parts)) is not None


@pytest.mark.parametrize(
    ("text", "in_stock"),
    [
        ("Available from 3 March", False),
        ("In stock on March 3, 2027", False),
        ("Lieferbar ab 03.03.2027", False),
        ("Disponible à partir du 3 mars", False),
        ("Available from 3 sellers", True),
        ("Available in 3 colours", True),
        ("Pre-order: available from 3 March", True),
    ],
)
def test_stock_that_is_promised_for_a_date_is_not_there_yet(text, in_stock):
    assert read_stock(text) is in_stock


@pytest.mark.parametrize(
    "markup",
    [
        '<i class="old-price">$30</i> <i>$24</i>',
        '<i class="was">$30</i> <i class="regular-price">$24</i>',
        '<i>$24</i> <i class="price__compareAt">$30</i>',
        '<b class="price--compare"><s>$30</s> $24</b>',
        '<i class="has-old-price">$24</i>',
    ],
)
def test_a_price_that_its_class_strikes_out_is_ignored(markup):
    assert read_price(without_struck(parse(f"<p>{markup}</p>".encode())))["amount"] == 24
