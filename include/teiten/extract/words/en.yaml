label: [price _, (free|fast) (shipping|delivery) _, each _, _ each, _ ea, _ /(each|ea), add to (cart|basket|bag) _,
  (pack|set|box|case) of <n> for _, _ (shipping|delivery) (incl*|calculated|free), _ back (in|soon|order*),
  off with (code|coupon) ... _]
filler: [price*, from, only, just, of, is, at, for, about, up to, pay, as low as, starting at]
paid: [now _, (sale|our|special|current|offer|your|deal|online|today's) price _, sale _, price for this item _,
  buy new _, one time (purchase|price) _]
regular: [(regular|normal|standard) _, reg. _, non member* _, _ for non member*, without (membership|card|clubcard) _]
former: [was _, were _,
  (list|original|old|retail|previous|suggested|recommended|typical|full|comparable|compare at|market) price _,
  (list|retail|originally|previously|formerly|rrp|msrp|srp|compare at|comp. value|instead of|reduced from|valued at) _,
  previous price ... _, _ (rrp|msrp), _ value]
members: [(member*|club*|vip|loyalty|prime|rewards|subscriber*|student|trade|employee|app|cardholder*) _,
  (with|for) (your|a|the|) (membership|clubcard|card|prime|code|coupon|voucher|trade in|subscription) _,
  with (code|coupon) ... _, subscribe (and|&) save _, (auto ship|autoship|repeat delivery) _,
  _ (for|with) (club|vip|plus|prime|loyalty|our|a|your|) (member*|clubcard|card|prime|code|coupon|voucher|trade in|subscri*|autoship),
  _ (member*|club*|vip|loyalty) (price|only), _ <word> (members|club) price, _ after (rebate|cashback|coupon|trade in),
  after (rebate|cashback|coupon) _, _ after ... (rebate|cashback)]
instalment: [(payments|instalments|installments) _, (monthly|weekly|financ*|lease|rent|per month|a month) _,
  monthly payment* _, pay in <n> ... _, <n> x _, _ (a|per|/|every) (mo|mth|month|week|wk|fortnight),
  _ (monthly|weekly|p/m|pm|pcm), _ x <n> (months|payments), _ (for|over) <n> months,
  _ with (klarna|afterpay|affirm|clearpay|zip|sezzle)]
per_unit: [(unit price|price per ...) _, _ per (<n>|1|) <word>, _ / (<n>|1|) <word>, _ a (piece|roll|kilo|litre|pound),
  (kg|g|l|ml|m) = _]
bulk: [<n> (units|pcs|pieces|items|) (or more|and up|and above) _, (any|) <n> for _, (bulk|wholesale|volume) _,
  <n>-<n> (units|pcs|pieces) _, _ (each|ea|) (when you buy|if you buy|for <n> or more|for <n>+|in bulk), <first><n>+ _,
  <n>+ (units|pcs|pieces|items) _, (buy|qty|quantity) <n>+ _, buy <n> ... (for|at|@) _,
  "(case|carton|pallet) of <n>: _"]
used: [(used|pre owned|refurbished|renewed|open box|second hand|like new) _, (used|open box) ... from _,
  _ (used|pre owned|refurbished)]
add_on: [add (a|an|the) ... for _,
  (warranty|protection plan|protection|insurance|gift wrap*|engraving|installation|assembly|bundle total) _,
  _ surcharge, sample _]
lowest: [(lowest|best) (recent|) price (in|of|from|during|over|before|within) ... _, <n> day (low*|best) ... _,
  lowest ... <n> days ... _, _ lowest price ... <n> days]
discount: [(you|) sav(e|ing|ings) _, (discount|coupon|voucher|worth|earn|cashback) _,
  _ (off|discount|cashback|back|gift card|coupon|voucher|credit|saving|savings|in rewards|rebate)]
fee: [(shipping|delivery|postage|p&p|plus|deposit|subtotal|cart|basket) (cost*|fee*|charge*|) _, + _,
  _ (shipping|delivery|postage|deposit), (includes|including|incl.|inc.|of which) _]
threshold: [(over|above|under|orders|order of|spend) _, free (shipping|delivery) (on|for|from|with) ... _,
  _ or more]
tax: [vat, tax, taxes, gst]
with_tax: [(inc|incl|including|inclusive of|includes|with) <tax>, <tax> inc*]
without_tax: [(ex|exc|excl|excluding|exclusive of|without|before|plus|+) <tax>, <tax> (excl*|not incl*|extra),
  net price]
free: [free]
range: [to]
in_stock: [in stock, available, on hand, (low|limited) (stock|availability), few left, last (one|few|item|items),
  add to (cart|basket|bag), buy now, (ships|dispatched|despatched) (in|within|today), ready to ship, made to order]
out_of_stock: [out of stock, sold out, unavailable, discontinued, no stock, back soon, coming soon,
  (notify|e mail|email|alert|tell) me, let me know, join the wait list, (cannot|can't) be (ordered|purchased),
  (awaiting|waiting for) (new|) stock, no longer (sold|made|stocked|for sale), (sale|listing) (has|) ended,
  (stock|restock*) (expected|due|soon), (more|new) stock (is|) (arriving|coming|due)]
pre_order: [pre order*, back order*]
negated: [(not|no|none|isn't|never) (longer|currently|yet|) (currently|) _, "_: (no|false)"]
later: [(soon|due|expected|expecting|will be) (back|to be|) _, (when|once) (it|this|the) ... _, (when|once) (back|) _,
  _ (again|) (soon|shortly|later|next (week|month|year)), _ (again|) (from|on|starting|as of|in|by) (the|) <date>,
  _ (again|) in <month>, _ (opens|open|starts|begins) (on|soon|in|from), "_: <date>"]
nearly: [(almost|nearly|not) _, before (it|it's|they|they're) (is|are|gets|get|) _]
ended: [_ (is|are|has|have|period|) (now|) (closed|ended|over|full|finished), no longer (accepting|taking) _]
count: [_ (item*|unit*|pcs|piece*|) (left|remaining), "(stock|quantity|qty|availability): _"]
affirmative: ["yes", (<n>-|1-|)<n>(business|working|)days]
negative: ["no"]
