"""What a list page says about its list: which links turn the page, and how many items there are in all."""

import re
from collections.abc import Iterator
from itertools import islice

from teiten.page.document import Page
from teiten.page.markup import Element

_NAMED = re.compile(r"next|prev|pagin|pager|paging|page-?(?:num|link|item|nav)|(?:load|show)[-_]?more", re.I)
_PAGE = r"(?:page|seite|p[áa]gina|strona|str[áa]n[ak]+|sida|side|sivu|страница)"
NEXT_WORDS = (
    rf"(?:(?:go to (?:the )?|zur |aller à la |ir a la |vai alla |naar de )?(?:{_PAGE} )?"
    r"(?:next|older|weiter|vor|vorwärts|nächsten?|suivante?s?|siguientes?|seguinte|pr[óo]xim[ao]|successiv[ao]|avanti"
    r"|prossim[ao]|volgende|następn[aey]|dalej|další|ďalšia|následující|nästa|neste|næste|seuraava|sonraki|következő"
    rf"|следующая|далее|дальше|впер[её]д)(?: {_PAGE})?(?: \d+)?(?: (?:items|results|products))?)"
    r"|次へ?(?:進む)?|つぎへ|次の?ページへ?(?:進む)?|次の ?\d+ ?件(?:へ|を?表示|を見る)?"
    r"|[下后後]一?[页頁]|다음(?: ?페이지)?"
)
PREVIOUS_WORDS = (
    rf"(?:{_PAGE} )?(?:prev(?:ious)?|newer|zurück|vorherige|précédente?|anterior|precedente|indietro|vorige"
    rf"|poprzedni[ae]?|předchozí|föregående|forrige|edellinen|предыдущая|назад)(?: {_PAGE})?"
    r"|前へ?|前の?ページへ?|前の ?\d+ ?件へ?|[上前]一?[页頁]|이전(?: ?페이지)?"
)
MORE_WORDS = (
    r"(?:(?:load|show|view|see) (?:\d+ )?)?more(?: \w+)?|(?:mehr|weitere)(?: \w+){0,2}"
    r"|(?:voir|afficher|charger) plus(?: \S+){0,2}|(?:ver|cargar|carregar|mostrar) m(?:ás|ais)(?: \w+)?"
    r"|(?:carica|mostra) (?:altr[io]|di più)(?: \w+)?|(?:toon|laad) meer(?: \w+)?|meer (?:laden|tonen)"
    r"|(?:pokaż|załaduj) więcej|(?:načíst|zobrazit) (?:další|více)(?: \w+){0,2}|visa? (?:fler|flere|mer|mere)"
    r"|(?:показать|загрузить) (?:ещ[её]|больше)(?: \w+){0,2}|(?:もっと|さらに)(?:見る|みる|表示|読み込む)"
    r"|(?:加载|加載|載入|查看)更多|더 ?보기"
)
_WORDS = re.compile(
    rf"[\W\d_]*(?:(?:page|prev\w*|last|first|[次前]\w{{0,8}}|{NEXT_WORDS}|{PREVIOUS_WORDS}"
    r"|(?:load|show) more|もっと見る)[\W\d_]*){0,2}",
    re.I,
)
_NUMBER = re.compile(r"\d{1,3}(?:[,.'’ \xa0\u202f]\d{3})+(?!\d)|\d+")


def paging_links(page: Page) -> Iterator[str]:
    """As they are written."""
    return (href for link in page.tree.iter("a", "link") if (href := link.get("href")) and _turns_the_page(link))


def _turns_the_page(link: Element) -> bool:
    around = (link, *islice(link.iterancestors(), 2))
    if any(_NAMED.search(one.get(name, "")) for one in around for name in ("rel", "class", "aria-label")):
        return True
    text = "".join(link.itertext()).strip()
    return 0 < len(text) < 30 and _WORDS.fullmatch(text) is not None


def total_in(text: str) -> int | None:
    """The largest number, as in "1 to 24 of 1,204 results"."""
    figures = (re.sub(r"\D", "", number) for number in _NUMBER.findall(text))
    return max((int(one) for one in figures if len(one) < 10), default=None)
