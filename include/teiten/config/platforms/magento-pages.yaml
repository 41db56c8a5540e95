# The pages of the Luma and Blank themes, for a shop whose API is closed. It reads the categories in the menu.
# A configurable product gives its children. A group, or a bundle with a range of prices, has no price.
recognise: 'text/x-magento-init|Magento_(?:Customer|Theme|Ui)/|mage-cache-storage'

start: /
links:
  items: {css: ".column.main a.product-item-link"}
  lists: {css: "nav.navigation a, .pages a.next"}
  drop_params: [product_list_*, SID, ___from_store]
  total: {css: "#toolbar-amount"}
  never: '/(?:checkout/|customer/account|wishlist/|catalog/product_compare|sendfriend/|stores/store/|directory/currency|uenc/)'
# A shop may put the category into a product's address.
key: id

fields:
  id: "//form[@id='product_addtocart_form']//input[@name='product']/@value"
  title: {css: h1.page-title}
  # Should its children not be read, a configurable product has a price only if none differs from the first.
  price:
    xpath: >-
      //body[not(contains(@class, 'page-product-grouped'))]
      [not(.//form[@id='product_addtocart_form']//script[re:test(.,
      '(?s)"optionPrices"(?>.*?"finalPrice":\{"amount":"?([\d.]+)).*"finalPrice":\{"amount":"?+(?!\1["}])')])]
      //*[contains(@class, 'product-info-price')]//*[@data-price-type='finalPrice']
    required: false
  list_price:
    xpath: >-
      //body[not(re:test(@class, 'page-product-(?:grouped|configurable)'))]
      //*[contains(@class, 'product-info-price')][.//*[@data-price-type='finalPrice']]//*[@data-price-type='oldPrice']
  in_stock: "boolean(//*[@id='product-addtocart-button'])"
  sku: {first_of: [{css: ".product-info-main [itemprop=sku]"}, "//form/@data-product-sku[../@id='product_addtocart_form']"], required: false}
  brand: {first_of: ["//td[@data-th='Brand']", "//td[@data-th='Manufacturer']"], required: false}
  gtin: auto
  image: {xpath: "//meta[@property='og:image']/@content", regex: '^(?!.*/placeholder/).+', type: url, required: false}

variants: auto
