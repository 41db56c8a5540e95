"""Currency signs, and the ISO 4217 codes that they stand for."""

import re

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
    "RON": "lei Lei",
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
THREE_DECIMALS = frozenset({"BHD", "IQD", "JOD", "KWD", "LYD", "OMR", "TND"})
ONLY_AFTER = frozenset({"円", "圓", "元", "원", "ドル", "ユーロ"})

# A sign that begins or ends with a letter must not be part of a longer word.
_LETTER = "[A-Za-zÀ-žА-я]"
_EDGE = f"(?:(?<!{_LETTER})|(?!{_LETTER}))"
SIGN = re.compile(f"{_EDGE}(?:{'|'.join(map(re.escape, sorted([*_NAMED, *_SHARED], key=len, reverse=True)))}){_EDGE}")


def currency_of(signs: list[str], hint: str | None) -> str | None:
    """The currency of a figure with these signs around it: in "$5 CAD" the code decides."""
    for sign in signs:
        if sign in _NAMED:
            return _NAMED[sign]
    if not signs:
        return hint
    alone, possible = _SHARED[signs[0]]
    return hint if hint in possible else alone
