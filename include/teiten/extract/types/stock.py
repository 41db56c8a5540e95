"""The type `stock`: whether the wording says that the item can be ordered now."""

import re
from functools import cache, lru_cache

from teiten.errors import UnreadableError
from teiten.extract.text import shortened
from teiten.extract.types.date import MONTH
from teiten.extract.types.number import plain
from teiten.extract.words import BUNDLED, Vocabulary
from teiten.page.markup import Element

_IN_DATA = {
    **dict.fromkeys(("instock", "limitedavailability", "onlineonly", "instoreonly", "preorder", "presale"), True),
    **dict.fromkeys(("backorder", "onbackorder", "madetoorder", "true"), True),
    **dict.fromkeys(("outofstock", "soldout", "discontinued", "reserved", "oos", "false"), False),
}
_PREFIX = re.compile(r"^(?:(?:https?://)?(?:www\.)?schema\.org/|schema:|(?:在庫(?:状況|数)?|stock|availability) ?:?)")
_SENTENCE_END = re.compile(r"[!?。;|\n]|(?<=[^\W\d]{3})\.(?: |$)")
_NUMBER = r"(\d[\d,]*)(?![\d,]| ?(?:[-~/.]\d|日|時間|分|営業|day|tag|[$€£%円]))"
_UNIT = r"(?:items?|units?|pcs|pieces?|stück|stk\.?|artikel|pièces?|unidades|pezzi|stuks?|szt\.?|st\.?|ks|kpl)"
_REACH = 80
_MODIFIERS = ("negated", "later", "nearly", "ended")


class _Wording:
    def __init__(self, words: Vocabulary) -> None:
        there = words.anywhere("in_stock")
        count = (
            rf"(?<![\d.,])(\d[\d,]*)\+? ?(?:{words.after('count')}|(?<= )(?:{_UNIT} )?(?:{there}))"
            rf"|(?:(?:{there}) ?[:(]|{words.before('count')})[ :]*{_NUMBER}"
        )
        self._own = re.compile(f"(?P<no>{words.own.anywhere('out_of_stock')})|{words.own.anywhere('in_stock')}")
        kinds = (
            f"(?P<out_of_stock>{words.anywhere('out_of_stock')})|(?P<pre_order>{words.anywhere('pre_order')})|{there}"
        )
        self._statement, self._words = re.compile(f"{count}|{kinds}"), words
        self._before = {kind: re.compile(rf"(?:{words.before(kind)})[ -]*\Z") for kind in _MODIFIERS}
        self._after = {kind: re.compile(f" ?(?:{words.after(kind)})") for kind in _MODIFIERS}
        self._around = [
            (re.compile(rf"(?:{one}) ?\Z"), re.compile(f" ?(?:{other})")) for one, other in words.around("later")
        ]
        self.read = lru_cache(maxsize=4096)(self._read)

    def _read(self, text: str) -> bool | None:
        """The first statement decides, since what follows is usually about other shops or other days."""
        if own := self._own.search(text):
            return own["no"] is None
        whole = re.sub(r"[ _]|(?<=[^\W\d])-|[.!/]$", "", _PREFIX.sub("", text))
        if whole in _IN_DATA or whole.isdecimal():
            return _IN_DATA.get(whole, bool(whole.strip("0")))
        for kind, answer in (("affirmative", True), ("negative", False)):
            if self._words.pattern(kind).fullmatch(whole):
                return answer
        if not (found := self._statement.search(text)):
            return None
        before = _SENTENCE_END.split(text[max(found.start() - _REACH, 0) : found.start()])[-1]
        after = _SENTENCE_END.split(text[found.end() : found.end() + _REACH])[0]

        def said(*kinds: str) -> bool:
            return any(self._before[kind].search(before) or self._after[kind].match(after) for kind in kinds)

        if count := found[1] or found[2]:
            return bool(count.strip("0,")) and not (
                said("later") or re.match(rf"(?:st|nd|rd|th|\.)? ?(?:{MONTH})", after)
            )
        if found["out_of_stock"]:
            return said("nearly") or self._takes_orders(after)
        if found["pre_order"]:
            return not (said("negated", "later", "ended") or self._is_refusal(after))
        if said("negated"):
            return self._takes_orders(after)
        return not (said("later") or any(a.search(before) and b.match(after) for a, b in self._around))

    def _takes_orders(self, rest: str) -> bool:
        """Of the words after "out of stock", which may go on with "available to back order"."""
        found = self._words.pattern("pre_order").search(rest)
        refused = found and re.search(f"{self._words.anywhere('out_of_stock')}|{self._words.before('negated')}", rest)
        return bool(found and not refused and self.read(rest[found.start() :]))

    def _is_refusal(self, rest: str) -> bool:
        """Of the words after "pre-order". A date is when it ships, and so is none."""
        found = self._statement.search(rest[:30])
        return bool(
            found
            and ((found["out_of_stock"] and found.start() < 6) or self._before["negated"].search(rest[: found.start()]))
        )


@cache
def _wording(words: Vocabulary) -> _Wording:
    return _Wording(words)


def stock_said(text: str, words: Vocabulary = BUNDLED) -> bool | None:
    return _wording(words).read(" ".join(plain(text[:2000]).lower().split()))


def read_stock(text: str, words: Vocabulary = BUNDLED) -> bool:
    if (said := stock_said(text, words)) is None:
        raise UnreadableError(f'"{shortened(text)}" does not say whether the item is in stock')
    return said


def is_disabled(element: Element) -> bool:
    return "disabled" in (*element.attrib, *element.get("class", "").split()) or element.get("aria-disabled") == "true"


def is_closed_button(element: Element) -> bool:
    """Not one that only waits for a size to be chosen."""
    if element.tag != "button" and not (element.tag == "input" and element.get("type") in ("submit", "image")):
        return False
    unchosen = "ancestor::form[1]//select[not(option[@selected])]/option[1][@value='']"
    return is_disabled(element) and not element.xpath(unchosen)
