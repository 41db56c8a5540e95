"""A site's whole share of the archive: moving it to another name, and erasing it."""

from datetime import date

from teiten.archive.day import MANIFEST, ArchivedDay, day_folders
from teiten.archive.store import Archive
from teiten.config.file_names import is_site_name

_TOPS = ("sites", "parsed")
_MARKER = "renaming-to-"


def archived_sites(archive: Archive) -> set[str]:
    return {name for top in _TOPS for name in archive.sizes(top) if is_site_name(name)}


def size_of(archive: Archive, site: str) -> int:
    return sum(sum(archive.files(f"{top}/{site}").values()) for top in _TOPS)


def erase(archive: Archive, site: str) -> None:
    for top in _TOPS:
        erase_folder(archive, f"{top}/{site}")


def erase_folder(archive: Archive, folder: str) -> None:
    """Manifests go first, so that an interruption leaves no day that points to nothing."""
    archive.remove_all(folder, sorted(archive.files(folder), key=lambda name: not name.endswith(MANIFEST)))


def is_moving(archive: Archive, site: str) -> bool:
    """Whether a move from this name, or to it, has begun and is not finished."""
    return any(name.startswith(_MARKER) for name in archive.sizes(f"sites/{site}")) or any(
        SiteMove(archive, old, site).begun for old in archived_sites(archive)
    )


class SiteMove:
    """It can be interrupted and run again: a marker says that the files under the new name belong to the old."""

    def __init__(self, archive: Archive, old: str, new: str) -> None:
        self._archive, self._old, self._new = archive, old, new
        self._marker = f"sites/{old}/{_MARKER}{new}"

    @property
    def begun(self) -> bool:
        return self._archive.exists(self._marker)

    def begin(self, first_new_day: date | None) -> None:
        self._archive.write(self._marker, (first_new_day or date.max).isoformat().encode())

    def first_new_day(self) -> date:
        """From this day on, the site had already run under its new name."""
        return date.fromisoformat(self._archive.read(self._marker).decode())

    def carry_over(self) -> None:
        archive, there = self._archive, day_folders(self._archive, self._new)
        for day, names in day_folders(archive, self._old).items():
            old, new = ArchivedDay(archive, self._old, day), ArchivedDay(archive, self._new, day)
            for name in sorted(names, key=lambda name: name == MANIFEST):
                if name == MANIFEST and name in there.get(day, ()):
                    new.begin_with(old)
                    archive.remove(old.manifest)
                else:
                    archive.move(f"{old.folder}/{name}", f"{new.folder}/{name}")

    def finish(self) -> None:
        erase_folder(self._archive, f"parsed/{self._old}")
        self._archive.remove_all(f"sites/{self._old}", [self._marker.rpartition("/")[2]])
