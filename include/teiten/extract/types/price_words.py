"""The words beside a figure that say what kind of amount it is. They are matched in lower case."""

import re


def _before(words: str, japanese: str = "(?!)") -> re.Pattern[str]:
    return re.compile(rf"(?:(?<![^\W\d])(?:{words})|{japanese})(?: ?\([^()]*\))?[\s:.】\]]*\Z")


_MEASURE = r"(?:kg|kilo\w*|g|gr|mg|l|lt|ltr|lit(?:er|re|ro)|ml|cl|m|sqm|cm|meter|metre|oz|fl\.? ?oz|lb|ft|sq\.? ?ft)"
_PIECE = r"(?:count|ct|unit|item|each|ea|piece|pc|st|stk|stück|stuk|pièce|unité|ud|unidad|pz|szt)"
_MONTH = r"(?:mo|month|monat|mois|mes|mese|maand|mês|mies|mån|md|mnd)"
_TAX = r"(?:vat|tax(?:es)?|gst|mwst|ust|tva|iva|btw|moms|mva|alv|dph|kdv|pvn|pvm|áfa|ндс|пдв)"

FORMER = _before(
    r"was|were|(?:list|regular|original|old|retail|previous|normal)(?: price)?|reg|rrp|msrp|srp|compare at(?: price)?"
    r"|uvp|statt|vorher|bisher|ehemals|(?:alter|regulärer|normaler) preis|normalpreis|avant|au lieu de|ancien prix"
    r"|prix (?:initial|habituel|normal|conseillé|barré)|antes|pvpr|precio (?:anterior|habitual|original)|prima|anziché"
    r"|invece di|prezzo (?:di listino|precedente|consigliato)|adviesprijs|normale prijs|preço (?:anterior|normal)"
    r"|cena (?:regularna|katalogowa)|było|ord\.? ?pris|ordinarie(?: pris)?|tidigare|før(?:pris)?|normalpris|ennen",
    r"(?:通常(?:販売)?(?:価格)?|定価|参考価格|希望小売価格|元値|旧価格)(?: ?[(]?税[込抜別]み?)?",
)
CURRENT = _before(
    r"now(?: only)?|(?:sale|our|special|current|offer) price|sale|jetzt(?: nur)?|nur|verkaufspreis|maintenant"
    r"|prix (?:soldé|promotionnel)|ahora|precio de oferta|ora|adesso|nu|voor|por|agora|teraz|nå|nyt",
    r"(?:特価|セール価格|特別価格|販売価格|sale価格|[→⇒]|[-=]>)(?: ?[(]?税[込抜別]み?)?",
)
ASIDE_BEFORE = _before(
    r"(?:you )?sav(?:e|ings?)(?: up to| of)?|discount|(?<!free )(?:shipping|delivery|postage)|plus"
    r"|deposit|sparen(?: sie)?|spare|du sparst"
    r"|ersparnis|rabatt?|versand(?:kosten)?|zzgl|pfand|[ée]conomisez|[ée]conomie|remise|dont"
    r"|[ée]co-?part\w*|livraison|frais de port|ahorras?|ahorro|descuento|envío|risparmi[ao]?|sconto|spedizione|bespaar"
    r"|korting|verzendkosten|poupe|economize|frete|oszczędzasz|dostawa|spara?|frakt|fragt|säästä",
    r"送料(?:一律|別)?|手数料|消費税(?:額|等)?|うち税|内税|\(税|値引き?|割引|\+",
)
ASIDE_AFTER = re.compile(
    r" ?(?:(?:off|discount|cashback|rabatt?|gespart|pfand|de (?:remise|réduction|descuento|desconto)"
    r"|di sconto|korting)\b"
    r"|引き?|オフ|お得|割引|値引|相当|分|還元|クーポン)"
)
RATE_BEFORE = re.compile(
    r"(?:(?:あたり|当たり?|単価|月々|grundpreis|unit price|jämförpris|jmf\.? ?pris)[ :]*約?"
    rf"|\b{_MEASURE} ?=|\d ?x(?: de)?) ?\Z"
)
RATE_AFTER = re.compile(
    r"[ *]*(?:/|per\b|pro\b|je\b|par\b|le\b|por\b|al\b|pr\b\.?|za\b) ?[\d.,]* ?"
    rf"(?:(?:{_MEASURE}|{_PIECE}|{_MONTH})\b|[個本枚袋月])| (?:each|ea)\b"
)
THRESHOLD_BEFORE = _before(r"over|above|orders? of|über|dès|(?:versandkostenfrei|kostenloser versand) ab")
THRESHOLD_AFTER = re.compile(r" ?(?:\(税[込抜別]\))?(?:以上|未満|or more\b)")
WITH_TAX = re.compile(
    r"税込|込み|総額|\b(?:in[ck]l?(?:uding|usive|usief|\.)?|with|con|com|med|z|s|с|ar|su|cu"
    rf"|sis\.?) ?(?:\d+ ?% ?)?{_TAX}\b"
    rf"|\b{_TAX} (?:in[ck]l|compris)|\bttc\b|\bbrutto\b"
)
WITHOUT_TAX = re.compile(
    r"税抜|税別|本体|\+ ?(?:消費)?税|(?:\b(?:ex[ck]?l?(?:uding|usive|usief)?|zzgl|plus|ohne|hors|sin|sem|senza"
    r"|bez|без|fără|eks"
    rf"|ekskl|uten|utan|uden|before)\.?|\+) ?(?:\d+ ?% ?)?{_TAX}\b|\b{_TAX} (?:e[xs]cl|no incl)|\bht\b|\bnetto\b"
)
RANGE = re.compile(r" ?(?:\([^()]*\))? ?(?:[-–—~]|to|bis|à|a|tot|do|till?|から) ?")
FREE = re.compile(r"(?:free|無料|gratis|grátis|gratuit[oe]?|kostenlos)!?")
# All that may stand beside a figure with no currency, if it is to be a price and not a count or a date.
PRICE_ONLY = re.compile(
    r"\b(?:(?:sale |our )?price|preis|prix|precio|prezzo|prijs|preço|cena|pris|hinta|from|ab|desde|da|vanaf|od|fra|från"
    r"|à partir de|now|only|nur)\b|(?:販売|本体|特別|セール)?価格|お?値段|特価|料金"
)
