"""Works out, before a load, what follows from the rules that read the day: new keys, moves, and days to read again."""

from collections.abc import Iterator
from datetime import date
from functools import partial

from teiten.archive.parsed import ParsedDay
from teiten.config.site import Site
from teiten.extract.keys import key_from, label_of
from teiten.extract.read_by import keyed_by, read_by
from teiten.keys import is_label_of
from teiten.model import LINK_RULES, Reading, digest
from teiten.pipeline.deployment import Deployment
from teiten.pipeline.like_with_like import LikeWithLike
from teiten.pipeline.new_keys import new_keys
from teiten.pipeline.reading_again import ReadingAgain
from teiten.pipeline.shared_keys import SharedKeys
from teiten.warehouse.comparisons import read_by_day
from teiten.warehouse.identity import keyed_by_now, known_shared, stored_items
from teiten.warehouse.loading import HowRead


def how_read(deployment: Deployment, site: Site, site_id: int, day: date) -> tuple[HowRead, SharedKeys]:
    warehouse, parsed = deployment.warehouse, ParsedDay(deployment.archive, site.name, day)
    header, known = parsed.read()[0], known_shared(warehouse, site_id)
    shared = SharedKeys(site, known | set(map(digest, header.shared)))
    again = ReadingAgain(deployment, site, shared)

    def readings() -> Iterator[Reading]:
        return map(shared.labelled, parsed.read()[1])

    like = LikeWithLike(again)
    with warehouse.reading() as connection:
        how = read_by_day(connection, site_id)
    for neighbour in (*[one for one in how if one < day][-1:], *[one for one in how if one > day][:1]):
        like.prepare(neighbour, how[neighbour])
    moved = {
        was: item.key
        for reading in (readings() if header.moved else ())
        if (old := header.moved.get(reading.url))
        for item in reading.items
        if (was := shared.key(key_from(site, old, item.fields), old, item.fields)) not in ("", item.key)
    }
    stored = list(stored_items(warehouse, site_id)) if keyed_by_now(warehouse, site_id) != keyed_by(site) else []
    keys = new_keys(stored, readings(), again, shared) if stored else {}
    # A key that only gains a label may have stood for several products, so its history is dealt out by label.
    labelled = {one.id: one.key for one in stored if is_label_of(keys.get(one.id, ""), one.key)}
    found = HowRead(
        {**read_by(site, day), LINK_RULES: header.crawled_by},
        keyed_by(site),
        site.key_parts,
        {item_id: key for item_id, key in keys.items() if item_id not in labelled},
        list(dict.fromkeys([*(key for key in header.shared if digest(key) not in known), *labelled.values()])),
        partial(label_of, site),
        moved,
        like.compare,
    )
    return found, shared
