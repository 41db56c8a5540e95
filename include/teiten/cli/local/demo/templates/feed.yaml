feed: {{ address }}/prices.csv
schedule: "0 0 * * *"
timezone: {{ shop.timezone }}
fields:
  brand: {map: _brands.yaml}    # the tab Unmapped lists what it leaves out
fetch:
  delay: 0    # only because the partner is on this machine
