"""`teiten updates`, and the exports that hold them."""

from collections.abc import Iterator

from teiten.config.address import holds_day, on_day
from teiten.config.catalogue import Catalogue
from teiten.config.file_names import is_site_name
from teiten.config.publishing import Export
from teiten.errors import UsageError
from teiten.model import digest, from_json, to_json
from teiten.output.listing import Listing, Row
from teiten.pipeline.deployment import Deployment
from teiten.publishing.exports import write_export
from teiten.publishing.published import Published, member_names, published, remember_members
from teiten.warehouse.loading import history_lock
from teiten.warehouse.updates import last_cursor, level, marks_of, save_mark, stream_lock, updates_after

LEFT = "left"
COLUMNS = ["cursor", "op", "site", "key", "url"]


def export_updates(deployment: Deployment, source: str | Catalogue, after: int = 0) -> Listing:
    """`source` is a site's name, or a catalogue."""
    stream = _stream_of(source)
    with stream_lock(deployment.warehouse, stream):
        members, last = _bring_level(deployment, source)
    if after > last:
        raise UsageError(
            f"The cursor {after} is not one of {stream}, whose last is {last}. If the warehouse was restored or"
            " replaced, empty the copy and begin again without --after."
        )
    return _listing(deployment, source, members, after)


def write_updates(deployment: Deployment, source: str | Catalogue, export: Export) -> str:
    """A dated file begins where the one before it first ended, so it does not matter when a reader took that one."""
    stream, warehouse, template = _stream_of(source), deployment.warehouse, export.of_site(_stream_of(source))
    address = on_day(template, deployment.today_of(source if isinstance(source, str) else None))
    with stream_lock(warehouse, stream):
        members, last = _bring_level(deployment, source)
        name = f"/{digest(export.to)}"
        written, after, first_end = from_json(marks_of(warehouse, stream).get(name) or '["", 0, 0]')
        if written != address:
            after, first_end = first_end, last
        write_export(deployment, _listing(deployment, source, members, after * holds_day(template)), address)
        with warehouse.writing() as connection:
            save_mark(connection, stream, name, to_json([address, after, first_end]).decode())
    return f"Wrote {address}."


def _stream_of(source: str | Catalogue) -> str:
    return source if isinstance(source, str) else source.name


def _bring_level(deployment: Deployment, source: str | Catalogue) -> tuple[list[Published], int]:
    """Sites that have left go first: under a new name their keys come again, and a copy may go by the key alone."""
    warehouse, stream, catalogue = deployment.warehouse, _stream_of(source), None if isinstance(source, str) else source
    names = member_names(deployment, catalogue) if catalogue else [stream]
    marks, members = marks_of(warehouse, stream), []
    for site in sorted(name for name in marks.keys() - set(names) if is_site_name(name) and marks[name] != LEFT):
        level(warehouse, stream, site, (), LEFT)
    for site in names:
        with history_lock(
            warehouse, warehouse.find_site(site) or 0
        ):  # or a load could come between judging and reading
            members.append(part := published(deployment, site, catalogue))
            if marks.get(site) != part.version:
                rows = ((row["key"], row["url"], row["fields"]) for row in part.rows(deployment))
                level(warehouse, stream, site, rows, part.version)
    if catalogue:
        remember_members(deployment, catalogue, members)
    with warehouse.reading() as connection:
        return members, last_cursor(connection, stream)


def _listing(deployment: Deployment, source: str | Catalogue, members: list[Published], after: int) -> Listing:
    def rows() -> Iterator[Row]:
        for one in updates_after(deployment.warehouse, _stream_of(source), after):
            op = "delete" if one.fields is None else "upsert"
            yield {
                "cursor": one.cursor,
                "op": op,
                "site": one.site,
                "key": one.key,
                "url": one.url,
                "fields": one.fields,
            }

    loaded = members[0].loaded if members else None
    types: dict[str, str] = dict(
        source.fields if isinstance(source, Catalogue) else loaded.field_types if loaded else {}
    )
    columns = [*COLUMNS, *(name for name in types if name not in COLUMNS)]
    return Listing(columns, rows(), "\n".join(one.note for one in members if one.note), types | {"cursor": "integer"})
