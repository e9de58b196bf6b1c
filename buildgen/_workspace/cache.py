"""Tables that outlast a run. Whatever goes wrong with one, it is merely empty."""

import contextlib
import os
import sys
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from buildgen._workspace.encoding import decoded, encoded
from buildgen._workspace.files import digest_of
from buildgen._workspace.writing import replace_file

MAX_CACHE_BYTES = 500_000_000
MAX_CACHE_FILES = 200
_SUFFIX = ".buildgen-cache"


def cache_folder() -> Path | None:
    """None for a user who has no home, as in some containers."""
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
    """One file of the cache: bytes by key."""

    def __init__(self, folder: Path | None, name: str) -> None:
        self._path = folder and folder / (digest_of(os.fsencode(name)) + _SUFFIX)
        self._stored = _load(self._path) if self._path else {}
        self._used: dict[str, bytes] = {}
        self._is_dirty = False

    @property
    def is_empty(self) -> bool:
        return not self._stored

    def get(self, key: str) -> bytes | None:
        value = self._used.get(key) or self._stored.get(key)
        if value is not None:
            self._used[key] = value
        return value

    def put(self, key: str, value: bytes) -> None:
        self._is_dirty |= self._stored.get(key) != value
        self._used[key] = value

    def save(self) -> None:
        """Store what this run used, and half as much again of the rest, for a branch switch."""
        if not (self._path and self._is_dirty):
            return
        spare = [item for item in self._stored.items() if item[0] not in self._used]
        body = encoded(self._used | dict(spare[: len(self._used) // 2]))
        with contextlib.suppress(OSError):
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            replace_file(self._path, _header(body) + b"\n" + body)
            _evict(self._path.parent)


def _header(body: bytes) -> bytes:
    return f"{_program_digest()} {digest_of(body)}".encode()


def _load(path: Path) -> dict[str, bytes]:
    try:
        header, _, body = path.read_bytes().partition(b"\n")
    except OSError:
        return {}
    if header != _header(body):
        return {}
    entries: dict[str, bytes] = decoded(body, dict[str, bytes])
    return entries


def _evict(folder: Path) -> None:
    tables = [(path.stat(), path) for path in folder.glob(f"*{_SUFFIX}*")]
    tables.sort(key=lambda table: -table[0].st_mtime_ns)
    total = 0
    for position, (status, path) in enumerate(tables):
        total += status.st_size
        if total > MAX_CACHE_BYTES or position >= MAX_CACHE_FILES:
            path.unlink()
