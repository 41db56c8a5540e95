{
 "start": "http://shop.example/api?page={page}",
 "schedule": "0 0 * * *",
 "rows": {
  "json": "products"
 },
 "key": "sku",
 "fields": {
  "sku": {
   "json": "sku"
  },
  "title": {
   "json": "title"
  }
 },
 "variants": {
  "rows": {
   "json": "sizes"
  },
  "key": "size",
  "fields": {
   "size": {
    "json": "size"
   },
   "price": {
    "json": "price",
    "type": "price"
   }
  }
 }
}