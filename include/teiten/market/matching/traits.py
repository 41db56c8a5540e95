"""What sets two products apart though their titles are nearly one: size, colour, pack count, edition and kind."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping

from teiten.market.matching.text import normal

PACK, COLOUR, SIZE, CAPACITY = "pack count", "colour", "size", "capacity"
KIND, EDITION, STATE = "kind", "edition", "condition"
Traits = Mapping[str, frozenset[str | float]]

_FACTORS: dict[str, dict[str, float]] = {
    CAPACITY: {"mb": 0.001, "gb gig": 1, "tb": 1000},
    "volume": {"ml cc ミリリットル": 1, "cl": 10, "l litre litres liter liters リットル": 1000},
    "weight": {"mg": 0.001, "g gram grams グラム": 1, "kg キロ": 1000},
    "weight in ounces": {"oz ounce ounces": 1, "lb lbs": 16},
    "length": {"mm ミリ": 1, "cm センチ": 10, "m metre metres meter meters メートル": 1000},
    "size in inches": {"inch inches zoll インチ 型 \" '' '": 1},
    "length in feet": {"ft feet foot": 1},
    "power": {"w watt watts": 1},
    "charge": {"mah": 1},
    "resolution": {"mp megapixel megapixels": 1},
}
_UNITS = {
    spelling: (what, factor)
    for what, units in _FACTORS.items()
    for spellings, factor in units.items()
    for spelling in spellings.split()
}
_MEASURE = re.compile(
    rf"(?<![a-z\d./])(\d+(?:[.,]\d+)?)[ -]?({'|'.join(map(re.escape, sorted(_UNITS, key=len, reverse=True)))})"
    r"(?![a-wyz\d/])"
)
_BY = re.compile(r"(?<![a-z\d./])(\d{1,3}(?:\.\d)?) ?x ?(\d{1,3}(?:\.\d)?)(?![\d./]| ?(?:ml|cl|l|k?g|oz|gb)\b)")
_JEANS = re.compile(r"\bw(\d\d)[ /x]*l(\d\d)\b|\b(\d\d)w[ /x]*(\d\d)l\b")
_COUNTERS = "個|本|枚|袋|箱|缶|巻|足|組|包|錠|粒|食|パック|ケース|セット"
_PACK = re.compile(
    r"\b(?:pack|set|box|case|lot|bundle) (?:of|de|da) ?(\d{1,4})\b"
    r"|(?<![a-z\d.])(\d{1,4})[ /-]?(?:packs?|pk|pcs|pieces?|count|ct|stuck|stk|er[ -](?:pack|set)|pairs?)(?![a-z])"
    rf"|(?<![\d.])(\d{{1,4}}) ?(?:{_COUNTERS})"
    r"|\d ?(?:ml|cl|l|k?g|oz) ?[x*] ?(\d{1,3})(?![\d.]| ?[a-z]{1,2}\b)"
    r"|(?<![a-z\d.])(\d{1,3}) ?x ?\d+(?:[.,]\d+)? ?(?:ml|cl|l|k?g|oz|gb)\b"
)
_IN_WORDS = {"single": 1, "twin": 2, "double": 2, "dual": 2, "two": 2, "triple": 3, "three": 3, "four": 4, "six": 6}
_PACK_IN_WORDS = re.compile(rf"\b({'|'.join(_IN_WORDS)})[ -]?pack\b")
_LETTERS = "x{0,3}[sl]|m|[2-5]x?l|ll"
_SIZE = re.compile(
    rf"(?:size|gr(?:osse|\.)|taille|サイズ|\buk|\beu|\bus) ?:? ?({_LETTERS}|\d+(?:\.\d)?)(?![a-z\d])"
    rf"|(?<![a-z\d])({_LETTERS}) ?サイズ"
    rf"|(?<![a-z\d'’-])(x{{1,3}}[sl]|[2-5]xl)(?![a-z\d-])|(?:[,/(]| -) ?({_LETTERS})(?=\)|$| ?[,/])|(?<=[a-z] )([sml])$"
    r"|(?<![a-z])((?:x{1,3}|extra)[ -]?(?:small|large)|small|medium|large)(?![a-z])"
)
_OTHER_NAMES = {"ll": "xl", "2l": "xl", "2xl": "xxl", "3l": "xxl", "3xl": "xxxl"}


class _Vocabulary:
    """Each entry is a name and the other words for it. Those of the entry "-" only begin like one."""

    def __init__(self, entries: str) -> None:
        groups = [[normal(word).replace("_", " ") for word in one.split()] for one in entries.split(",")]
        self._names = {word: group[0] for group in groups for word in group}
        words = sorted(self._names, key=len, reverse=True)
        spaced, others = ("|".join(one for one in words if one.isascii() == side) for side in (True, False))
        self._pattern = re.compile(rf"(?<![a-z])({spaced})s?(?![a-z])|({others})")

    def without(self, text: str) -> str:
        return self._pattern.sub(lambda found: found[0] if self._names[found[1] or found[2]] == "-" else " ", text)

    def named_in(self, text: str) -> frozenset[str]:
        return frozenset(self._names[one or other] for one, other in self._pattern.findall(text)) - {"-"}


COLOURS = _Vocabulary(
    "black blk schwarz noir negro nero ブラック 黒, white wht weiss blanc blanco bianco ホワイト 白,"
    "red rot rouge rojo rosso レッド 赤, blue blau bleu azul ブルー 青, navy ネイビー 紺, cyan シアン,"
    "magenta マゼンタ, green grun vert verde グリーン 緑, yellow gelb jaune amarillo イエロー 黄, orange オレンジ,"
    "pink rosa ピンク, purple violet lila パープル 紫, brown braun marron ブラウン 茶色,"
    "beige ベージュ, khaki カーキ, ivory アイボリー, grey gray grau gris グレー グレイ 灰色,"
    "silver silber シルバー, gold ゴールド, - ブルーレイ ブルートゥース クリーン 緑茶 黒糖 黒豆 白米 美白 青汁 赤チャン"
)
_KINDS = _Vocabulary(
    "case cover sleeve skin pouch bag holster folio hulle coque funda ケース カバー ポーチ バッグ,"
    "protector tempered_glass フィルム 保護ガラス, strap band wristband ストラップ バンド ベルト,"
    "charger charging_dock charging_cradle charging_station ladegerat 充電器, battery batteries akku バッテリー 電池,"
    "cable cord kabel ケーブル, adapter adaptor アダプタ, mount mounting stand holder bracket スタンド ホルダー,"
    "refill 詰め替え 詰替 つめかえ レフィル, filter フィルター, remote リモコン, lid 蓋,"
    "ear_pad earpad ear_tip イヤーピース イヤーパッド, ink toner cartridge インク トナー, warranty 延長保証,"
    "dock docking, nozzle ノズル"
)
FOR_A_DEVICE = frozenset({"case", "protector", "strap", "ear pad", "lid", "nozzle", "warranty", "refill"})
"""Kinds that are sold under the model number of what they go with."""
_EDITIONS = _Vocabulary(
    "pro professional プロ, max マックス, plus プラス, mini ミニ, lite, ultra ウルトラ, air, se, fe, oled 有機el,"
    "ii mk2 mkii, iii mk3 mkiii, iv,"
    "men mens herren メンズ, women womens ladies damen レディース, kids junior キッズ,"
    "decaf decaffeinated デカフェ カフェインレス, diet, zero ゼロ, unsweetened 無糖, 微糖, unsalted 無塩,"
    "alcohol_free alcohol-free ノンアルコール, 無洗米, cellular セルラー,"
    "- プロセ プロジェ プロテ プログ プロフ プラスチ アルミニ"
)
_STATES = _Vocabulary("used refurbished refurb renewed remanufactured pre-owned open_box gebraucht 中古 整備済 互換")
_INCLUDED = re.compile(r"\b(?:with|w/|includes|including|incl|mit|avec)[ .].*|[^ ]*付(?:キ|属)?")


def traits_of(title: str, variant: str, brand: str) -> Traits:
    """Of normal texts. What the variant says replaces what the title does, which may list every colour."""
    found = _traits(title) | (_traits(f"/ {variant}") if variant else {})
    own = _INCLUDED.sub(" ", title.replace(brand, " ") if brand else title)
    named = {KIND: _KINDS.named_in(own), EDITION: _EDITIONS.named_in(own), STATE: _STATES.named_in(title)}
    return found | {what: frozenset[str | float](names) for what, names in named.items() if names}


def kinds_in(text: str) -> frozenset[str | float]:
    return frozenset(_KINDS.named_in(text))


def without_traits(text: str) -> str:
    """They are compared by their meanings, and not by their words."""
    for pattern in (_PACK, _MEASURE, _SIZE):
        text = pattern.sub(" ", text)
    for names in (COLOURS, _KINDS, _EDITIONS):
        text = names.without(text)
    return text


def _traits(text: str) -> dict[str, frozenset[str | float]]:
    found = defaultdict[str, set[str | float]](set)
    for figure, unit in _MEASURE.findall(text):
        what, factor = _UNITS[unit]
        found[what].add(round(float(figure.replace(",", ".")) * factor, 3))
    found["measure"].update("x".join(sorted(one, key=float)) for one in _BY.findall(text))
    found[COLOUR].update(COLOURS.named_in(text))
    found[SIZE].update(_sizes(text), ("".join(one) for one in _JEANS.findall(text)))
    counts = sorted(
        {int("".join(one)) for one in _PACK.findall(text)} | {_IN_WORDS[n] for n in _PACK_IN_WORDS.findall(text)}
    )
    total = 1.0
    for one in counts:  # 24 bottles in each of 2 cases, which may be followed by their sum
        total *= one if one != total else 1
    found[PACK].update([total] * bool(counts))
    return {what: frozenset(values) for what, values in found.items() if values}


def _sizes(text: str) -> Iterator[str]:
    for groups in _SIZE.findall(text):
        size = re.sub(r"[ -]|mall|edium|arge", "", "".join(groups).replace("extra", "x"))
        yield _OTHER_NAMES.get(size, size)
