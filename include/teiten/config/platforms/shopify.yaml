# The storefront's list of products, which needs no key. It gives no currency or barcode. Past 25,000 products it
# answers 400, and the list counts as incomplete; such a shop needs shopify-pages.
recognise: 'cdn\.shopify\.com|/cdn/shop/|Shopify\.theme'
too_large: /products.json?limit=250&page=100

start: /products.json?limit=250&page={page}
rows: {json: products}
key: id

# A product without options has one variant, called "Default Title". Any other product has no offer of its own, so
# that its variants inherit none.
fields:
  id: {json: id}
  url: {json: "join('', ['/products/', handle])"}
  title: {json: title}
  price: {json: "[variants][?length(@) == `1`][] | [?title == 'Default Title'].price", decimal: "."}
  list_price: {json: "[variants][?length(@) == `1`][] | [?title == 'Default Title'].compare_at_price", decimal: "."}
  in_stock: {json: "[variants][?length(@) == `1`][] | [?title == 'Default Title'].available"}
  sku: {json: "[variants][?length(@) == `1`][] | [?title == 'Default Title'].sku", required: false}
  brand: {json: vendor, required: false}
  category: {json: product_type, required: false}
  image: {json: "images[0].src", type: url, required: false}

variants:
  rows: {json: "variants[1] && variants || variants[?title != 'Default Title']"}
  key: variant_id
  fields:
    variant_id: {json: id}
    variant: {json: title}
    price: {json: price, decimal: "."}
    list_price: {json: compare_at_price, decimal: "."}
    in_stock: {json: available}
    sku: {json: sku, required: false}
    image: {json: featured_image.src, type: url, required: false}
