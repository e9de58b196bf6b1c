"""Learns from installed distributions and wheels which modules they hold, without running them."""

import csv
import hashlib
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from buildgen._graph.search import by_tail
from buildgen._guess.known_wheels import NAMESPACES
from buildgen._pip.extras import entry_point_hosts, required_by_extras
from buildgen._regex import regex
from buildgen._wheel_name import normalize

_SITE_FOLDERS = ("lib*/*/site-packages", "Lib/site-packages")
_DISTRIBUTION_SUFFIXES = (".dist-info", ".egg-info", ".whl")
_MODULE_FILE = regex(r"(\w+)(?:\.pyc?|(?:\.[\w-]+)?\.(?:so|pyd))")
_WHEEL_LIBRARY = regex(r"^[^/]+\.data/(?:purelib|platlib)/")
_LARGEST_METADATA = 1 << 20  # Bytes read from a wheel; the headers come first.
# Wheels ship these by mistake, and an import of one means the workspace's own.
_STRAYS = frozenset(
    {"benchmarks", "doc", "docs", "example", "examples", "scripts", "test", "tests"}
)

_Module = tuple[str, ...]


class _Contents(NamedTuple):
    """What is read from a distribution."""

    metadata: str
    files: list[str]
    top_level: list[str]
    namespaces: list[str]
    entry_points: str


def installed_modules(folder: Path) -> dict[str, tuple[str, ...]]:
    """Module prefixes and their distributions, to be looked up by the longest prefix.

    `folder` is a virtual environment, or holds installed distributions or wheels. What cannot be
    read, a missing folder included, provides nothing.
    """
    owners: defaultdict[_Module, set[str]] = defaultdict(set)
    held: defaultdict[str, set[_Module]] = defaultdict(set)
    for path in _distribution_paths(folder):
        if contents := _read(path):
            name = normalize(path.stem.partition("-")[0])
            modules = set(_modules(contents.files))
            held[name] |= modules
            for root in _roots(contents, modules):
                if root[0] not in _STRAYS or root[0] == name:
                    owners[root].add(name)
    for root, names in list(owners.items()):
        if len(names) > 1:
            owners.update(_share_out(root, {name: held[name] for name in names}))
    return {".".join(module): tuple(sorted(names)) for module, names in sorted(owners.items())}


def installed_hosts(folder: Path) -> dict[str, list[str]]:
    """For each distribution, those that have it as an extra or that its entry points are for."""
    pairs = set()
    for path in _distribution_paths(folder):
        if contents := _read(path):
            name = normalize(path.stem.partition("-")[0])
            pairs |= {(name, host) for host in entry_point_hosts(contents.entry_points)}
            pairs |= {(extra, name) for extra in required_by_extras(contents.metadata)}
    return by_tail(sorted(pairs))


def metadata_stamp(folder: Path) -> str:
    """A fingerprint that changes when a distribution is added, removed or installed again."""
    digest = hashlib.sha256(bytes([folder.is_dir()]))
    for path in _distribution_paths(folder):
        with suppress(OSError):
            status = path.stat()
            digest.update(os.fsencode(f"{path.name}\0{status.st_size}\0{status.st_mtime_ns}\0"))
    return digest.hexdigest()


def _distribution_paths(folder: Path) -> list[Path]:
    sites = [folder]
    for pattern in _SITE_FOLDERS:
        with suppress(OSError):
            sites.extend(folder.glob(pattern))
    paths: list[Path] = []
    # lib64 is often a link to lib.
    for site in {os.path.realpath(site) for site in sites}:
        with suppress(OSError):
            paths += [Path(site, n) for n in os.listdir(site) if n.endswith(_DISTRIBUTION_SUFFIXES)]
    return sorted(paths)


def _read(path: Path) -> _Contents | None:
    import zipfile
    import zlib

    # zipfile reports an encrypted member or an unknown compression as a RuntimeError.
    damage = (
        OSError,
        EOFError,
        ValueError,
        RuntimeError,
        csv.Error,
        zipfile.BadZipFile,
        zlib.error,
    )
    try:
        return _read_wheel(path) if path.suffix == ".whl" else _read_installed(path)
    except damage:
        return None


def _read_installed(path: Path) -> _Contents:
    from importlib.metadata import PathDistribution

    def text(name: str) -> str:
        return PathDistribution(path).read_text(name) or ""

    # Distribution.files would visit every file on disk.
    files = [row[0] for row in csv.reader(text("RECORD").splitlines()) if row]
    return _Contents(
        text("METADATA") or text("PKG-INFO"),
        files,
        text("top_level.txt").split(),
        text("namespace_packages.txt").split(),
        text("entry_points.txt"),
    )


def _read_wheel(path: Path) -> _Contents:
    import zipfile

    with zipfile.ZipFile(path) as wheel:
        files = wheel.namelist()

        def text(name: str) -> str:
            for file in files:
                if file.endswith(f".dist-info/{name}") and file.count("/") == 1:
                    with wheel.open(file) as member:
                        return member.read(_LARGEST_METADATA).decode(errors="replace")
            return ""

        library = [_WHEEL_LIBRARY.sub("", file) for file in files]
        namespaces = text("namespace_packages.txt").split()
        return _Contents(text("METADATA"), library, [], namespaces, text("entry_points.txt"))


def _modules(files: Iterable[str]) -> Iterator[_Module]:
    """Folders such as foo-stubs, foo.libs and ../bin cannot be imported, and so drop out."""
    for file in files:
        *folders, base = file.replace("\\", "/").split("/")
        match = _MODULE_FILE.fullmatch(base)
        if match and not base.startswith("__editable__"):
            module = (*folders, match[1])
            if all(map(str.isidentifier, module)) and "__pycache__" not in folders:
                yield module


def _roots(contents: _Contents, modules: set[_Module]) -> set[_Module]:
    """The outermost modules and packages that are no namespace."""
    from email.parser import HeaderParser

    headers = HeaderParser().parsestr(contents.metadata.partition("\n\n")[0])
    if declared := headers.get_all("Import-Name"):
        return _dotted(str(name).partition(";")[0].strip() for name in declared)
    namespaces = _dotted([*NAMESPACES, *contents.namespaces])
    if not modules:  # An editable install, or one with no RECORD.
        return _dotted(name.replace("/", ".") for name in contents.top_level) - namespaces
    packages = {module[:-1] for module in modules if module[-1] == "__init__"} - namespaces
    roots = (
        next((module[:end] for end in range(1, len(module)) if module[:end] in packages), module)
        for module in modules
    )
    return {root for root in roots if root[-1] != "__init__"}


def _dotted(names: Iterable[str]) -> set[_Module]:
    modules = (tuple(name.split(".")) for name in names)
    return {module for module in modules if all(map(str.isidentifier, module))}


def _share_out(package: _Module, held: dict[str, set[_Module]]) -> dict[_Module, set[str]]:
    """The parts of a package with several owners that have fewer owners than their parent.

    An old-style namespace looks so: each of its distributions ships the same __init__.py.
    """
    owners: defaultdict[_Module, set[str]] = defaultdict(set, {package: set(held)})
    for name, modules in held.items():
        for module in modules:
            if module[: len(package)] == package:
                for end in range(len(package) + 1, len(module) + 1):
                    owners[module[:end]].add(name)
    return {
        module: names
        for module, names in owners.items()
        if module != package and module[-1] != "__init__" and names != owners[module[:-1]]
    }
