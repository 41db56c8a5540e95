"""Collections with a member for each page of a site. Past IN_MEMORY members they move to a temporary SQLite file."""

import sqlite3
import threading
import weakref
from collections.abc import Callable, Collection, ItemsView, Iterable, Iterator, MutableMapping, MutableSet, ValuesView
from contextlib import suppress
from itertools import chain, islice
from typing import Any, TypeVar, overload

from msgspec.msgpack import Decoder, encode

from teiten.errors import TeitenError

IN_MEMORY = 20_000
_BATCH = 500
K = TypeVar("K")
V = TypeVar("V")
D = TypeVar("D")
_ABSENT: Any = object()


class _File:
    """It has no name, so a kill leaves nothing behind. Safe to share between threads."""

    def __init__(self, table: str) -> None:
        self._database, self._lock = sqlite3.connect("", check_same_thread=False), threading.Lock()
        weakref.finalize(self, self._database.close)
        self.read("PRAGMA journal_mode = OFF")
        self.read(f"CREATE TABLE {table}")

    def read(self, statement: str, *given: Any) -> list[Any]:
        try:
            with self._lock:
                return self._database.execute(statement, given).fetchall()
        except sqlite3.OperationalError as error:
            raise _unusable(error) from error

    def write(self, statement: str, rows: Iterable[tuple[Any, ...]]) -> int:
        """Returns how many rows it changed."""
        try:
            with self._lock:
                return self._database.executemany(statement, rows).rowcount
        except sqlite3.OperationalError as error:
            raise _unusable(error) from error

    def rows(self, columns: str, table: str) -> Iterator[Any]:
        """In the order in which they came, each after its row id."""
        query, last = f"SELECT rowid, {columns} FROM {table} WHERE rowid > ? ORDER BY rowid LIMIT {_BATCH}", 0
        while batch := self.read(query, last):
            yield from batch
            last = batch[-1][0]


def _unusable(error: Exception) -> TeitenError:
    return TeitenError(f"Cannot use a temporary file: {error}. Make room in the folder that TMPDIR names.")


class LargeDict(MutableMapping[K, V]):
    """Of types that msgspec can encode. What is read may be a copy of what was put. Safe to share between threads."""

    _file: _File

    def __init__(self, key: Any, value: Any, pairs: Iterable[tuple[K, V]] = ()) -> None:
        self._types, self._lock = (key, value), threading.Lock()
        self._memory: dict[K, V] | None = {}
        self.update(pairs)

    @overload
    def get(self, key: K, /) -> V | None: ...
    @overload
    def get(self, key: K, default: V | D, /) -> V | D: ...
    def get(self, key: K, default: Any = None, /) -> Any:
        if (memory := self._memory) is not None:
            return memory.get(key, default)
        found = self._file.read("SELECT value FROM pairs WHERE key = ?", encode(key))
        return self._value(found[0][0]) if found else default

    def __getitem__(self, key: K) -> V:
        found: V = self.get(key, _ABSENT)
        if found is _ABSENT:
            raise KeyError(key)
        return found

    def __contains__(self, key: Any) -> bool:
        return self.get(key, _ABSENT) is not _ABSENT

    def __setitem__(self, key: K, value: V) -> None:
        with self._lock:
            if self._memory is None:
                if not self._add([pair := (encode(key), encode(value))]):
                    self._file.write("UPDATE pairs SET value = ? WHERE key = ?", [pair[::-1]])
                return
            self._memory[key] = value
            if len(self._memory) > IN_MEMORY:
                self._key, self._value = (Decoder(kind).decode for kind in self._types)
                self._file, self._length = _File("pairs (key BLOB PRIMARY KEY, value BLOB)"), 0
                self._add((encode(key), encode(value)) for key, value in self._memory.items())
                self._memory = None

    def _add(self, pairs: Iterable[tuple[bytes, bytes]]) -> int:
        self._length += (added := self._file.write("INSERT OR IGNORE INTO pairs VALUES (?, ?)", pairs))
        return added

    def __delitem__(self, key: K) -> None:
        with self._lock:
            if self._memory is not None:
                del self._memory[key]
            elif self._file.write("DELETE FROM pairs WHERE key = ?", [(encode(key),)]):
                self._length -= 1
            else:
                raise KeyError(key)

    def __len__(self) -> int:
        return self._length if (memory := self._memory) is None else len(memory)

    def __iter__(self) -> Iterator[K]:
        memory = self._memory
        return iter(memory) if memory is not None else (self._key(key) for _, key in self._file.rows("key", "pairs"))

    def items(self) -> ItemsView[K, V]:
        return _Items(self) if (memory := self._memory) is None else memory.items()

    def values(self) -> ValuesView[V]:
        return _Values(self) if (memory := self._memory) is None else memory.values()


class _Items(ItemsView[K, V]):
    _mapping: LargeDict[K, V]

    def __iter__(self) -> Iterator[tuple[K, V]]:
        of = self._mapping
        return ((of._key(key), of._value(value)) for _, key, value in of._file.rows("key, value", "pairs"))


class _Values(ValuesView[V]):
    _mapping: LargeDict[Any, V]

    def __iter__(self) -> Iterator[V]:
        return (self._mapping._value(value) for _, value in self._mapping._file.rows("value", "pairs"))


class LargeSet(MutableSet[K]):
    def __init__(self, kind: Any, members: Iterable[K] = ()) -> None:
        self._members = LargeDict[K, None](kind, None, ((member, None) for member in members))

    @classmethod
    def _from_iterable(cls, members: Iterable[Any]) -> set[Any]:
        return set(members)

    def __contains__(self, member: object) -> bool:
        return member in self._members

    def __iter__(self) -> Iterator[K]:
        return iter(self._members)

    def __len__(self) -> int:
        return len(self._members)

    def add(self, value: K) -> None:
        self._members[value] = None

    def discard(self, value: K) -> None:
        with suppress(KeyError):
            del self._members[value]


def large_list(kind: Any, values: Iterable[V], key: Callable[[V], tuple[str, int]] | None = None) -> Collection[V]:
    """To be read several times: in the order of `key`, and otherwise as they came."""
    rest = iter(values)
    if len(first := list(islice(rest, IN_MEMORY + 1))) <= IN_MEMORY:
        return sorted(first, key=key) if key else first
    return _ListInAFile(kind, chain(first, rest), key or (lambda _: ("", 0)))


class _ListInAFile(Collection[V]):
    def __init__(self, kind: Any, values: Iterable[V], key: Callable[[V], tuple[str, int]]) -> None:
        self._value, self._file = Decoder(kind).decode, _File("given (text TEXT, number INTEGER, value BLOB)")
        rows = ((*key(one), encode(one)) for one in values)
        self._length = self._file.write("INSERT INTO given VALUES (?, ?, ?)", rows)
        self._file.read("CREATE TABLE sorted AS SELECT value FROM given ORDER BY text, number, rowid")

    def __iter__(self) -> Iterator[V]:
        return (self._value(value) for _, value in self._file.rows("value", "sorted"))

    def __contains__(self, value: object) -> bool:
        return any(value == one for one in self)

    def __len__(self) -> int:
        return self._length
