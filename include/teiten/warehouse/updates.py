"""The streams that `teiten updates` prints: one for a site or a catalogue, with the latest row of each item.

Loads do not write here. A stream is brought level with what is published by one process at a time, which numbers the
rows as it commits them. So no row can turn up behind a reader's cursor.
"""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from itertools import count
from typing import NamedTuple

from sqlalchemy import Connection, delete, func, select, update

from teiten.model import Fields, digest, from_json, to_json
from teiten.warehouse.database import Warehouse
from teiten.warehouse.items import streamed
from teiten.warehouse.tables import stream_marks, updates
from teiten.warehouse.writes import Values, batches, upsert


class Update(NamedTuple):
    """An item as it is now, or with no `fields` one that is gone."""

    cursor: int
    site: str
    key: str
    url: str | None
    fields: Fields | None


def stream_lock(warehouse: Warehouse, stream: str) -> AbstractContextManager[None]:
    """To be held for everything that writes a stream, and taken before a site's history lock."""
    return warehouse.lock(f"the updates of {stream}")


def last_cursor(connection: Connection, stream: str) -> int:
    return connection.scalar(select(func.max(updates.c.position)).filter_by(stream=stream)) or 0


def level(warehouse: Warehouse, stream: str, site: str, items: Iterable[tuple[str, str, Fields]], mark: str) -> None:
    """Makes the site's part of the stream equal to these keys, addresses and fields. `mark` is kept as its version."""
    part = {"stream": stream, "site": site}
    with warehouse.writing() as connection:
        query = select(updates.c.key_hash, updates.c.digest).filter_by(**part).where(updates.c.digest != "")
        unmatched = {int(key, 16): int(stored, 16) for key, stored in streamed(connection, query)}
        positions = count(last_cursor(connection, stream) + 1)

        def changed() -> Iterator[Values]:
            for key, url, fields in items:
                text = to_json(fields).decode()
                row = {"key_hash": (key_hash := digest(key)), "digest": (version := digest(f"{url} {text}"))}
                if unmatched.pop(int(key_hash, 16), None) != int(version, 16):
                    yield part | row | {"item_key": key, "url": url, "fields": text, "position": next(positions)}

        for batch in batches(changed()):
            upsert(connection, updates, batch)
        for hashes in batches(f"{key:032x}" for key in unmatched):
            gone = (
                select(updates.c.key_hash, updates.c.item_key).filter_by(**part).where(updates.c.key_hash.in_(hashes))
            )
            deleted = part | {"digest": "", "url": None, "fields": None}
            rows = [deleted | row._asdict() | {"position": next(positions)} for row in connection.execute(gone).all()]
            upsert(connection, updates, rows)
        save_mark(connection, stream, site, mark)


def updates_after(warehouse: Warehouse, stream: str, cursor: int) -> Iterator[Update]:
    """One statement, so it sees the stream as it was at one moment."""
    query = select(*(updates.c[name] for name in ("position", "site", "item_key", "url", "fields")))
    query = query.where(updates.c.stream == stream, updates.c.position > cursor).order_by(updates.c.position)
    with warehouse.reading() as connection:
        for position, site, key, url, fields in streamed(connection, query):
            yield Update(position, site, key, url, from_json(fields) if fields else None)


def marks_of(warehouse: Warehouse, stream: str) -> dict[str, str]:
    """By the name of a site, the version of it that the stream holds; and by other names, what exports remember."""
    with warehouse.reading() as connection:
        return dict(connection.execute(select(stream_marks.c.name, stream_marks.c.mark).filter_by(stream=stream)).all())


def save_mark(connection: Connection, stream: str, name: str, mark: str) -> None:
    upsert(connection, stream_marks, [{"stream": stream, "name": name, "mark": mark}])


def withdraw(warehouse: Warehouse, site: str) -> None:
    """Of a site that is erased, every stream keeps only the keys, as deletions."""
    with warehouse.reading() as connection:
        streams = list(connection.scalars(select(stream_marks.c.stream).filter_by(name=site)))
    for stream in streams:
        with stream_lock(warehouse, stream):
            level(warehouse, stream, site, (), "")


def rename_stream(warehouse: Warehouse, old: str, new: str) -> None:
    """The cursors of both stay good."""
    first, second = sorted((old, new))
    with stream_lock(warehouse, first), stream_lock(warehouse, second), warehouse.writing() as connection:
        if last_cursor(connection, old):
            shift = last_cursor(connection, new)
            moving = list(connection.scalars(select(updates.c.site).filter_by(stream=old).distinct()))
            connection.execute(delete(updates).filter_by(stream=new).where(updates.c.site.in_(moving)))
            connection.execute(
                update(updates).filter_by(stream=old).values(stream=new, position=updates.c.position + shift)
            )
            connection.execute(delete(stream_marks).where(stream_marks.c.stream.in_([old, new])))
            for site in moving:
                save_mark(connection, new, site, "")
