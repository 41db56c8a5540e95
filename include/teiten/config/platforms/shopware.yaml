# The storefront of version 6, by its sitemap, since its robots.txt forbids the second page of a category.
# Each variant has a page there and is an item of its own, unless the shop has made one of them the canonical one.
# A new product is met when the shop next writes its sitemap. If that lies on another host, add `hosts`.
recognise: 'frontend\.cart\.offcanvas|/bundles/storefront/'

sitemaps: /sitemap.xml
links:
  item_pattern: '^https?://[^/]+/.*[^/]$'  # a category's address ends in a slash
  never: '^https?://[^/]+(?:/[\w-]{2,5})?/(?:checkout|account|wishlist|widgets)/'
key: id
# The sitemap's other pages.
gone: >-
  //body[re:test(@class, 'is-ctl-(?:navigation|landingpage)|is-active-route-frontend-(?:navigation|landing)-page')]

fields:
  id: "//meta[@itemprop='productID']/@content"
  title: {first_of: [{css: .product-detail-name}, //h1]}
  # The chosen option of each of the first four groups. A list box adds a remark to one that is sold out.
  variant:
    xpath: >-
      re:replace(concat(
      (//*[@data-variant-switch]//*[input/@checked]/label/@title | //*[@data-variant-switch]//option[@selected])[1], ' / ',
      (//*[@data-variant-switch]//*[input/@checked]/label/@title | //*[@data-variant-switch]//option[@selected])[2], ' / ',
      (//*[@data-variant-switch]//*[input/@checked]/label/@title | //*[@data-variant-switch]//option[@selected])[3], ' / ',
      (//*[@data-variant-switch]//*[input/@checked]/label/@title | //*[@data-variant-switch]//option[@selected])[4]),
      '( / )+$|\([^()]*(available|verfügbar)[^()]*\)', 'gi', '')
    required: false
  # Where the price falls with the quantity, the table's first row counts.
  price:
    first_of:
      - {css: ".product-detail-price-container > .product-detail-price"}
      - xpath: >-
          concat(//*[contains(@class, 'product-block-prices-body')]//meta[@itemprop='price']/@content, ' ',
          //*[contains(@class, 'product-block-prices-body')]//meta[@itemprop='priceCurrency']/@content)
        regex: '^\d.*'
        decimal: "."
  list_price:
    css: >-
      .product-detail-price-container > .product-detail-list-price-wrapper > span:first-of-type:not(.regulation-price),
      .product-block-prices-body > tr:first-child .list-price-price
  # Structured data may call what is sold out "LimitedAvailability".
  in_stock: "boolean(//form[@id='productDetailPageBuyProductForm']//button[contains(@class, 'btn-buy')])"
  sku: {css: .product-detail-ordernumber, required: false}
  brand: {xpath: "//*[@itemprop='brand']/meta[@itemprop='name']/@content", required: false}
  gtin: auto
  image: {css: img.gallery-slider-image, type: url, required: false}
