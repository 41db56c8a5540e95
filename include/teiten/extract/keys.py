"""Keys that several products share, such as "N/A", and what tells those products apart."""

import re

from teiten.config.site import Site
from teiten.extract.field import key_text
from teiten.extract.shapes import shown
from teiten.keys import joined_key, product_key
from teiten.model import Fields
from teiten.text import storable

_PLACEHOLDER = re.compile(r"n/a|n\.a\.|none|null|undefined|unknown|tb[ad]|[-–—?]+|0{4,}|なし|無し|未定", re.I)


def is_placeholder(site: Site, key: str) -> bool:
    return bool(site.key) and _PLACEHOLDER.fullmatch(product_key(key, site.key_parts)) is not None


def name_of(site: Site, fields: Fields) -> str:
    """Alike for two sightings of one product: its title, or for want of that its other texts, or all its values."""
    others = {name: value for name, value in fields.items() if name not in site.key}
    texts = [value for value in others.values() if isinstance(value, str)]
    return storable(shown(others.get("title") or texts or list(others.values()), 200))


def label_of(site: Site, url: str, fields: Fields) -> str:
    """What is added to a shared key. Rows and dated pages have no address that stays theirs."""
    return name_of(site, fields) if site.has_rows or site.dated else url


def key_from(site: Site, url: str, fields: Fields) -> str:
    """The key that these values make. Empty if a part is missing."""
    parts = [key_text(fields.get(name)) for name in site.key] or [url]
    variant = (
        [key_text(fields.get(name)) for name in site.variants.key if name not in site.key] if site.variants else []
    )
    return joined_key(parts + variant * all(variant)) if all(parts) else ""
