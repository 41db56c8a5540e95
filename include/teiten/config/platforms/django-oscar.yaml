# Oscar's own templates. A parent product links to its children, each of which has a page.
# It leaves out those that are sold out, so a child that sells out is removed, and returns when it is back in stock.
recognise: '/oscar/(?:css|js|favicon)|oscar\.init\('

start: /catalogue/
links:
  items: {css: ".product_pod h3 a"}
  lists: {css: ".pagination a:not([href$='page=1']), .pager a:not([href$='page=1'])"}  # page 1 is the start
  total: "//form[contains(., ' result')]/strong[1]"
  never: '/(?:basket|checkout|accounts|wishlists|dashboard)/'

fields:
  title: {css: .product_main h1}
  price: {css: .product_main .price_color}
  in_stock:  # a product with no stock record has only an icon and the word "Unavailable"
    xpath: >-
      //*[contains(@class, 'product_main')]//*[contains(@class, 'availability')]
      | //*[contains(@class, 'product_main')]/i/following-sibling::text()[1]
  sku: {label: UPC, required: false}
  brand: {label: Brand, required: false}
  gtin: auto
  image: {css: "#product_gallery img", type: url, required: false}

variants:
  pages: "//*[contains(@class, 'product_main')]/h2/following-sibling::a"
