"""Writes site files for the web pages: one writer at a time, and only within the folder."""

import fcntl
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from teiten.config.editing import Edit
from teiten.config.file_names import is_site_name
from teiten.config.folder import SiteFolder
from teiten.config.settings import Settings
from teiten.config.yaml_file import read_yaml
from teiten.errors import UsageError
from teiten.model import digest


def why_read_only(settings: Settings, files: Sequence[Path]) -> str:
    """Empty if they can all be written."""
    if settings.sites_read_only:
        return "Site files are read-only in this deployment."
    for file in files:
        real = file.resolve()
        if not real.is_relative_to(settings.sites.resolve()):
            return f"{file.name} is a link to a file outside the folder of site files."
        if not _is_writable(real.parent):
            return "The folder of site files is read-only."
        if real.exists() and not _is_writable(real):
            return f"{file.name} is read-only."
    return ""


def _is_writable(path: Path) -> bool:
    """The mode counts too, since root may write anything."""
    return os.access(path, os.W_OK) and bool(path.stat().st_mode & 0o222)


def digest_of_edits(edits: Sequence[Edit]) -> str:
    return digest(repr([(edit.file.name, edit.before, edit.after) for edit in edits]))


def sites_using(folder: SiteFolder, files: Sequence[Path]) -> list[str]:
    """Those whose own file, a file that they extend, or the defaults, is one of these."""
    names, wanted = list(filter(is_site_name, folder.names())), {file.resolve() for file in files}
    if any(file.stem == "_defaults" for file in files):
        return names

    @cache
    def parent_of(file: Path) -> Path | None:
        try:
            parent = read_yaml(file).values.get("extends")
        except UsageError:
            return None  # a site whose file is bad is not crawled
        return folder.path / parent if isinstance(parent, str) and Path(parent).name == parent else None

    def uses(name: str) -> bool:
        chain: list[Path] = []
        with suppress(UsageError):
            file: Path | None = folder.file(name)
            while file and file not in chain:
                chain.append(file)
                file = parent_of(file)
        return any(one.resolve() in wanted for one in chain)

    return list(filter(uses, names))


@contextmanager
def write_lock(folder: Path) -> Iterator[None]:
    """Between comparing a file and replacing it, no other request may save, in any process."""
    handle = os.open(folder, os.O_RDONLY)
    try:
        with suppress(OSError):  # NFS cannot lock a folder; the file is still compared just before it is replaced
            fcntl.flock(handle, fcntl.LOCK_EX)
        yield
    finally:
        os.close(handle)
