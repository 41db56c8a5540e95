label: [preis _, (kostenloser|gratis) versand _, in den warenkorb _, _ versand* (inkl*|frei|gratis)]
filler: [preis, ab, nur, von, für, ist, schon, bereits]
paid: [(jetzt|nur|verkaufspreis|sonderpreis|aktionspreis|angebotspreis|unser preis|ihr preis|aktueller preis) _]
regular: [(regulärer preis|normaler preis|normalpreis|regulär|ohne (karte|mitgliedschaft)|nicht mitglieder) _]
former: [(uvp|war|statt|anstatt|vorher|bisher|ehemals|früher|alter preis|ursprünglich*|originalpreis|listenpreis|preisempfehlung|uvp des herstellers) _,
  _ uvp]
members: [(mitglied*|club*|kundenkarte|vorteilskarte|abo*|sparabo|app preis) _, mit (code|gutschein*|coupon) ... _,
  _ (für|mit|im|als) (club|der|) (mitglied*|kundenkarte|karte|app|abo*|gutschein*|code),
  _ nach (abzug|) ... (cashback|gutschein*), nach cashback _]
instalment: [(rate|raten*|monatsrate*|monatlich*|mtl.|finanzier*|pro monat) (à|zu|je|) _,
  _ (mtl.|monatlich|im monat|pro monat|/ monat|/ mon.)]
per_unit: [(grundpreis|stückpreis|preis (pro|je) ...) _, _ (pro|je) (<n>|1|) <word>]
bulk: [ab <n> (stück|stk.|st.|einheiten|) _, (staffelpreis*|mengenpreis) _, _ ab <n> (stück|stk.)]
used: [(gebraucht|b ware|generalüberholt|wiederaufbereitet) _, gebraucht ... ab _]
add_on: [(garantieverlängerung|geräteschutz|versicherung|geschenkverpackung|montage*|aufpreis|gravur) _, _ aufpreis]
lowest: [(<n> tage (bestpreis|tiefstpreis)|letzter niedrigster preis) _,
  (niedrigster|günstigster|bester) (gesamtpreis|preis) ... tage* ... _]
discount: [(sparen|sparen sie|spare|du sparst|ersparnis|rabatt|gutschein) _,
  _ (rabatt|gespart|sparen|gutschein|günstiger|ersparnis)]
fee: [_ (für|) (versand|versandkosten|pfand),
  (versand|versandkosten|zzgl.|inkl.|enthält|davon|pfand|lieferung|warenkorb|zwischensumme) _]
threshold: [(über|mindestbestellwert|bestellwert) _,
  (versandkostenfrei|kostenlose* (versand|lieferung)|gratis (versand|lieferung)|portofrei) ... ab _,
  _ (bestellwert|einkaufswert|warenwert)]
tax: [(ges.|gesetzl.|gesetzlicher|) (mwst|ust|mehrwertsteuer)]
with_tax: [(inkl|inklusive) <tax>, brutto*]
without_tax: [(zzgl|zuzüglich|exkl|exklusive|ohne) <tax>, netto*]
free: [kostenlos, gratis]
range: [bis]
in_stock: [auf lager, am lager, lagernd, vorrätig, lieferbar, verfügbar, erhältlich, bestellbar, versandfertig,
  versandbereit, in den warenkorb, nur noch wenige]
out_of_stock: [ausverkauft, vergriffen, benachrichtig*, informier* (sie|) mich]
pre_order: [vorbestell*, wird für (sie|dich) bestellt]
negated: [(nicht|kein*) (mehr|länger|sofort|online|) (online|) _, "_: nein"]
later: [(bald|demnächst|in kürze) (wieder|) _, (sobald|wenn) ... _, ab <date> (wieder|) _,
  _ (wieder|) (ab|am|voraussichtlich) (ab|am|dem|) <date>, _ (wieder|) ab <month>, _ (in kürze|demnächst),
  voraussichtlich (wieder|) _]
nearly: [(fast|bald|nicht) _]
ended: [_ ... (beendet|geschlossen|abgelaufen|nicht mehr möglich)]
count: [_ (stück|stk.|artikel|) übrig, "(bestand|lagerbestand): _", nur noch _]
affirmative: [ja, "lieferzeit(:|)(ca.|)(<n>-|1-|)<n>(werktage|tage)"]
negative: [nein]
