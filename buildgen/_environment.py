"""The Python versions and operating systems that code and lock files tell apart."""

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


class Environment(NamedTuple):
    """A minor version of Python on one of the `PLATFORMS`."""

    version: tuple[int, int]
    platform: str
