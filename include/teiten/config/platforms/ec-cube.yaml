# Version 4: the list of all products, and the classes that a product's page hands to its scripts. Prices are with tax.
# That data does not name the first class category, so a variant is named by its product code, or else by its id.
# A shop can be set to leave sold-out products out of its lists.
recognise: 'eccube-csrf-token|class="ec-layoutRole|/html/template/[\w-]+/assets/js/eccube\.js'

start: /products/list?pageno={page}
links:
  items: {css: .ec-shelfGrid a}
  item_pattern: '/products/detail/\d+$'
  drop_params: "*"
  total: {css: .ec-searchnavRole__counter}
  never: '/products/add_(?:cart|favorite)/|/(?:cart|shopping|mypage|entry|logout)(?:[/?]|$)'

# Only a product without classes has __unselected2, so variants inherit no offer.
fields:
  title: {css: .ec-productRole__title}
  price:
    first_of:
      - {json: classCategories.__unselected2.*.price02_inc_tax_with_currency}
      - {json: classCategories.__unselected2.*.price02_inc_tax, decimal: "."}
  list_price:
    first_of:
      - {json: classCategories.__unselected2.*.price01_inc_tax_with_currency}
      - {json: classCategories.__unselected2.*.price01_inc_tax, decimal: "."}
  in_stock: {json: classCategories.__unselected2.*.stock_find}
  sku: {json: classCategories.__unselected2.*.product_code, required: false}
  category: {xpath: "//*[contains(@class, 'ec-productRole__category')]//li/a[last()]", required: false}
  image:
    xpath: "//*[contains(@class, 'item_visual')]//img[not(contains(@src, 'no_image_product'))]/@src"
    type: url
    required: false

variants:
  rows: {json: "[classCategories] | [?!__unselected2] | [0].*.* | [] | [?product_class_id]"}
  key: variant_id
  fields:
    variant_id: {json: product_class_id}
    variant: {json: product_code || product_class_id}
    price: {first_of: [{json: price02_inc_tax_with_currency}, {json: price02_inc_tax, decimal: "."}]}
    list_price: {first_of: [{json: price01_inc_tax_with_currency}, {json: price01_inc_tax, decimal: "."}]}
    in_stock: {json: stock_find}
    sku: {json: product_code, required: false}
