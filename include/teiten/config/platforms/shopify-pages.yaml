# Each product's page, found through the sitemaps, for a shop whose products.json is closed or ends at 25,000.
# Only the index knows the query that a product sitemap needs. Other languages and markets are left out.
# Variants come from the theme's product JSON, or else from its structured data, which seldom has their list prices.
recognise: 'cdn\.shopify\.com|/cdn/shop/|Shopify\.theme'

sitemaps: /sitemap.xml
links:
  item_pattern: '^https?://[^/]+/products/[^/]+$'
  rewrite: {regex: '/collections/[^/]+(/products/)', replacement: '\1'}
  drop_params: "*"
  never: '^https?://[^/]+/(?:cart|checkouts?|account|discount)(?:[/?.]|$)'

fields:
  title: auto
  price: auto
  list_price: auto
  in_stock: auto
  sku: {auto: sku, required: false}
  gtin: auto
  brand: {auto: brand, required: false}
  image: {auto: image, required: false}

variants: auto
