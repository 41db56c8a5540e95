start: {{ address }}/
schedule: "0 0 * * *"
timezone: {{ shop.timezone }}
links:
  items: {css: a.card}
  lists: {css: "a[rel=next]"}
key: sku
fields:
  title: //h1
  price: {css: .price, type: price}
  sku: {label: {{ words.sku }}}
  brand: {label: {{ words.maker }}}
  in_stock: {css: .stock, type: stock}
  left: {css: .stock, regex: '(\d+)', type: integer, required: false}
fetch:
  delay: 0    # only because the shop is on this machine
  retry: {first: 0.02}
