feed: {{ address }}/prices.csv
schedule: "0 0 * * *"
timezone: {{ shop.timezone }}
fields:
  brand: {map: _brands.yaml}    # the tab Unmapped lists what it leaves out
{% if ours -%}
rivals: [fernwood, fernwood-outlet, kiln-supply]    # the tab Rivals compares their prices with these
watches: {when: undercut, by: 10%}
{% endif -%}
fetch:
  delay: 0    # only because the partner is on this machine
