"""Folders and files that other users of the machine cannot open."""

import os
import stat
from contextlib import suppress
from pathlib import Path


def make_private_folder(folder: Path) -> None:
    """With its missing parents. One that exists stays as it is."""
    for one in (*reversed(folder.parents), folder):
        with suppress(FileExistsError):
            if not one.is_dir():
                one.mkdir(0o770)
                _close_to_group(one)


def make_private_file(file: Path) -> None:
    make_private_folder(file.parent)
    with suppress(FileExistsError):
        os.close(os.open(file, os.O_CREAT | os.O_EXCL, 0o660))
        _close_to_group(file)


def is_open_to_all(path: Path) -> bool:
    real = path.resolve()
    way_in = all(folder.stat().st_mode & stat.S_IXOTH for folder in real.parents)
    return way_in and bool(real.stat().st_mode & stat.S_IROTH)


def _close_to_group(path: Path) -> None:
    """Unless the umask lets the group write, as it does where containers share a volume."""
    if not (mode := stat.S_IMODE(path.stat().st_mode)) & stat.S_IWGRP:
        with suppress(PermissionError):  # some mounts have no modes
            path.chmod(mode & ~stat.S_IRWXG)
