"""The sizes and colours of a page's product, from a form's JSON, from scripts, from structured data or from options."""

from teiten.extract.auto.variants.data import in_scripts, in_structured_data
from teiten.extract.auto.variants.forms import in_magento_tables, in_woocommerce_form
from teiten.extract.auto.variants.options import in_options
from teiten.extract.auto.variants.variant import Variant
from teiten.extract.structured.offers import Buyer
from teiten.page.document import Page


def variants_on(page: Page, buyer: Buyer) -> list[Variant]:
    """From the first source that names them all, each differently."""
    for source in (in_woocommerce_form, in_magento_tables, in_scripts, in_structured_data, in_options):
        found = source(page, buyer)
        if found and len({one.name for one in found} - {""}) == len(found):
            return found
    return []
