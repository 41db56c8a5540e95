# Oscar's own templates. A parent product links to its children, each of which has a page.
recognise: '/oscar/(?:css|js|favicon)|oscar\.init\('

start: /catalogue/
links:
  items: {css: ".product_pod h3 a"}
  lists: {css: ".pagination a, .pager a"}
  total: "//form[contains(., ' result')]/strong[1]"
  never: '/(?:basket|checkout|accounts|wishlists|dashboard)/'

fields:
  title: {css: .product_main h1}
  price: {css: .product_main .price_color}
  in_stock: {css: .product_main .availability}
  sku: {label: UPC, required: false}
  brand: {label: Brand, required: false}
  gtin: auto
  image: {css: "#product_gallery img", type: url, required: false}

variants:
  pages: "//*[contains(@class, 'product_main')]/h2/following-sibling::a"
