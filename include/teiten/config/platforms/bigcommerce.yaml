# Stencil shops, whatever their theme: the offer is read from BCData, which the platform puts on each product's page.
# The page does not price its options, so there are no variants, and a product with a range of prices has no price.
recognise: 'cdn\d*\.bigcommerce\.com/s-\w+/stencil/|var BCData\b'
lacks: Sizes and colours are not read, and a product with a range of prices has no price.

# Nothing in an address tells a product from a category, so the sitemaps are read as lists, to choose among them.
start: /xmlsitemap.php
links:
  items: //urlset/url/loc/text()
  lists: "//sitemap/loc[contains(., 'type=products')]/text()"
  rewrite: {regex: '^(?!.*/xmlsitemap\.php)([^?]*)\?.*', replacement: '\1'}
  never: '/(?:cart|checkout|finishorder|account|login|wishlist|compare|remote|giftcertificates)\.php|/remote/v1/'

fields:
  title: {first_of: [{css: h1.productView-title}, auto]}
  price:
    json: >-
      [product_attributes] | [?!call_for_price_message].price | [?price_range.min == price_range.max] | [0]
      | with_tax.{amount: value, currency: currency}
      || without_tax.{amount: value, currency: currency, without_tax: `true`}
    required: false
  # The price before a sale, or else the recommended one, taxed as the price is.
  list_price:
    json: >-
      [product_attributes] | [?!call_for_price_message].price | [?price_range.min == price_range.max] | [0]
      | (with_tax && not_null(non_sale_price_with_tax, rrp_with_tax).{amount: value, currency: currency})
      || (!with_tax && not_null(non_sale_price_without_tax, rrp_without_tax)
      .{amount: value, currency: currency, without_tax: `true`}) || `null`
  # Where an option is chosen in advance, BCData gives that choice's stock and code, and not the product's.
  in_stock:
    first_of:
      - {json: "[product_attributes] | [?!selected_attributes] | [0] | instock && purchasable"}
      - auto
  sku:
    first_of:
      - {json: "[product_attributes] | [?!selected_attributes].sku"}
      - {css: ".productView [data-product-sku]"}
    required: false
  gtin: auto
  brand: {first_of: [{css: .productView-brand a}, auto], required: false}
  image: {auto: image, required: false}
