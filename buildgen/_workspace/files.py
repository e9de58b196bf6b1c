"""Reads files, and remembers the content of each that a run has relied on."""

import errno
import os
import stat
import time
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from blake3 import blake3

from buildgen._errors import BuildgenError, WholePlanNeeded
from buildgen._workspace.paths import ancestors

MAX_FILE_BYTES = 50_000_000
# A file this fresh could change again without its times showing it: FAT ticks every two seconds.
_CLOCK_TICK_NS = 2_100_000_000


class Stamp(NamedTuple):
    """What a file held when it was read."""

    status: str
    """Size, times and inode; empty if they do not vouch for the content."""
    digest: str


_MISSING = Stamp("", f"error {errno.ENOENT}")
_UNTRACKED = Stamp("", "untracked")


def digest_of(data: bytes) -> str:
    return blake3(data).hexdigest(16)


def _status(result: os.stat_result) -> str:
    return f"{result.st_size} {result.st_mtime_ns} {result.st_ctime_ns} {result.st_ino}"


def _missing_file() -> OSError:
    return FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT))


def read_stamped(path: str) -> tuple[bytes | OSError, Stamp]:
    try:
        now, result = time.time_ns(), os.stat(path)
        if not stat.S_ISREG(result.st_mode):
            raise OSError(errno.EINVAL, "Not a regular file")
        if result.st_size > MAX_FILE_BYTES:
            raise OSError(errno.EFBIG, f"Larger than the limit of {MAX_FILE_BYTES:,} bytes")
        with open(path, "rb", buffering=0) as file:
            # A link may lead to one of the kernel's files, which have no size and may never end.
            data = file.readall() if result.st_size else b""
    except OSError as error:
        return error, Stamp("", f"error {error.errno}")
    except ValueError:  # no file can have this name
        return _missing_file(), _MISSING
    is_settled = now - max(result.st_mtime_ns, result.st_ctime_ns) > _CLOCK_TICK_NS
    return data, Stamp(_status(result) if is_settled else "", digest_of(data))


class Files:
    """Reads the files of a workspace, and keeps a stamp of each."""

    def __init__(
        self,
        root: str,
        known: Mapping[str, Stamp] | None = None,
        overlay: Mapping[str, bytes | None] | None = None,
        unseen: frozenset[str] = frozenset(),
    ) -> None:
        self.root = root
        self.overlay = overlay or {}
        """Contents that stand in for those on disk; None is a missing file."""
        self.unseen = unseen
        """Files and folders on disk that count as missing."""
        self.stamps: dict[str, Stamp] = {}
        self.changed_meanwhile = False
        self._known = known or {}

    def read(self, path: str) -> bytes:
        data, stamp = self.read_stamped(path)
        self.record(path, stamp)
        if isinstance(data, OSError):
            raise data
        return data

    def read_stamped(self, path: str) -> tuple[bytes | OSError, Stamp]:
        if self._comes_from_disk(path):
            return read_stamped(f"{self.root}/{path}")
        if path not in self.overlay and os.path.lexists(f"{self.root}/{path}"):
            return _missing_file(), _UNTRACKED
        if (data := self.overlay.get(path)) is None:
            return _missing_file(), _MISSING
        return data, Stamp("", digest_of(data))

    def is_untracked(self, path: str) -> bool:
        """Whether it is on disk, and only counts as missing."""
        return self.digest(path) == _UNTRACKED.digest

    def text(self, path: str) -> str:
        """A settings file that may be absent."""
        try:
            return self.read(path).decode("utf-8-sig", "surrogateescape")
        except FileNotFoundError:
            return ""
        except OSError as error:
            raise BuildgenError(f"{path}: {error.strerror}") from error

    def exists(self, path: str) -> bool:
        """Unlike the tree, this also sees folders, and what is ignored or in another workspace."""
        return self.digest(path) not in (_MISSING.digest, _UNTRACKED.digest)

    def digest(self, path: str) -> str:
        if path not in self.stamps:
            self.stamps[path] = self._current(path, self._known.get(path))
        return self.stamps[path].digest

    def changed_since(self, digests: Mapping[str, str]) -> dict[str, str]:
        """Those of the entries that no longer hold."""
        return {path: old for path, old in digests.items() if self.digest(path) != old}

    def record(self, path: str, stamp: Stamp) -> None:
        if self.stamps.setdefault(path, stamp).digest != stamp.digest:
            self.changed_meanwhile = True

    def renew(self, paths: Iterable[str]) -> list[str]:
        """Look again at those of some files that have been read. Returns those that differ."""
        old = {path: self.stamps.pop(path) for path in paths if path in self.stamps}
        return list(self.changed_since({path: stamp.digest for path, stamp in old.items()}))

    def with_overlay(self, contents: Mapping[str, bytes | None]) -> "Files":
        other = Files(self.root, self._known, {**self.overlay, **contents}, self.unseen)
        other.stamps = {path: x for path, x in self.stamps.items() if path not in contents}
        return other

    def recheck(self, path: str) -> None:
        self.record(path, self._current(path, self.stamps[path]))

    def _comes_from_disk(self, path: str) -> bool:
        is_unseen = self.unseen and not self.unseen.isdisjoint(ancestors(path))
        return path not in self.overlay and not is_unseen

    def _current(self, path: str, known: Stamp | None) -> Stamp:
        if known and known.status and self._comes_from_disk(path):
            try:
                if known.status == _status(os.stat(f"{self.root}/{path}")):
                    return known
            except OSError:
                pass  # reading gives the stamp of this failure
        return self.read_stamped(path)[1]


class FormerFiles(Files):
    """The files as they were when some had other digests. Only the cache knows what those said."""

    def __init__(self, files: Files, digests: Mapping[str, str]) -> None:
        super().__init__(files.root)
        self._files = files
        self._digests = digests

    def read_stamped(self, path: str) -> tuple[bytes | OSError, Stamp]:
        if path in self._digests:
            raise WholePlanNeeded(f"the cache no longer has what {path} said")
        return self._files.read_stamped(path)

    def digest(self, path: str) -> str:
        return self._digests.get(path) or self._files.digest(path)

    def record(self, path: str, stamp: Stamp) -> None:
        self._files.record(path, stamp)
