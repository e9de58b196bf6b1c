"""The Python versions and operating systems that code and lock files tell apart."""

from collections.abc import Iterable
from itertools import product
from typing import NamedTuple


class Platform(NamedTuple):
    """What Python calls an operating system. The fields are named after environment markers."""

    sys_platform: str
    os_name: str
    platform_system: str


PLATFORMS = {
    "linux": Platform("linux", "posix", "Linux"),
    "macos": Platform("darwin", "posix", "Darwin"),
    "windows": Platform("win32", "nt", "Windows"),
}
"""By their names in `@platforms//os`."""
ANY_VERSION = "0.0"
"""Stands for every version, in a hub that declares none."""


class Environment(NamedTuple):
    """A minor version of Python on one of the `PLATFORMS`."""

    version: tuple[int, int]
    platform: str


def minor_version(version: str) -> tuple[int, int]:
    major, minor = version.split(".")[:2]
    return int(major), int(minor)


def environments(
    versions: Iterable[str], platforms: Iterable[str] = PLATFORMS
) -> list[Environment]:
    return [Environment(*pair) for pair in product(sorted(map(minor_version, versions)), platforms)]
