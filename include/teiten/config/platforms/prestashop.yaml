# The classic theme of 1.7 and later. The shop's own site map page lists every category, in the default language.
# A product with one choice, such as a size, gives a variant for each, at a request each. With several choices, or
# without friendly addresses, it gives only the combination that its page opens with, which `variant` names.
recognise: 'var prestashop\s*='
lacks: A product with several groups of options gives only its default combination.

start: /index.php?controller=sitemap
links:
  items: {css: "#js-product-list .product-miniature .product-title a"}
  lists: {css: "a[id^=category-page], .pagination a[rel=next]"}
  item_params: [controller, id_product, id_lang]
  drop_params: [order, resultsPerPage]
  # A link names the product and then its default combination, which can change.
  rewrite: {regex: '/(\d+)-\d+-([^/?]*\.html)', replacement: '/\1-\2'}
  total: {css: .total-products}
  never: '[?&](?:controller=(?:cart|order|authentication|my-account)|(?:add|delete|update|token|mylogout|SubmitCurrency)\b)|/module/'
key: id

fields:
  id: "//input[@id='product_page_product_id']/@value"
  title: {css: "#main h1"}
  variant: {json: "\"data-product\".attributes | @ && join(' / ', *.name)", required: false}
  price: {css: ".product-prices .current-price > span:first-child", required: false}
  list_price: {css: ".product-prices .regular-price"}
  # The button is also off while a product waits for its engraving.
  in_stock:
    first_of:
      - json: >-
          ["data-product"] | [?customization_required && availability].{sold: availability != 'unavailable'} | [].sold
      - "boolean(//form[@id='add-to-cart-or-refresh']//button[@data-button-action='add-to-cart'][not(@disabled)])"
  sku: {css: "#product-details .product-reference span", required: false}
  brand:
    first_of: [{css: ".product-manufacturer span a"}, "//*[contains(@class, 'product-manufacturer')]//img/@alt"]
    required: false
  # Structured data may give a combination its product's barcode.
  gtin:
    first_of:
      - {json: '"data-product".attributes.*.ean13', regex: '^\d{8,}$'}
      - xpath: "//script[@type='application/ld+json'][contains(., 'gtin13')][not(//*[@data-product-attribute])]"
        regex: '"gtin13":\s*"(\d{8,})"'
    type: gtin
    required: false
  image: {css: .product-cover img.js-qv-product-cover, type: url, required: false}

variants:
  pages:
    xpath: >-
      //*[@id='add-to-cart-or-refresh'][count(.//*[contains(@class, 'product-variants-item')]) = 1]
      [//link[@rel='canonical'][not(contains(@href, '?'))]]
      //*[self::input/@data-product-attribute or parent::select/@data-product-attribute]/@value
    address: "?group[]={value}"
  key: variant_id
  fields:
    variant_id: {json: '"data-product".id_product_attribute'}
    variant: {json: "\"data-product\".attributes | @ && join(' / ', *.name)"}
