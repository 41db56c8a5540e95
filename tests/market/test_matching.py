import pytest

from teiten.market.matching.choice import matched
from teiten.market.matching.search import Search
from teiten.model import Listed
from tests.market.shops import barcode

OTHERS = ["Oak dining table", "Linen napkins", "ステンレス 片手鍋", "Garden hose reel", "Desk lamp", "木製 まな板"]


def pairs(ours, theirs):
    """By their places. An item is a title, or Listed's fields."""

    def listed(number, one):
        return Listed(number, str(number), **({"title": one} if isinstance(one, str) else one))

    own = [listed(at, one) for at, one in enumerate(ours)]
    other = [listed(100 + at, one) for at, one in enumerate([*theirs, *OTHERS])]
    search = Search(own, other)
    found = [one for item in own for one in search.candidates(item)]
    sure = matched(found, {one.id: one for one in (*own, *other)})
    return {(item, other - 100) for item, other in sure}, found


SAME = [
    ("Sony WH-1000XM5 Wireless Headphones, Black", "SONY wh1000xm5 noise cancelling headphones (black)"),
    ("Evian Mineral Water 500ml x 24", "Evian mineral water, 0.5 L, pack of 24"),
    ("Samsung T7 Portable SSD 1TB", "Samsung portable SSD T7 1000 GB"),
    ("Crème Brûlée Torch by Kitchenly", "Kitchenly creme brulee torch"),
    ("象印 ステンレスマグ ＳＭ－ＺＢ４８ ブラック", "【送料無料】ZOJIRUSHI 象印マホービン 水筒 SM-ZB48 黒 480ml"),
    ("伊藤園 おーいお茶 緑茶 525ml×24本", "【ポイント5倍】伊藤園 お～いお茶 緑茶 525ml 24本入"),
    ("キユーピー マヨネーズ 450g", "キューピー マヨネーズ 450g 1本入"),
    ("ｶﾙﾋﾞｰ ﾌﾙｸﾞﾗ 750g", "カルビー フルグラ 750g"),
    ({"title": "Kettle", "gtin": "036000291452"}, {"title": "やかん", "gtin": "0036000291452"}),
    (
        {"title": "Steam iron", "brand": "Tefal", "mpn": "FV 5718"},
        {"title": "Bügeleisen", "brand": "TEFAL GmbH", "mpn": "fv-5718"},
    ),
]
DIFFERENT = [
    ("Duracell Plus AA Batteries 2-Pack", "Duracell Plus AA Batteries 6-Pack", "pack count"),
    ("Brita Maxtra water filter cartridge", "Brita Maxtra water filter cartridge, pack of 3", "pack count"),
    ("Apple iPhone 15 128GB", "Silicone case for Apple iPhone 15 128GB", "kind"),
    ("Sony WH-1000XM5", "Sony WH-1000XM5 carrying case", "kind"),
    ("Apple iPhone 15 128GB Black", "Apple iPhone 15 256GB Black", "capacity"),
    ("Apple iPhone 15 128GB Black", "Apple iPhone 14 128GB Black", "numbers"),
    ("Apple iPhone 15 128GB Black", "Apple iPhone 15 Pro 128GB Black", "edition"),
    ("Apple iPhone 15 128GB Black", "Apple iPhone 15 128GB Black Refurbished", "condition"),
    ("Hollow Kiln Charcoal Honey Jar", "Hollow Kiln Oatmeal Honey Jar", "word"),
    ("Yankee Candle Large Jar Vanilla Cupcake", "Yankee Candle Large Jar Lemon Lavender", "word"),
    ("月見園 宇治 煎茶 100g", "月見園 八女 煎茶 100g", "word"),
    ("Walkers Salt & Vinegar Crisps 6 x 25g", "Crisps by Walkers, Cheese and Onion, 6 x 25 g", "word"),
    ("Lurpak Slightly Salted Butter", "Lurpak Butter Unsalted", "edition"),
    ("Samsung Galaxy S24 256GB", "Samsung Galaxy S24+ 256GB", "edition"),
    ("HP 305 black ink cartridge", "HP 305XL black ink cartridge", "numbers"),
    ("GoPro HERO12 Black", "GoPro HERO12 Black Enduro Battery", "kind"),
    ("Adidas Samba OG UK 8", "Adidas Samba OG UK 8.5", "size"),
    ({"title": "Samba OG", "variant": "8 / Black"}, {"title": "Samba OG", "variant": "8.5 / Black"}, "variants"),
    ("無印良品 化粧水 しっとりタイプ 200ml", "無印良品 さっぱりタイプ 化粧水 200ml", "word"),
    ("Sony DSC-RX100 Mark II camera", "Sony DSC-RX100 Mark III camera", "edition"),
    ("Sony WH-1000XM5 Headphones", "Sony WH-1000XM4 Headphones", "model numbers"),
    ("Le Creuset Signature Casserole 24cm Red", "Le Creuset Signature Casserole 24cm Blue", "colour"),
    ("Le Creuset Signature Casserole 24cm", "Le Creuset Signature Casserole 28 cm", "length"),
    ("Patagonia Better Sweater Jacket, Size M", "Patagonia Better Sweater Jacket, Size XL", "size"),
    ("伊藤園 おーいお茶 緑茶 525ml×24本", "伊藤園 おーいお茶 緑茶 525ml×24本×2ケース", "pack count"),
    ("アタック ゼロ 洗濯洗剤 本体", "アタック ゼロ 洗濯洗剤 つめかえ用", "kind"),
    ("Nintendo Switch 有機ELモデル", "Nintendo Switch 有機ELモデル用 保護フィルム", "kind"),
    ("ユニクロ エアリズム Tシャツ Mサイズ 白", "ユニクロ エアリズム Tシャツ Lサイズ ホワイト", "size"),
    ({"title": "Green tea 100g", "gtin": barcode(1)}, {"title": "Green tea 100g", "gtin": barcode(2)}, "barcodes"),
    ({"title": "緑茶 100g", "gtin": barcode(1)}, {"title": "緑茶 100g 3個セット", "gtin": barcode(1)}, "pack count"),
    ({"title": "Steel kettle", "brand": "Tefal"}, {"title": "Steel kettle", "brand": "Bosch"}, "brands"),
]


@pytest.mark.parametrize(("ours", "theirs"), SAME)
def test_one_product_in_other_words(ours, theirs):
    assert pairs([ours], [theirs])[0] == {(0, 0)}


@pytest.mark.parametrize(("ours", "theirs", "why"), DIFFERENT)
def test_two_products_in_nearly_the_same_words(ours, theirs, why):
    for sure, found in (pairs([ours], [theirs]), pairs([theirs], [ours])):
        assert not sure and why in found[0].doubt


def test_each_variant_finds_its_own_though_all_share_the_makers_code():
    shirt = {"title": "Oxford shirt", "brand": "Aoi", "mpn": "OX-2041"}
    ours = [shirt | {"variant": f"{size} / {colour}"} for size in ("S", "M", "XL") for colour in ("Blue", "White")]
    theirs = [shirt | {"variant": f"{colour} / {size}"} for size in ("S", "M", "LL") for colour in ("ブルー", "白")]
    assert pairs(ours, theirs)[0] == {(at, at) for at in range(6)}


def test_two_that_fit_equally_are_left_to_a_person():
    sure, found = pairs(["Harbour teapot"], ["Harbour teapot, striped", "Harbour teapot, spotted"])
    assert not sure and {one.other for one in found} == {100, 101}


def test_a_barcode_that_many_items_have_is_no_proof():
    theirs = [{"title": title, "gtin": barcode(1)} for title in OTHERS]
    assert not pairs([{"title": "Teapot", "gtin": barcode(1)}], theirs)[0]
