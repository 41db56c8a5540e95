"""What the visible page says of its product's stock."""

import re
from dataclasses import dataclass

from teiten.extract.auto import words
from teiten.extract.auto.view import VisiblePage
from teiten.extract.shown.names import BADGE, names_of
from teiten.extract.types.stock import is_closed_button, is_disabled, stock_said
from teiten.extract.words import Vocabulary
from teiten.page.markup import Element

_REACH = 1500
_LABEL = (
    "availability|stock(?: status)?|verfügbarkeit|disponibilit[éà]|disponibilidade?|beschikbaarheid|dostępność"
    "|dostupnost|lagerstatus|saatavuus|наличие|在庫(?:状況|数)?|[库庫]存|재고"
)
_CHOICE = re.compile(
    r"^(?:(?:select|choose) (?:a |your )?)?(?:size|größe|taille|talla|taglia|maat|rozmiar|サイズ) ?:?$", re.M
)
_SHORT_LINE = re.compile(r"^.{2,90}$", re.M)
# Wording that is about something else, or about what would happen if the item ran out.
_BESIDE_THE_POINT = re.compile(
    r"\?|\b(?:if|when|wenn|wann|falls|si|image|bild|photo|video|list|delivery|shipping|lieferung|livraison|pick ?-?up"
    r"|collect\w*|stores?|filiale|markt|magasin|tienda|sizes?|colou?rs?|größen?|tailles?|tallas?|reviews?|financ\w+"
    r"|credit|payment|price match|options?|notify|e-?mail|coming soon|brak(?! w maga| na stan| towaru))\b"
    r"|場合|際|店舗|再入荷|次第|ことが"
)


@dataclass(frozen=True, slots=True)
class VisibleStock:
    stated: bool | None
    plainly: bool  # in an element made for it, or on the button
    can_buy: bool
    firmly: bool = False  # close to the product, and the buy button bears it out
    has_choices: bool = False  # of size or colour


def visible_stock(view: VisiblePage, wording: Vocabulary) -> VisibleStock:
    can_buy = any(_works(view, button, wording) for button in view.buttons)
    statements, on_a_closed_button = [], False
    for line in _SHORT_LINE.finditer(view.lower, max(view.anchor - _REACH, 0), view.anchor + 4 * _REACH):
        distance = view.remoteness(line.start())
        if distance > _REACH or (stated := _stated(line[0], wording)) is None or (stated and words.BUY.search(line[0])):
            continue
        element = view.element_at(line.end() - 1)
        close = list(view.close_around(element, 160))
        names = " ".join(map(names_of, close))
        labelled = _is_labelled(view, line)
        plainly = labelled or bool(words.NAMES_STOCK.search(names)) or any(one.tag == "button" for one in close)
        choices = " ".join(names_of(one) for one in close if one.tag != "button")
        of_a_choice = any(one.tag == "label" for one in close) or words.NAMES_CHOICE.search(choices)
        # Themes print their badges on every page, and hide them in a linked style sheet.
        idle_badge = can_buy and not stated and BADGE.search(names)
        in_passing = not plainly and (distance > _REACH / 3 or (stated and len(line[0]) > 50))
        if not (in_passing or idle_badge or (of_a_choice and not stated) or view.in_card(element)):
            statements.append((distance * (1 if plainly else 3), stated, plainly and not of_a_choice, labelled))
            on_a_closed_button |= (
                not (stated or of_a_choice) and distance < _REACH / 3 and any(map(is_closed_button, close))
            )
    if not statements:
        labels = (_stated(button.get("value", "").lower(), wording) for button in view.buttons)
        sold_out = not can_buy and False in labels
        return VisibleStock(False if sold_out else None, sold_out, can_buy, has_choices=can_buy and _has_choices(view))
    distance, stated, plainly, labelled = min(statements)
    if stated and not can_buy and on_a_closed_button:
        return VisibleStock(False, True, False, True)  # the line is one that the shop no longer updates
    if not stated and distance < _REACH and not any(map(view.says_buy, view.buttons)):
        can_buy = False  # what only its class calls a buy button may be there for something else
    # "Availability: Out Of Stock" is the shop's own word, though its button may take back orders.
    firmly = (stated == can_buy or (labelled and not stated)) and (
        distance < _REACH / 3 if plainly else bool(view.buttons) and not can_buy
    )
    return VisibleStock(stated, plainly, can_buy, firmly)


def _has_choices(view: VisiblePage) -> bool:
    return bool(_CHOICE.search(view.lower, view.anchor, max(view.spans[view.buttons[0]][0], view.anchor)))


def _is_labelled(view: VisiblePage, line: re.Match[str]) -> bool:
    above = view.lower[max(line.start() - 25, 0) : max(line.start() - 1, 0)].rpartition("\n")[2]
    return bool(re.match(f"(?:{_LABEL}) ?:", line[0]) or re.fullmatch(f"(?:{_LABEL}) ?:?", above))


def _stated(line: str, wording: Vocabulary) -> bool | None:
    first = re.split(r"[.!。]\s?", line)[0]
    if (
        _BESIDE_THE_POINT.search(first)
        or not re.search(r"[^\W\d]{4}|[ぁ-힣]{2}", line)
        or line in ("true", "false", "nein")
    ):
        return None
    return stock_said(first if _BESIDE_THE_POINT.search(line) else line, wording)


def _works(view: VisiblePage, button: Element, wording: Vocabulary) -> bool:
    label = view.text_in(button) or button.get("value", "")
    near = view.spans[button][0] - view.anchor < (10 if len(view.buttons) == 1 else 4) * _REACH
    return near and not (is_disabled(button) or _stated(label.lower(), wording) is False)
