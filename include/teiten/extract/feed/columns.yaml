# The usual names of columns, the likeliest first. Width, case, spaces and punctuation do not count, nor does a prefix
# such as g:, nor, in a price's name, a currency or words about tax.
id: [id, item id, product id, offer id, 商品id, 商品コード, 商品管理番号, 商品管理番号（商品url）, 管理番号, 商品番号, guid, aw product id, merchant product id,
  artikelnummer, artikelnr, art nr, item number, item no, article number, product number, sku, variant sku, code, コード,
  product code, item code, 品番, référence, réf, referencia, codice, about]
title: [title, product name, product title, item name, 商品名, 品名, name, タイトル, 名称, 製品名, titel, bezeichnung, artikelname,
  produktname, artikelbezeichnung, titre, nom, désignation, título, nombre, titolo, nome, naam, nazwa, product, item, 商品]
price: [price vat, price, 販売価格, 価格, 売価, selling price, current price, search price, variant price, price.amount, price.value,
  preis, verkaufspreis, vk, prix, prix de vente, precio, prezzo, prijs, cena, preço, 値段, 単価, 金額]
sale_price: [sale price, special price, offer price, discounted price, sale price.amount, sale price.value, セール価格, 特価,
  特別価格, 割引価格, angebotspreis, sonderpreis, aktionspreis, prix promo, prix soldé, precio de oferta]
regular_price: [regular price, normal price, 通常価格, normalpreis, regulärer preis]
list_price: [list price, compare at price, variant compare at price, old price, original price, was price, rrp, rrp price, msrp, 定価,
  希望小売価格, メーカー希望小売価格, uvp, streichpreis, listenpreis, prix barré]
currency: [currency, currency code, price currency, price.currency code, currency id, 通貨, währung, devise, moneda, valuta]
in_stock: [availability, in stock, is in stock, stock status, available, 在庫状況, 在庫, verfügbarkeit, lieferbar, disponibilité, disponibilidad,
  stock, stock quantity, inventory, variant inventory qty, 在庫数, bestand, lagerbestand, quantity, qty]
brand: [brand, brand name, brands, ブランド, ブランド名, marke, marque, marca, merk, manufacturer, メーカー, メーカー名, hersteller, vendor]
category: [categories, product type, category, category name, category path, category text, merchant category, category@term, カテゴリ,
  カテゴリー, カテゴリ名, 商品カテゴリ, 分類, kategorie, warengruppe, catégorie, categoría]
sku: [sku, variant sku, skuコード, 商品コード, 品番, 商品番号, artikelnummer, artikelnr, art nr, item number, product code, item code]
gtin: [gtin, gtin13, gtin14, gtin12, ean, ean13, ean code, jan, janコード, jan code, upc, isbn, isbn13, barcode, variant barcode,
  バーコード, gtin upc ean or isbn, code barre]
mpn: [mpn, manufacturer part number, メーカー品番, メーカー型番, 型番, herstellernummer, herstellerartikelnummer, han]
variant: [variant, variant title, variant name, バリエーション, variante]
size: [size, param.size, サイズ, größe, taille, talla]
colour: [color, colour, param.color, カラー, 色, farbe, couleur]
group: [item group id, group id, parent id, parent sku, parent, 親商品コード, 親商品番号, 商品グループid]
image: [image link, image url, image, images, img url, image src, merchant image url, picture, thumbnail@url, image@url, image.url, 画像url,
  商品画像url, 画像, 商品画像, 商品画像リンク, bild, bild url]
link: [link, link@href, url, product url, product link, 商品url, 商品ページurl, 商品リンク, リンク, merchant deep link, deep link, lien]
description: [description, summary, content, encoded, body html, 商品説明, 商品説明文, 説明, beschreibung, descripción]
published: [pub date, published, date, updated, 日付, 公開日, datum]
