tax: [pvn]
with_tax: [ar <tax>]
