# The Store API, which needs no key. Prices are as the shop shows them, in the currency's smallest unit.
recognise: 'plugins/woocommerce/|content="WooCommerce|woocommerce-no-js'

start: /wp-json/wc/store/v1/products?orderby=id&order=asc&per_page=100&page={page}
links:
  total: {header: X-WP-Total}
rows: {json: "[*]"}
key: id
# A reply holds at most 100 variations. A product with more fails and stays as last seen, since the others would be
# missed or seem removed. JMESPath cannot raise an error, so abs() is given the message, which it refuses and quotes.
follow:
  json: >-
    variations[100] && abs(join(' ', ['id', to_string(id), 'has over 100 variations']))
    || variations[0] && id || `null`
  address: /wp-json/wc/store/v1/products?type=variation&per_page=100&parent={value}

fields:
  id: {json: id}
  url: {json: permalink}
  title: {json: name, unescape: true}
  # A variable or grouped product states only the price of its cheapest member, and one that is not for sale 0.
  price:
    json: >-
      [@] | [?type != 'variable' && type != 'grouped' && (is_purchasable || prices.price != '0')] | [0].prices
      | {amount: to_number(join('', [price, 'e-', to_string(currency_minor_unit)])), currency: currency_code}
    required: false
  list_price:
    json: >-
      [@] | [?type != 'variable' && type != 'grouped' && on_sale] | [0].prices
      | {amount: to_number(join('', [regular_price, 'e-', to_string(currency_minor_unit)])), currency: currency_code}
  in_stock: {json: is_in_stock}
  sku: {json: sku, required: false}
  brand: {json: "brands[0].name", unescape: true, required: false}
  category: {json: "categories[0].name", unescape: true, required: false}
  image: {json: "images[0].src", type: url, required: false}

variants:
  from: follow
  rows: {json: "[*]"}
  key: variant_id
  fields:
    variant_id: {json: id}
    variant: {json: variation, unescape: true}
    url: {json: permalink}
    price:
      json: >-
        [@] | [?is_purchasable || prices.price != '0'] | [0].prices
        | {amount: to_number(join('', [price, 'e-', to_string(currency_minor_unit)])), currency: currency_code}
      required: false
    list_price:
      json: >-
        [@] | [?on_sale] | [0].prices
        | {amount: to_number(join('', [regular_price, 'e-', to_string(currency_minor_unit)])), currency: currency_code}
    in_stock: {json: is_in_stock}
    sku: {json: sku, required: false}
    image: {json: "images[0].src", type: url, required: false}
