# The GraphQL catalogue of 2.3.4 and later, which needs no key. It gives the default store view, and no brand or barcode.
# The shop's search engine may end the list at 10,000, and what is sold out is there only if the shop shows it.
recognise: 'text/x-magento-init|Magento_(?:Customer|Theme|Ui)/|mage-cache-storage'

start:
  url: /graphql
  # The fields are written out each time, since Magento does not load all the attributes that a named fragment needs.
  body: >-
    {"query": "{products(filter: {}, pageSize: 50, currentPage: {page}) {total_count items {
    __typename url_key url_suffix id sku name stock_status image {url}
    price_range {minimum_price {final_price {value currency} regular_price {value currency}}
    maximum_price {final_price {value}}}
    ... on ConfigurableProduct {variants {attributes {label} product {id sku name stock_status image {url}
    price_range {minimum_price {final_price {value currency} regular_price {value currency}}}}}}
    ... on GroupedProduct {items {product {id sku name stock_status image {url}
    price_range {minimum_price {final_price {value currency} regular_price {value currency}}}}}}
    }}}"}
links:
  total: {json: data.products.total_count}
rows: {json: data.products.items}
key: id

fields:
  id: {json: id}
  url: {json: "url_key && join('', ['/', url_key, url_suffix || ''])"}
  title: {json: name, unescape: true}
  # A configurable or grouped product states only the prices of its members, and a bundle may state a range.
  price:
    json: >-
      [@] | [?__typename != 'ConfigurableProduct' && __typename != 'GroupedProduct'].price_range
      | [?minimum_price.final_price.value == maximum_price.final_price.value].minimum_price.final_price
      | [?currency].{amount: value, currency: currency}
    required: false
  list_price:
    json: >-
      [@] | [?__typename != 'ConfigurableProduct' && __typename != 'GroupedProduct'].price_range
      | [?minimum_price.final_price.value == maximum_price.final_price.value].minimum_price.regular_price
      | [?currency].{amount: value, currency: currency}
  in_stock: {json: stock_status}
  sku: {json: sku}
  image: {json: image.url, regex: '^(?!.*/placeholder/).+', type: url, required: false}

variants:
  rows: {json: "(variants || items)[?product]"}
  key: variant_id
  fields:
    variant_id: {json: product.id}
    variant: {json: "join(' / ', attributes[].label || [product.name])", unescape: true}
    price:
      json: "[product.price_range.minimum_price.final_price] | [?currency].{amount: value, currency: currency}"
      required: false
    list_price:
      json: "[product.price_range.minimum_price.regular_price] | [?currency].{amount: value, currency: currency}"
    in_stock: {json: product.stock_status}
    sku: {json: product.sku}
    image: {json: product.image.url, regex: '^(?!.*/placeholder/).+', type: url, required: false}
