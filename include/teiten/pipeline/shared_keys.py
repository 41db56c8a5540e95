"""Labels the keys that are known to be shared, also on a day that shows only one of their products."""

from dataclasses import dataclass

from teiten.config.site import Site
from teiten.extract.keys import is_placeholder, label_of
from teiten.keys import labelled_key
from teiten.model import Fields, Item, Reading, digest


@dataclass(frozen=True)
class SharedKeys:
    site: Site
    digests: set[str]

    def key(self, key: str, url: str, fields: Fields) -> str:
        shared = (self.digests and digest(key) in self.digests) or is_placeholder(self.site, key)
        return labelled_key(key, label_of(self.site, url, fields)) if shared else key

    def labelled(self, reading: Reading) -> Reading:
        if self.digests:
            reading.items = [Item(self.key(one.key, reading.url, one.fields), one.fields) for one in reading.items]
        return reading
