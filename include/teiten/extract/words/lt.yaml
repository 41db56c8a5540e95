tax: [pvm]
with_tax: [su <tax>]
without_tax: [be <tax>]
