{
 "start": "http://shop.example/list",
 "schedule": "0 0 * * *",
 "links": {
  "items": {
   "css": "a.product"
  }
 },
 "key": "sku",
 "fields": {
  "title": "//h1",
  "price": {
   "css": ".price",
   "type": "price"
  },
  "sku": "//i",
  "brand": {
   "value": "Kiln"
  }
 }
}