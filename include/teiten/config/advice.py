"""What a valid site file says that its writer is unlikely to mean."""

import re
from collections.abc import Iterator

from teiten.config.site import Site

_TYPES = {"price": ("price", "number", "integer"), "in_stock": ("stock",)}
_TAG = re.compile(r"(?!head$|body$)[a-z][a-z0-9]*")


def advice_for(site: Site) -> Iterator[str]:
    for name, types in _TYPES.items():
        if (rule := site.item_fields.get(name)) and rule.type not in types:
            yield f"{name} is read as {rule.type}, so its column in SQL stays empty. Take its type out."
    for name, rule in site.fields.items() if not site.has_rows else ():
        for tag in (one.xpath for one in rule.options() if one.xpath and _TAG.fullmatch(one.xpath)):
            yield f'{name}: "{tag}" is taken as XPath, and looks only directly under <html>. Write {{css: {tag}}}.'


def no_links(site: Site) -> str:
    """Why list pages may lead to no item page."""
    if not site.start:
        return "Check sitemaps" + " and links.item_pattern" * bool(site.links.item_pattern) + " in the site file."
    rules = "links.items" + " and links.item_pattern" * bool(site.links.item_pattern)
    return (
        f"Check {rules} against the page as the shop sent it, which may be a login page or need fetch.render;"
        " links to another host need `hosts`."
    )
