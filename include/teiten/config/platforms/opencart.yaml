# The default theme of versions 3 and 4. Every product link names its category and page, which are taken off.
recognise: 'catalog/view/(?:theme|javascript|stylesheet)/'

start: /
links:
  items: {css: ".product-thumb h4 a"}
  lists: "//*[@id='menu' or @id='column-left' or contains(@class, 'pagination')]//a[contains(@href, 'route=product/category')] | //*[@id='content']//a[contains(@href, 'route=product/category')]"
  item_params: [route, language, product_id]
  drop_params: [sort, order, limit, filter]
  total: {css: "#content", regex: 'Showing \d+ to \d+ of (\d+)'}
  never: 'route=(?:account|checkout|common/cart|product/compare)'

fields:
  title: {css: "#content h1"}
  price: {first_of: [{css: "#content ul .price-new"}, {css: "#content ul h2"}], required: false}
  list_price: auto
  in_stock: {label: Availability}
  sku: {label: Product Code, required: false}
  brand: {label: Brand, required: false}
  gtin: auto
  image: {auto: image, required: false}

variants: auto
