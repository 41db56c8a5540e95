label: [prix _, livraison (gratuite|offerte) _, ajouter au panier _]
filler: [prix, à partir de, de, seulement, à, est, soit]
paid: [(maintenant|prix (soldé|promo*|actuel|réduit|de vente)|notre prix) _]
regular: [prix (habituel|normal|régulier|public|non adhérent*) _]
former: [(avant|était|au lieu de|ancien prix|prix (initial|conseillé|barré|de référence|d'origine|public conseillé)|pvc|ppc) _]
members: [(adhérent*|membre*|club|fidélité|abonné*|abonnement) _, avec (la carte|le code) ... _,
  _ (pour les|avec la|avec le|prix) (adhérent*|membre*|carte|code|abonné*), _ après (remboursement|odr)]
instalment: [_ (par|/) mois, _ x <n> (fois|mois), <n> (fois|x) (sans frais|) de _, (<n> fois|mensualité*|par mois) _]
per_unit: [prix (unitaire|au kilo|au kg|au litre) _,
  _ (par|le|la|au) (<n>|) (kg|kilo|g|l|litre|ml|m|mètre|unité|pièce|rouleau|dose|lavage), _ l'unité]
bulk: [(à partir de|dès|par) <n> (pièces|unités|achetés|) _, _ (dès|à partir de) <n> (pièces|unités|achetés)]
used: [(occasion*|reconditionné*|seconde main) _]
add_on: [(garantie|assurance|emballage cadeau|montage|supplément) _]
lowest: [prix le plus bas ... jours ... _, meilleur prix ... jours _]
discount: [(économisez|economisez|économie|economie|remise|réduction) _,
  _ (de remise|de réduction|d'économie|offerts|remboursés)]
fee: [(dont|éco part*|eco part*|livraison|frais de (port|livraison)|panier) _, _ (de livraison|de frais|d'éco part*)]
threshold: [_ d'achat*, livraison (gratuite|offerte) ... (dès|à partir de) _]
tax: [tva, taxe*]
with_tax: [ttc, <tax> (compris*|inclus*)]
without_tax: [ht, htva, hors <tax>]
free: [gratuit, gratuite]
range: [à]
in_stock: [en stock, disponible, disponibles, ajouter au panier,
  (dernier|derniers|dernière|dernières) (articles|pièces), expédié (sous|en)]
out_of_stock: [épuisé*, rupture, indisponible*, hors stock, plus de stock, (prévenez|avertissez|alertez) moi,
  (me prévenir|m'avertir|m'alerter|être (alerté*|prévenu*|averti*)), en (cours de|) réapprovisionnement,
  victime de son succès]
pre_order: [précommande*, précommander]
negated: [(non|pas|plus) (encore|actuellement|) _, "_: non"]
later: [(bientôt|prochainement) (de nouveau|de retour|) _,
  (dès|lorsqu*|quand) (que|qu'il|il|ce|le|) ... (sera|est) (de nouveau|) _, _ (bientôt|prochainement),
  _ (à partir d(e|u)|dès|le) (le|) <date>]
nearly: [(presque|bientôt) (en|) _]
ended: [_ ... (terminée*|close*|fermée*|clôturée*)]
count: [_ (pièce*|article*|) restant*, plus que _]
affirmative: [oui]
negative: [non]
