"""The archive's files, on any fsspec address."""

import os
import re
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, Any

import fsspec
from fsspec.implementations.local import LocalFileSystem

from teiten.errors import ArchiveError, ColdError, DamageError, TeitenError, UsageError
from teiten.locks import file_lock
from teiten.model import digest
from teiten.private import make_private_folder
from teiten.text import needed_extra

READ_AHEAD = 4 << 20
DRAFT = ".part"
_BLOCKS: dict[str, Any] = {"block_size": 1 << 20, "cache_type": "blockcache", "cache_options": {"maxblocks": 8}}


class Archive:
    """The archive's files, by their paths from its root. Whatever goes wrong comes out as an ArchiveError."""

    def __init__(
        self, address: str, options: Mapping[str, Any] | None = None, name: str = "TEITEN_ARCHIVE", private: bool = True
    ) -> None:
        """A folder that is made for a `private` one is closed to other users."""
        self._private = private
        if re.match(r"[a-z][a-z0-9]+:/?[^/]", address) and not address.startswith("file:") and "::" not in address:
            raise UsageError(f"{name} begins like an address and lacks its two slashes, as in s3://bucket/folder.")
        try:
            self._fs, root = fsspec.core.url_to_fs(address, use_listings_cache=False, **(options or {}))
        except (ValueError, ImportError) as error:
            raise UsageError(f"{name} cannot be used: {error}. S3 needs {needed_extra('s3')}.") from None
        self.is_folder, self._bare_root = isinstance(self._fs, LocalFileSystem), root.rstrip("/")
        self.root: str = self._bare_root if self.is_folder else self._fs.unstrip_protocol(self._bare_root)

    def full(self, path: str) -> str:
        return f"{self.root}/{path}"

    @contextmanager
    def trying(self, action: str, path: str) -> Iterator[None]:
        try:
            yield
        except TeitenError:
            raise
        except Exception as error:  # each fsspec backend raises its own client's errors
            if isinstance(error, FileNotFoundError) and action == "read":
                raise DamageError(f"{self.full(path)} is missing from the archive.") from None
            raise self._error(action, path, error) from error

    def _error(self, action: str, path: str, error: Exception) -> ArchiveError:
        if "InvalidObjectState" in str(error.__cause__):
            return ColdError(
                f"{self.full(path)} has been moved to cold storage, as by a lifecycle rule. Restore it to read it."
            )
        cause, remedy = str(getattr(error, "strerror", None) or error).rstrip("."), "Put that right and try again."
        if self.root.startswith("s3") and isinstance(error, PermissionError | ValueError):
            remedy = "Check the keys, and the endpoint with its https://, in the connection or the AWS_ variables."
        return ArchiveError(f"Cannot {action} {self.full(path)}: {cause}. {remedy}")

    @contextmanager
    def lock(self, name: str) -> Iterator[None]:
        """Only a folder can be locked."""
        with ExitStack() as held:
            if self.is_folder:
                with self.trying("write to", ""):
                    self._make_folder_for("")
                    held.enter_context(file_lock(Path(self.full(f".{digest(name)}.lock")), name))
            yield

    def sizes(self, folder: str) -> dict[str, int]:
        """What a folder holds, by name; nothing if it is not there."""
        with self.trying("list", folder):
            try:
                found = self._fs.ls(self.full(folder).rstrip("/"), detail=True)
            except FileNotFoundError as error:
                if "NoSuchBucket" in str(error.__cause__):
                    raise
                return {}
        return {one["name"].rpartition("/")[2]: one["size"] for one in sorted(found, key=lambda one: one["name"])}

    def files(self, folder: str) -> dict[str, int]:
        """Every file below a folder, with its size, by its path from there."""
        with self.trying("list", folder):
            found = self._fs.find(self.full(folder), detail=True)
        start = f"{self._bare_root}/{folder}/"
        # Some stores list an emptied folder as if it were a file.
        names = sorted(name for name, one in found.items() if name.startswith(start) and one["type"] == "file")
        return {name.removeprefix(start): found[name]["size"] for name in names}

    def exists(self, path: str) -> bool:
        with self.trying("look for", path):
            return bool(self._fs.exists(self.full(path)))

    def open(self, path: str, *, scattered: bool = False, revisited: bool = False) -> IO[bytes]:
        """A remote store reads far ahead, unless the reads will be `scattered`, and keeps what may be `revisited`."""
        with self.trying("read", path):
            ahead = _BLOCKS if revisited else {"block_size": READ_AHEAD}
            options = {"cache_type": "none"} if scattered else ahead
            stream: IO[bytes] = self._fs.open(self.full(path), "rb", **options)
            return stream

    def remove(self, path: str) -> None:
        with self.trying("remove", path), suppress(FileNotFoundError):
            self._fs.rm_file(self.full(path))

    def remove_all(self, folder: str, names: Iterable[str]) -> None:
        """In this order, and then the folders that are left empty."""
        for name in names:
            self.remove(f"{folder}/{name}")
        for place, _, _ in os.walk(self.full(folder), topdown=False) if self.is_folder else ():
            with suppress(OSError):
                Path(place).rmdir()

    def move(self, path: str, target: str) -> None:
        with self.trying("move", path):
            if self.is_folder:
                self._make_folder_for(target)
                Path(self.full(path)).replace(self.full(target))
            else:
                self._fs.cp_file(self.full(path), self.full(target))
                self._fs.rm_file(self.full(path))

    def read(self, path: str) -> bytes:
        with self.trying("read", path):
            data: bytes = self._fs.cat_file(self.full(path))
            return data

    def write(self, path: str, data: bytes) -> None:
        with self.replacing(path) as stream:
            stream.write(data)

    def begin(self, path: str) -> IO[bytes]:
        """A new file to append to. On a folder each write lands at once; elsewhere nothing does until `finish`."""
        with self.trying("write", path):
            if not self.is_folder:
                return tempfile.TemporaryFile(prefix="teiten-")  # it has no name, so a kill leaves nothing behind
            self._make_folder_for(path)
            return Path(self.full(path)).open("xb")

    def _make_folder_for(self, path: str) -> None:
        if self._private:
            make_private_folder(Path(self.full("")))
        Path(self.full(path)).parent.mkdir(parents=True, exist_ok=True)

    def finish(self, stream: IO[bytes], path: str) -> None:
        with self.trying("write", path), stream:
            stream.flush()
            if self.is_folder:
                os.fsync(stream.fileno())
            else:
                stream.seek(0)
                self._fs.put_file(f"/dev/fd/{stream.fileno()}", self.full(path))

    @contextmanager
    def replacing(self, path: str) -> Iterator[IO[bytes]]:
        """Readers see the old file or the whole new one, never a part."""
        draft = f"{path}.{os.urandom(4).hex()}{DRAFT}" if self.is_folder else path
        stream = self.begin(draft)
        try:
            yield stream
            self.finish(stream, draft)
            if self.is_folder:
                _sync_folder(Path(self.full(draft)).replace(self.full(path)).parent)
        except OSError as error:
            raise self._error("write", path, error) from error
        finally:
            with suppress(OSError):  # a full disk fails the close too, and has been reported
                stream.close()
            if self.is_folder:
                self.remove(draft)


def _sync_folder(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


@contextmanager
def new_file(address: str) -> Iterator[IO[bytes]]:
    """At a path or an fsspec address outside the archive. It appears whole, or not at all."""
    folder, _, name = address.rpartition("/")
    store = Archive(f"{folder}/" if "/" in address else ".", name=address, private=False)
    if store.is_folder and Path(store.full(name)).exists() and not Path(store.full(name)).is_file():
        raise UsageError(f"{address} is not an ordinary file, so it cannot be replaced.")
    with store.replacing(name) as stream:
        yield stream
