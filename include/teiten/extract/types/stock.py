"""The type `stock`: whether the wording says that the item can be ordered now."""

import re

from teiten.errors import UnreadableError
from teiten.extract.text import shortened
from teiten.extract.types.date import MONTH
from teiten.extract.types.number import plain

_WHOLE = {
    **dict.fromkeys(("instock", "limitedavailability", "onlineonly", "instoreonly", "preorder", "presale"), True),
    **dict.fromkeys(("backorder", "onbackorder", "madetoorder", "true", "yes", "ja", "oui", "sí", "sim", "tak"), True),
    **dict.fromkeys(("あり", "有", "有り", "○", "◯", "〇", "◎", "△"), True),
    **dict.fromkeys(("outofstock", "soldout", "discontinued", "reserved", "oos", "false", "no", "nein", "non"), False),
    **dict.fromkeys(("nee", "não", "nie", "nej", "nei", "なし", "無", "無し", "×", "✕", "✖"), False),
}
_AVAILABLE = (
    r"in[ -]stock|available|on hand|auf lager|lagernd|vorrätig|lieferbar|verfügbar|erhältlich|en stock|disponibles?"
    r"|en existencias?|disponibil[ei]|in magazzino|op voorraad|leverbaar|beschikbaar|em (?:stock|estoque)|disponível"
    r"|dostępn[yae]|w magazynie|na stanie|i lager|på lager|tillgänglig|tilgjengelig|tilgængelig|varastossa|saatavilla"
    r"|skladem|skladom|na sklad[eě]|raktáron|készleten|[îi]n stoc|stokta|в наличии|в наявності"
)
_SOLD_OUT = (
    r"out[ -]of[ -]stock|sold[ -]?out|unavailable|discontinued|ausverkauft|vergriffen|épuisée?s?|rupture"
    r"|indisponibles?|agotad[oa]s?|esaurit[oa]|uitverkocht|esgotad[oa]|indisponível|niedostępn[yae]|wyprzedan[yeao]"
    r"|slutsåld|slut (?:i|på) lager|tillfälligt slut|utsolgt|udsolgt|tomt på lager|loppuunmyyty|loppu"
    r"|vyprodáno|vypredané|nedostupn[éýá]|elfogyott|stoc epuizat|tükendi|stokta yok|распродано?|품절"
)
_NOT = r"not|no|none|isn't|nicht|keine?|non|pas|plus|niet|não|nie|inte|ej|ikke|ei|není|nie je|nincs|нет|не|немає"
_BETWEEN = r"longer|currently|yet|mehr|länger|sofort|online|encore|está|esta|è|più|meer|mais|jest|längre|lenger|ole"
_SOON = (
    r"soon|bald|demnächst|in kürze|bientôt|prochainement|próximamente|pronto|presto|binnenkort|em breve|wkrótce|snart"
)
_LATER = (
    r"(?:from|on|starting|as of|in|ab|am|voraussichtlich|à partir d[eu]|dès|le|a partir del?|desde|el|dal|vanaf|od|från"
    r"|fra):? (?:the |dem |den |le |el |[a-zäé]+day,? )?"
    r"(?:\d{1,2}(?:st|nd|rd|th|er|\.)? ?(?:of |de )?MONTH|MONTH\.? \d|\d{1,2}[./]\d{1,2}[./]|\d{4}-\d\d"
    r"|\d\d?/\d\d?\b)\w*"
).replace("MONTH", f"(?:{MONTH})")
_NEARLY = r"almost|nearly|fast|bald|presque|bientôt|casi|quasi|bijna|quase|prawie|nästan|nesten|næsten|snart"
_NO = (
    rf"\b(?:(?:{_NOT}) (?:(?:{_BETWEEN}) ){{0,2}}(?:{_AVAILABLE})|{_SOLD_OUT}"
    rf"|(?:{_SOON}) (?:wieder |weer |de nouveau )?(?:{_AVAILABLE})|(?:{_AVAILABLE}) (?:again )?(?:{_SOON})"
    rf"|(?:{_AVAILABLE}) ?[:?] ?(?:no|nein|non|nee|não|nie|nej|nei|false)"
    rf"|(?:{_AVAILABLE}|back in stock) (?:again |wieder )?{_LATER}|ab [\d.]{{4,10}} (?:wieder )?(?:{_AVAILABLE})"
    r"|back in stock soon|back soon|coming soon|(?:notify|e-?mail) me"
    r"|(?:cannot|can't) be (?:ordered|purchased)|nicht (?:mehr )?bestellbar|(?:nie je"
    r"|není) možné (?:\w+ )?k(?:úpiť|oupit)"
    r"|no stock|hors stock|plus de stock|sin (?:stock|existencias)|fuera de stock"
    r"|no hay (?:stock|existencias)|sem (?:stock|estoque)|fora de (?:stock|estoque)|geen voorraad|brak)\b"
    r"|在庫[ :がは]*(?:切れ?|なし|無し?|ありません|ございません|×)"
    r"|売り?切|品切|完売|欠品|缺[貨货]|售[完罄]|\d日(?:より|から)(?:販売|発売)|入荷待ち|入荷未定|入荷予定"
    r"|再入荷(?! ?在庫)"
    r"|(?:販売|取り?扱い?|受付|生産)を?(?:終了|停止|休止|中止)|廃[番盤]|(?:購入|注文)(?:いただけ|でき)ません"
)
_YES = (
    rf"\b(?:(?:{_NEARLY}|not|nicht) (?:en )?(?:{_SOLD_OUT})|{_AVAILABLE}"
    r"|(?:low|limited) (?:stock|availability)"
    r"|few left|last (?:one|few|items?)|add to (?:cart|basket|bag)|buy now|pre-?order|back-?order(?:ed)?"
    r"|(?:ships|dispatched) (?:in|within|today)|ready to ship|versandfertig|versandbereit|vorbestell\w+"
    r"|in den warenkorb"
    r"|nur noch wenige|ajouter au panier|précommande|derni[eè]re?s (?:articles|pièces)|añadir al carrito"
    r"|hay existencias|últimas unidades|aggiungi al carrello|ultimi pezzi|in winkelwagen|adicionar ao carrinho"
    r"|do koszyka|lägg i varukorg(?:en)?|få kvar)\b"
    r"|在庫[ :がは]*(?:あり(?!ません)|有り?|ございます|わずか|僅か|僅少|少|限り|[○◯〇◎△])"
    r"|残り(?:わずか|僅か|少)|即納|販売中"
    r"|(?:売り?切れ?|完売)(?:間近|次第|注意|必至)|再入荷(?:しました|!)"
    r"|予約(?:受付中|販売|商品)|取り?寄せ"
    r"|(?:カート|かご|カゴ)(?:に入れる|に追加|へ)"
    r"|(?:当日|翌日|即日|日以内に?)(?:発送|出荷)"
)
_UNIT = r"(?:items?|units?|pcs|pieces?|stück|stk\.?|artikel|pièces?|unidades|pezzi|stuks?|szt\.?|st\.?)"
_COUNT = (
    rf"(?<![\d.,])(\d[\d,]*)\+? (?:{_UNIT} )?(?:left|remaining|restante?s?|kvar|igjen|tilbage|{_AVAILABLE})\b"
    rf"|(?:(?:{_AVAILABLE}) ?[:(]|\b(?:stock|quantity|qty|bestand|voorraad|availability) ?:"
    r"|在庫数?[ :]*(?:残り)?|残り|あと"
    r"|\b(?:nur noch|plus que|quedan|nog maar|restam|zostało)\b) ?"
    r"(\d[\d,]*)(?![\d,]| ?(?:[-~/.]\d|日|時間|分|営業|day|tag))"
)
# At one place in the text, "売り切れ間近" must win over "売り切れ", and "in stock: 0" over "in stock".
_HOPEFUL = r"(?=(?:売り?切れ?|完売)(?:間近|次第|注意|必至)|再入荷(?:しました|!))"
_WORDING = re.compile(rf"{_COUNT}|(?P<hopeful>{_HOPEFUL})|(?P<no>{_NO})|(?P<yes>{_YES})")
_PREFIX = re.compile(r"^(?:(?:https?://)?(?:www\.)?schema\.org/|schema:|(?:在庫(?:状況|数)?|stock|availability) ?:?)")


def read_stock(text: str) -> bool:
    """The first phrase decides, since what follows is usually about other shops or other days."""
    folded = " ".join(plain(text).lower().split())
    whole = re.sub(r"[ _]|(?<=\w)-|[.!/]$", "", _PREFIX.sub("", folded))
    if whole in _WHOLE:
        return _WHOLE[whole]
    if whole.isdecimal():
        return bool(whole.strip("0"))
    match = _WORDING.search(folded)
    if match is None:
        raise UnreadableError(f'"{shortened(text)}" does not say whether the item is in stock')
    count = match[1] or match[2]
    return bool(count.strip("0,")) if count else match["no"] is None
