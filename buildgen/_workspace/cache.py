"""Tables that outlast a run. Whatever goes wrong with one, it is merely empty."""

import contextlib
import os
import sys
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from blake3 import blake3

from buildgen._workspace.files import digest_of

if TYPE_CHECKING:
    import sqlite3

MAX_CACHE_BYTES = 500_000_000
MAX_CACHE_FILES = 200
MAX_SPARE_ENTRIES = 500
_SUFFIX = ".buildgen-cache"
_SCHEMA = "CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY, value BLOB, seal BLOB)"
_KEYS_AT_ONCE = 900  # older versions of SQLite take no more than 999 parameters
_PATIENCE_SECONDS = 2
_OUT_OF_REACH = ("SQLITE_BUSY", "SQLITE_LOCKED", "SQLITE_CANTOPEN", "SQLITE_FULL", "SQLITE_IOERR")
_MOST_UNWRITTEN_BYTES = 4_000_000


def cache_folder() -> Path | None:
    """None for a user who has no home, as in some containers, or a Python without SQLite."""
    if not find_spec("_sqlite3"):
        return None
    if named := os.environ.get("BUILDGEN_CACHE_DIR"):
        return Path(named)
    import platformdirs

    try:
        folder = platformdirs.user_cache_path("buildgen", appauthor=False)
    except RuntimeError:
        return None
    return folder if folder.is_absolute() else None


def package_folder(name: str) -> Path:
    spec = find_spec(name)
    assert spec and spec.origin
    return Path(spec.origin).parent


@cache
def _program_digest() -> str:
    """Changes with buildgen's code, presets, libraries or Python, but not with a reinstall."""
    own = package_folder("buildgen"), package_folder("buildgen._presets")
    folders = (
        entry for top in own for entry in os.walk(top) if not entry[0].endswith("__pycache__")
    )
    paths = [f"{folder}/{name}" for folder, _, names in folders for name in names]
    installed = sorted(os.listdir(package_folder("stdlibs").parent))
    versions = [sys.version, *(name for name in installed if name.endswith(".dist-info"))]
    contents = []
    for path in sorted(paths):
        with open(path, "rb", buffering=0) as file:
            contents.append(file.readall())
    return digest_of(b"\0".join([*contents, repr(versions).encode()]))


class Table:
    """One file of the cache: bytes by key. Only the entries that are asked for are read."""

    def __init__(self, folder: Path | None, name: str) -> None:
        self._path = folder and folder / (digest_of(os.fsencode(name)) + _SUFFIX)
        self._database: sqlite3.Connection | None = None
        self._new: dict[str, bytes] = {}
        self._weight = 0
        self._has_grown = self._is_out_of_reach = False
        self._used: set[int] = set()  # the hashes of keys, which are smaller
        self._is_on_disk = bool(self._path and self._path.is_file())

    @property
    def is_empty(self) -> bool:
        return not (self._is_on_disk or self._new)

    def get(self, key: str) -> bytes | None:
        return self.get_all([key])[0]

    def get_all(self, keys: Sequence[str]) -> list[bytes | None]:
        found: dict[str, bytes] = {}
        for start in range(0, len(keys) if self._is_on_disk else 0, _KEYS_AT_ONCE):
            some = keys[start : start + _KEYS_AT_ONCE]
            query = f"SELECT * FROM entries WHERE key IN ({','.join('?' * len(some))})"
            with self._forgiving():
                rows = self._connected().execute(query, some)
                found |= {key: value for key, value, seal in rows if seal == _seal(key, value)}
        self._used.update(map(hash, found))
        return [self._new.get(key) or found.get(key) for key in keys]

    def put(self, key: str, value: bytes) -> None:
        self._new[key] = value
        self._weight += len(key) + len(value)

    @property
    def is_heavy(self) -> bool:
        return self._weight > _MOST_UNWRITTEN_BYTES

    def flush(self) -> None:
        """Write the new entries, and let go of them."""
        new, self._new, self._weight = self._new, {}, 0
        if not (self._path and new):
            return
        self._has_grown = True
        self._used.update(map(hash, new))
        with self._forgiving():
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with self._connected() as database:
                rows = ((key, value, _seal(key, value)) for key, value in sorted(new.items()))
                database.executemany("REPLACE INTO entries VALUES (?, ?, ?)", rows)
            self._is_on_disk = True

    def save(self, *, has_used_all: bool) -> None:
        """`has_used_all` says that the entries which were not asked for are no longer needed."""
        if self._path:
            self.flush()
        if self._path and self._has_grown:
            with self._forgiving(), self._connected() as database:
                self._prune(database, has_used_all)
                _evict(self._path.parent)
        self._used, self._has_grown, self._is_out_of_reach = set(), False, False

    def close(self) -> None:
        if self._database:
            self._database.close()
            self._database = None

    def _prune(self, database: "sqlite3.Connection", has_used_all: bool) -> None:
        """Keep some of the newest unused entries, for a branch switch or an undone edit.

        The header's `user_version` marks the end of those that were last known to be needed.
        """
        needed = self._used
        mark = 0 if has_used_all else database.execute("PRAGMA user_version").fetchone()[0]
        query = "SELECT rowid, key FROM entries WHERE rowid > ? ORDER BY rowid DESC"
        unused = [(row,) for row, key in database.execute(query, [mark]) if hash(key) not in needed]
        spare = len(needed) // 2 if has_used_all else MAX_SPARE_ENTRIES
        database.executemany("DELETE FROM entries WHERE rowid = ?", unused[spare:])
        if has_used_all:
            (last,) = database.execute("SELECT max(rowid) FROM entries").fetchone()
            database.execute(f"PRAGMA user_version = {last}")

    def _connected(self) -> "sqlite3.Connection":
        import sqlite3

        if self._is_out_of_reach:
            raise BlockingIOError
        if not self._database:
            self._database = sqlite3.connect(str(self._path), timeout=_PATIENCE_SECONDS)
            self._database.execute("PRAGMA synchronous = OFF")  # the seals show what a crash tore
            self._database.execute(_SCHEMA)
        return self._database

    @contextlib.contextmanager
    def _forgiving(self) -> Iterator[None]:
        """A file that is out of reach is left alone until the next save. A damaged one goes."""
        import sqlite3

        try:
            yield
        except (OSError, sqlite3.Error, TypeError, ValueError) as error:
            self.close()
            self._is_on_disk = False
            name = getattr(error, "sqlite_errorname", "")
            self._is_out_of_reach = isinstance(error, OSError) or name.startswith(_OUT_OF_REACH)
            if not self._is_out_of_reach:
                with contextlib.suppress(OSError):
                    os.unlink(str(self._path))


def _seal(key: str, value: bytes) -> bytes:
    """It fits only the same entry of the same program."""
    return blake3(f"{_program_digest()}{key}".encode()).update(value).digest(8)


def _evict(folder: Path) -> None:
    tables = [(path.stat(), path) for path in folder.glob(f"*{_SUFFIX}")]
    tables.sort(key=lambda table: -table[0].st_mtime_ns)
    total = 0
    for position, (status, path) in enumerate(tables):
        total += status.st_size
        if total > MAX_CACHE_BYTES or position >= MAX_CACHE_FILES:
            path.unlink()
