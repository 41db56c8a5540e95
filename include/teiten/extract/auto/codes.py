"""A product's code and brand outside structured data: beside a label, in the markup, or in the address."""

import re
from collections import Counter
from collections.abc import Iterator
from urllib.parse import unquote

from teiten.extract.auto import words
from teiten.extract.auto.view import VisiblePage
from teiten.extract.shown.cards import addresses_of
from teiten.extract.shown.names import is_aside, names_of
from teiten.extract.types.gtin import gtins_in
from teiten.page.document import Page

_REACH = 12_000
_CODE = r"[A-Za-z0-9](?:[A-Za-z0-9_./-]{0,38}[A-Za-z0-9])?"
_CODE_AFTER = re.compile(rf"([ .:#°º】\]–-]*)\n?[ :#]*({_CODE}(?: [A-Z0-9-]{{1,12}}(?= [A-Z0-9]|$)){{0,3}})", re.M)
_DIGITS_AFTER = re.compile(r"[ .:#】\])–-]*\n?[ :#]*(\d[\d -]{6,20}X?)")
_NAME_AFTER = re.compile(r"(?: ?[:】]\s?|\n:?\s?)([^\n:|]{2,40})(?=$| \|)", re.M)
_KEY_BEFORE = re.compile(r"""([\w-]{1,40})\\?["']?\s{0,3}[:=]\s{0,3}\[?\\?["']?\Z""")
_NAMES_A_CODE = re.compile(r"(?:id|sku|no|code|num|number|ref)s?$|^value$|^data-", re.I)
_NAMES_ANOTHER = re.compile(r"cat|store|shop|site|brand|page|session|lang|campaign|utm|colou?r|size|type", re.I)
_PRODUCT_ID = re.compile(r"(?:product|prod|item|goods|article)s?[-_]?(?:id|no|code)|pid|add-to-cart|product", re.I)
_SKU_ATTRIBUTES = ("data-sku", "data-product-sku", "data-product-code", "data-item-number")


def is_code(text: str) -> bool:
    return 0 < len(text) <= 64 and text.lower() not in ("n/a", "na", "none", "null", "undefined", "0", "-", "sku")


def _after(view: VisiblePage, label: re.Pattern[str], value: re.Pattern[str]) -> Iterator[tuple[re.Match[str], bool]]:
    """What follows each use of a label, the nearest to the product first, and whether the label starts its line."""
    labels = label.finditer(view.lower, max(view.anchor - 400, 0), view.anchor + _REACH)
    for found in sorted(labels, key=lambda found: view.remoteness(found.start())):
        before = view.lower[max(found.start() - 20, 0) : found.start()]
        match = value.match(view.text, found.end())
        anothers = label is words.SKU or label is words.MODEL or label is words.BRAND
        if (
            match
            and not (anothers and words.NOT_THE_SHOPS.search(before))
            and not view.in_card(view.element_at(found.start()))
        ):
            yield match, before[-1:] in "\n【"


def labelled_codes(view: VisiblePage, label: re.Pattern[str]) -> list[str]:
    codes = []
    for match, starts_line in _after(view, label, _CODE_AFTER):
        code, marked = match[2], bool(match[1].strip())
        alone = view.text[match.end() : match.end() + 1] in "\n"
        like_a_code = (re.search(r"\d", code) or (code.isupper() and alone)) and len(code) > 2 and is_code(code)
        if like_a_code and (marked or starts_line or alone):
            codes.append(code if alone else code.split()[0])
    return codes


def labelled_gtin(view: VisiblePage) -> str | None:
    """Several different ones are those of variants, or of other products."""
    found = [code for match, _ in _after(view, words.GTIN, _DIGITS_AFTER) for code in gtins_in(match[1])]
    return found[0] if len({code.zfill(14) for code in found}) == 1 else None


def labelled_brand(view: VisiblePage) -> str | None:
    for match, starts_line in _after(view, words.BRAND, _NAME_AFTER):
        in_table = any(one.tag in ("td", "dd") for one in view.close_around(view.element_at(match.start(1)), 45))
        if starts_line and (in_table or match[0].lstrip()[0] in ":】"):
            return match[1].strip()
    return None


def marked_codes(view: VisiblePage) -> Iterator[str]:
    """In elements and attributes that are named for a SKU."""
    for element, (start, end) in view.spans.items():
        if element.attrib and view.remoteness(start) < 1500:
            named = end - start < 42 and words.NAMES_SKU.search(names_of(element))
            given = next(filter(None, map(element.get, _SKU_ATTRIBUTES)), "")
            if element.tag == "input" and element.get("name", "").lower() == "sku":
                given = element.get("value", "")
            code = view.text_in(element) if named and re.search(r"\d", view.text_in(element)) else given
            if re.fullmatch(_CODE, code) and is_code(code) and not view.in_card(element):
                yield code


def code_in_address(page: Page) -> str | None:
    """A part of the address that the page also gives as the value of some id, in an attribute or a script."""
    candidates: list[str] = []
    for url in page.memo(addresses_of):
        path, _, query = url.split("/", 3)[-1].partition("?")
        if not url.startswith("http"):
            continue
        pairs = (pair.partition("=") for pair in query.split("&"))
        candidates += [unquote(value) for key, _, value in pairs if key == "id" or _PRODUCT_ID.fullmatch(key)]
        for segment in reversed(path.strip("/").split("/")[-3:]):
            stem = re.sub(r"\.[a-z]{1,5}$", "", unquote(segment))
            candidates += [stem] * (stem.count("-") < 3 and not re.search("[a-z]{4}", stem))
            candidates += reversed([part for part in re.split(r"[-_,.+]", stem) if len(part) > 4])
            candidates += reversed(re.findall(r"\d{5,}", stem))
    coded = [code for code in dict.fromkeys(candidates) if re.fullmatch(_CODE, code) and re.search(r"\d", code)]
    given = (_posted_like(code, page) or (code if _is_given_as_id(code, page.text) else None) for code in coded[:12])
    return next((code for code in given if code and len(code) > 3), None)


def _posted_like(code: str, page: Page) -> str | None:
    """A canonical address names one variant or their parent. The forms post the variant that is on show."""
    if len(code) < 8 or code.isdecimal():
        return None
    values = (field.get("value", "") for field in page.tree.iter("input") if field.get("type") == "hidden")
    alike = Counter(one for one in values if len(one) == len(code) and one[:2] == code[:2] and one.isalnum())
    return alike.most_common(1)[0][0] if alike else None


def _is_given_as_id(code: str, source: str) -> bool:
    position = -1
    for _ in range(100):
        if (position := source.find(code, position + 1)) < 0:
            break
        key = _KEY_BEFORE.search(source, max(position - 50, 0), position)
        whole = not re.match(r"[\w-]", source[position + len(code) : position + len(code) + 1])
        if key and whole and _NAMES_A_CODE.search(key[1]) and not _NAMES_ANOTHER.search(key[1]):
            return True
    return False


def code_in_form(page: Page) -> str | None:
    """The id that the page's forms post, if they agree on one."""
    fields = (field for field in page.tree.iter("input", "button") if _PRODUCT_ID.fullmatch(field.get("name", "")))
    values = {value for field in fields if (value := field.get("value", "")) and not is_aside(field)}
    return (
        values.pop() if len(values) == 1 and all(re.fullmatch(_CODE, one) and is_code(one) for one in values) else None
    )
