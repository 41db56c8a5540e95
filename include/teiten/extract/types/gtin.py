"""The type `gtin`: a barcode whose check digit is right."""

import re
from collections.abc import Iterator

from stdnum import ean, isbn

from teiten.errors import UnreadableError
from teiten.extract.text import shortened
from teiten.extract.types.number import plain

_CODE = re.compile(r"(?<![0-9A-Za-z])(?<!ISBN-)(?<!EAN-)(?<!GTIN-)\d(?:[ -]?\d){6,13}(?:-?X)?(?![0-9A-Za-z])")


def gtins_in(text: str) -> Iterator[str]:
    """EAN, JAN and UPC as their digits, and an ISBN as its thirteen."""
    for written in _CODE.findall(re.sub("(?<=ISBN|.JAN|.EAN|.UPC)(?=\\d{8})", " ", " " + plain(text).upper())):
        for code in dict.fromkeys((re.sub("[ -]", "", written), *written.split())):
            if len(code) == 10 and isbn.is_valid(code):
                yield str(isbn.to_isbn13(code))
            elif code.isdecimal() and len(set(code)) > 1 and ean.is_valid(code):
                yield code


def stated_gtin(*values: object) -> str | None:
    """The first that one of these values in a page's data is. A long text is no code."""
    texts = (str(value) for value in values if value)
    return next((code for text in texts if len(text) < 30 for code in gtins_in(text)), None)


def read_gtin(text: str) -> str:
    codes = {code.zfill(14): code for code in reversed(list(gtins_in(text)))}
    if len(codes) != 1:
        trouble = "several barcodes; pick one with a regex" if codes else "no barcode whose check digit is right"
        raise UnreadableError(f'"{shortened(text)}" holds {trouble}')
    return codes.popitem()[1]
