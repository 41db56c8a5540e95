{
 "feed": "ours.csv",
 "schedule": "0 0 * * *",
 "currency": "USD",
 "rivals": [
  "shop"
 ]
}