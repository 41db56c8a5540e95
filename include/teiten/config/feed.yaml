# What goes under a site file that has `feed`.
key: id
fields:
  id: {column: id, required: false}
  title: {auto: title, required: false}
  price: {auto: price, required: false}
  list_price: auto
  in_stock: {auto: in_stock, required: false}
  brand: {auto: brand, required: false}
  category: auto
  sku: {auto: sku, required: false}
  gtin: auto
  mpn: auto
  variant: auto
  group: {column: group, required: false}
  image: {auto: image, required: false}
  url: {column: link}
fetch:
  timeout: 10m
