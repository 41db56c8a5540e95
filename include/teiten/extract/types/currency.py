"""Currency signs, and the ISO 4217 codes that they stand for."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection
from functools import cache

_CODES = (
    "AED ARS AUD BDT BGN BHD BRL BYN CAD CHF CLP CNY COP CZK DKK DZD EGP EUR GBP GEL HKD HUF IDR ILS INR IQD ISK JOD "
    "JPY KES KRW KWD KZT LKR LYD MAD MXN MYR NGN NOK NZD OMR PEN PHP PKR PLN QAR RON RSD RUB SAR SEK SGD THB TND TRY "
    "TWD UAH USD UYU VND ZAR"
)
_SIGNS = {
    "AUD": "A$ AU$",
    "BGN": "лв",
    "BRL": "R$",
    "CAD": "C$ CA$ CAN$ CDN$",
    "CHF": "chf SFr Fr.",
    "CNY": "RMB CN¥",
    "CZK": "Kč",
    "DKK": "dkk Dkr",
    "EUR": "€ eur Eur euro Euro EURO euros Euros ユーロ",
    "GBP": "£ gbp",
    "HKD": "HK$",
    "HUF": "Ft",
    "IDR": "Rp",
    "ILS": '₪ NIS ש"ח',
    "INR": "₹",
    "JPY": "円 圓 JP¥ jpy yen Yen YEN",
    "KES": "KSh Ksh",
    "KRW": "₩ 원",
    "KZT": "₸ тг",
    "MXN": "MX$",
    "MYR": "RM",
    "NGN": "₦",
    "NOK": "nok Nkr",
    "NZD": "NZ$",
    "PEN": "S/",
    "PHP": "₱",
    "PLN": "zł Zł ZŁ zl pln",
    "RON": "lei Lei LEI",
    "RUB": "₽ руб Руб рублей р. RUR",
    "SAR": "ر.س",
    "SEK": "sek Skr",
    "SGD": "S$ SG$",
    "THB": "฿ บาท",
    "TRY": "₺ TL",
    "TWD": "NT$",
    "UAH": "₴ грн",
    "USD": "US$ U$S usd",
    "VND": "₫ đ VNĐ",
}
_DOLLARS = ("USD", "CAD", "AUD", "NZD", "SGD", "HKD", "TWD", "MXN", "ARS", "CLP", "COP", "UYU", "BRL")
# Signs that several currencies share: what each means alone, and what a hint can make of it.
_SHARED: dict[str, tuple[str | None, tuple[str, ...]]] = {
    **dict.fromkeys(("$", "ドル", "dollars"), ("USD", _DOLLARS)),
    **dict.fromkeys(("kr", "Kr", "KR", "kroner", "kronor"), (None, ("SEK", "NOK", "DKK", "ISK"))),
    "¥": ("JPY", ("CNY",)),
    "\\": ("JPY", ("KRW",)),  # Shift_JIS has the yen sign where ASCII has the backslash
    "元": ("CNY", ("TWD", "HKD")),
    "Rs": (None, ("INR", "PKR", "LKR")),
}
_NAMED = {code: code for code in _CODES.split()} | {s: code for code, signs in _SIGNS.items() for s in signs.split()}
ONLY_AFTER = frozenset({"円", "圓", "元", "원", "ドル", "ユーロ"})

# A sign that begins or ends with a letter must not be part of a longer word.
_LETTER = "[A-Za-zÀ-žА-я]"
_EDGE = f"(?:(?<!{_LETTER})|(?!{_LETTER}))"
SIGN = re.compile(f"{_EDGE}(?:{'|'.join(map(re.escape, sorted([*_NAMED, *_SHARED], key=len, reverse=True)))}){_EDGE}")
# As shops write them, where that is not the sign that price-parser's table or CLDR's English names have.
_COLLOQUIAL = {
    "AED": "Dh Dhs درهم",
    "AOA": "kwz",
    "BAM": "км",
    "BIF": "Fbu",
    "CNY": "人民币 圆",
    "CVE": "Esc",
    "EGP": "LE L.E جنيه",
    "ERN": "ናቕፋ نافكا",
    "ETB": "ብር",
    "GEL": "ლ ლარი",
    "GNF": "GFr",
    "GBP": "stg",
    "ILS": "ש״ח ש'ח nis",
    "INR": "Re",
    "IQD": "دينار",
    "IRT": "تومان",
    "JOD": "دينار",
    "KES": "KShs",
    "KGS": "с",
    "KWD": "دينار",
    "LKR": "රු ரூ",
    "MAD": "Dh Dhs درهم",
    "MGA": "Ar",
    "MKD": "ден",
    "MMK": "Ks",
    "MZN": "MT",
    "RSD": "дин Dinara",
    "RUB": "Р Rbl",
    "RWF": "FRw RF",
    "SAR": "ريال",
    "SZL": "E",
    "TJS": "ЅM с",
    "TWD": "NT",
    "UAH": "hrn",
    "UZS": "so'm Sʻ S'",
    "VUV": "Vt",
}
_NO_MONEY = {
    "account",
    "code",
    "currency",
    "funds",
    "gold",
    "palladium",
    "platinum",
    "rights",
    "silver",
    "unit",
    "value",
}
_ARABIC_INITIALS = re.compile(r"[ء-ي]\.[ء-ي]")


def currencies_of(signs: list[str]) -> tuple[str | None, Collection[str]]:
    """What a figure with these signs around it is in if nothing else says, and all that it can be in.

    In "$5 CAD" the code decides.
    """
    for sign in signs:
        if sign in _NAMED:
            return _NAMED[sign], (_NAMED[sign],)
    if signs[0] in _SHARED:
        alone, others = _SHARED[signs[0]]
        return alone, {*others, *filter(None, [alone])}
    possible = _rare_signs().get(signs[0].casefold(), set())
    return next(iter(possible)) if len(possible) == 1 else None, possible


def is_rare_sign(word: str) -> bool:
    """One such as R, KM or kn, which is a currency only where nothing else stands beside the figure."""
    folded = word.casefold()
    symbol = len(word) <= 4 and any(unicodedata.category(letter) == "Sc" for letter in word)
    # In lower case, a letter or two is a unit of measure.
    measure = word in ("g", "l", "m", "k", "t", "km", "ft", "lm", "pt", "pts", "db", "ml", "cup", "cups")
    return not measure and (folded in _rare_signs() or symbol or bool(_ARABIC_INITIALS.fullmatch(word)))


@cache
def _rare_signs() -> dict[str, set[str]]:
    from babel import Locale
    from price_parser._currencies import CURRENCIES

    signs = defaultdict(set)
    for code, known in CURRENCIES.items():
        for sign in (code, known["s"], known["sn"], *known.get("sn2", ())):
            signs[unicodedata.normalize("NFKC", sign).strip(".\u200f").casefold()].add(code)
    for code, name in Locale("en").currencies.items():
        if (word := name.split()[-1].casefold()).isalpha() and word not in _NO_MONEY:
            signs[word].add(code)
            signs[f"{word}s"].add(code)
    colloquial = defaultdict(set)
    for code, written in _COLLOQUIAL.items():
        for sign in written.split():
            colloquial[sign.casefold()].add(code)
    return {**signs, **colloquial}
