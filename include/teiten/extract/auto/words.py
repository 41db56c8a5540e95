"""What shops write on buttons and beside values, in many languages. Matched without regard to case."""

import re


def _any(words: str) -> re.Pattern[str]:
    return re.compile(words, re.I)


def _label(words: str, unspaced: str) -> re.Pattern[str]:
    """Matched in lower case, which is several times as fast over a whole page."""
    return re.compile(rf"(?:\b(?:{words})(?![^\W\d])|{unspaced})")


BUY = _any(
    r"add (?:\w+ )?to (?:my |shopping )?(?:cart|basket|bag|trolley)|^buy(?: it)?(?: now| online)?$|pre-?order|order now"
    r"|in den (?:waren|einkaufs)|zum warenkorb hinzu|jetzt kaufen|ajouter au panier|^j'ach[eè]te|^acheter|^commander"
    r"|(?:añadir|agregar) a(?:l| la) (?:carr|cesta|bolsa)|^comprar|aggiungi al carrello|^acquista|in (?:de "
    r"|het )?winkel"
    r"|aan winkel|^bestel|adicionar (?:ao|à) (?:carrinho|cesto|sacola)|do koszyka|kup teraz|i (?:varu|kund|handle)k"
    r"|i kurv|til kurv|^k[öøj]+[pb](?: n[uå])?$|ostoskoriin|do košíku|do košíka|^koupit|^kúpiť|kosárba|[îi]n co[șşs]\b"
    r"|sepete ekle|в корзину|^купит[ьи]|до кошика|στο καλάθι|הוסף לסל|(?:カート|かご|カゴ|バッグ)(?:に|へ)(?:入れ|追加)"
    r"|購入手続き|購入する|今すぐ(?:買う|購入)|(?:加入|放入)(?:購物車|购物车)|立即(?:購買|购买)|장바구니|구매하기"
)
BUY_NAMED = re.compile(r"add ?(?:to|2) ?(?:cart|basket|bag)|\bbuy (?:now|button|btn)|\bbtn (?:buy|cart)|\bcart ?in\b")

_NUMBER = r"(?:number|no\b\.?|nr\b\.?|num\b\.?|code|id|ref(?:erence)?|#)"
SKU = _label(
    rf"sku(?: ?{_NUMBER})?|asin|(?:product|item|article|art\.?|catalog(?:ue)?|cat\.?|stock|web) ?{_NUMBER}"
    r"|(?:artikel|art\.?|bestell|produkt|product|vare|tuote)[ -]?(?:nummer|numero|nr\.?|code|kod|koodi)|varenr\.?"
    r"|r[ée]f(?:[ée]rence|erencia|erência)?\.?(?: (?:produit|article))?|code (?:produit|article)|num[ée]ro d'article"
    r"|c[óo]d(?:igo|\.)?(?: d(?:el?|o))? (?:produc?to|art[íi](?:culo|go))|c[óo]digo|cod(?:ice"
    r"|\.)(?: (?:prodotto|articolo))?"
    r"|riferimento|k[óo]d (?:produktu|towaru|zboží|tovaru)|n(?:ume)?r\.? (?:katalogowy|artykułu|produktu)|indeks"
    r"|cikkszám|cod produs|ürün kodu|stok kodu|produkta kods|prekės kodas|tootekood|артикул|код (?:товар[ау]|продукта)"
    r"|κωδικός(?: προϊόντος)?|קוד מוצר|מק\"ט",
    r"商品(?:番号|コード|管理番号|id|編號|编号|貨號)|管理番号|注文コード|상품 ?(?:코드|번호)",
)
MODEL = _label(
    rf"(?:style|part|model) ?{_NUMBER}|upc|style(?=:)|model(?=:)|code(?=:)|item(?=:)|k[óo]d(?=:)|код(?=:)",
    "品番|型番|[貨货][號号]",
)
NOT_THE_SHOPS = re.compile(
    r"(?:manufacturer|mfr|mfg|supplier|vendor|hersteller|promo|coupon|discount|voucher|use|zip|post|colou?r"
    r"|メーカー)\S{0,3} ?\Z"
)
BRAND = _label(
    r"brand(?: name)?|manufacturer|marke|hersteller|marque|fabricant|marca|fabricante|produttore|merk|marka|producent"
    r"|varumärke|märke|mærke|merke|tuotemerkki|značka|výrobce|márka|бренд|производитель",
    r"ブランド名?|メーカー名?|品牌|브랜드",
)

GTIN = _label(
    r"(?:gtin|ean|jan|upc|isbn)(?:[ -]?1[0234])?(?: ?/ ?(?:gtin|ean|jan|upc))?(?:[ -]?(?:code|nummer|nr\.?|no\.?))?"
    r"|bar ?code|code[ -]barres?|c[óo]digo de barras",
    r"(?:jan|isbn)コード|バーコード|[条條]形?[码碼]|바코드",
)
MPN = _label(
    rf"mpn|(?:mfr|mfg|manufacturer'?s?)\.?(?: part| model| product)? ?{_NUMBER}"
    r"|hersteller[ -]?(?:artikel[ -]?)?(?:nummer|nr\.?)"
    rf"|r[ée]f(?:érence|\.) (?:fabricant|constructeur)|kod producenta|(?:part|model) ?{_NUMBER}|model(?=:)",
    "メーカー(?:品番|型番)|型番|型[号號]",
)

NAMES_ASIDE = re.compile(
    r"\bsav(?:e|ings?)\b|shipping|delivery|instal+ment|financ|monthly|klarna|afterpay|affirm|\bunit price"
    r"|per unit|\bppu\b"
    r"|price per|\bpoints?\b|coupon|warranty|protection|insurance|\btier|filter|facet|\baddon|gift|subtotal|\bbanner"
    r"|\bexcl?\b|excluding|without tax|\bex vat|\btrade in"
)
NAMES_STOCK = re.compile(r"stock|availab|\bavail\b|sold ?out|inventory|zaiko|lager|verfueg|dispo\b|disponib|voorraad")
NAMES_CHOICE = re.compile(
    r"swatch|(?<!font )(?<!text )\bsizes?\b(?! (?:mini|small|base|medium|large|xs|sm|md|lg|xl|\d))|\boptions?\b"
    r"|\bvariants?\b|pickup|pick up|\bstores?\b|collect|legend"
)
NAMES_SKU = re.compile(r"\bsku\b|\b(?:product|item|article|art) (?:code|number|num|no|nr|ref|reference)\b")
NAMES_TITLE = re.compile(r"\b(?:product|item|goods|prod) ?(?:\w+ )?(?:name|title|ttl)\b")
NOT_A_PRODUCT = _any(
    r"^(?:error )?(?:40[034]|410|429|50[023])(?:$| ?[-|:]| (?:not|error|forb|page|serv|bad|too))|(?:page"
    r"|product|item) not found"
    r"|^not found|access denied|^just a moment|^attention required|robot check|are you a (?:robot|human)|^captcha"
    r"|nicht gefunden|introuvable|no encontrad|non trovat|niet gevonden|見つかりません|search results|検索結果"
    r"|suchergebnis"
    r"|^(?:your |my )?(?:shopping )?(?:cart|basket|bag)(?:$| [-|])|^warenkorb$|^(?:mon |votre )?panier$"
    r"|^ショッピングカート$"
)
