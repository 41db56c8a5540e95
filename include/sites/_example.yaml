# yaml-language-server: $schema=_schema.json
# A file whose name begins with _ makes no DAG. Copy this one to myshop.yaml and edit it.
# Try it with `teiten run myshop`; under `teiten up` it is the DAG site_myshop.

start: https://shop.example/new          # the first list page, or a list of them
schedule: "0 3 * * *"                    # cron; by default daily, some time before 06:00
timezone: UTC                            # the shop's days begin and end in this zone

links:
  items: {css: a.product}                # links to item pages
  lists: {css: "a[rel=next]"}            # links to more list pages

key: sku                                 # the field that identifies an item; by default its address does

fields:
  title: //h1                            # a bare string is XPath
  sku: {label: SKU}                      # the value beside this label
  price: {css: .price, type: price}
  in_stock: {css: .stock, type: stock}
  left: {css: .stock, regex: '(\d+) left', type: integer, required: false}
