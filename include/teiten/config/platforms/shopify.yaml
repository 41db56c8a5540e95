# The storefront's list of products, which needs no key. It gives at most 25,000, and no currency or barcode.
recognise: 'cdn\.shopify\.com|/cdn/shop/|Shopify\.theme'

start: /products.json?limit=250&page={page}
rows: {json: products}
key: id

# A product without options has one variant, called "Default Title".
fields:
  id: {json: id}
  url: {json: "join('', ['/products/', handle])"}
  title: {json: title}
  price: {json: "variants[?title == 'Default Title'].price"}
  list_price: {json: "variants[?title == 'Default Title'].compare_at_price"}
  in_stock: {json: "variants[?title == 'Default Title'].available"}
  sku: {json: "variants[?title == 'Default Title'].sku", required: false}
  brand: {json: vendor, required: false}
  category: {json: product_type, required: false}
  image: {json: "images[0].src", type: url, required: false}

variants:
  rows: {json: "variants[?title != 'Default Title']"}
  key: variant_id
  fields:
    variant_id: {json: id}
    variant: {json: title}
    price: {json: price}
    list_price: {json: compare_at_price}
    in_stock: {json: available}
    sku: {json: sku, required: false}
    image: {json: featured_image.src, type: url, required: false}
