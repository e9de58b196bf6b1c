"""Tells in which environments the marker of a locked distribution holds."""

from itertools import product

from buildgen._environment import ANY_VERSION, PLATFORMS, Environment
from buildgen._regex import regex

_MACHINES = ("x86_64", "AMD64", "aarch64", "arm64")
_MINOR_VERSIONS = range(5, 20)
_PATCH_LEVELS = (0, 999)
_ABOUT_GROUPS = regex(
    r"""extra *[=!]= *(["']).*?\1|(["'])[\w.-]+\2 +(not +)?in +(extras|dependency_groups)"""
)
_ALWAYS = 'os_name != ""'


def holding(markers: list[str], environments: list[Environment]) -> list[list[Environment]]:
    """For each marker, where it holds on some machine. One that cannot be read holds everywhere."""
    from packaging.markers import Marker

    found = []
    for text in markers:
        try:
            marker = Marker(_ABOUT_GROUPS.sub(_ALWAYS, text))
            found.append([x for x in environments if any(map(marker.evaluate, _variables(x)))])
        except (ValueError, KeyError, RecursionError):
            found.append(environments)
    return found


def _variables(where: Environment) -> list[dict[str, str]]:
    """All of them, since `packaging` would fill in those of this machine."""
    own = "{}.{}".format(*where.version)
    versions = [f"3.{minor}" for minor in _MINOR_VERSIONS] if own == ANY_VERSION else [own]
    return [
        {
            **PLATFORMS[where.platform]._asdict(),
            "python_version": version,
            "python_full_version": f"{version}.{patch}",
            "implementation_version": f"{version}.{patch}",
            "implementation_name": "cpython",
            "platform_python_implementation": "CPython",
            "platform_machine": machine,
            "platform_release": "999",
            "platform_version": "",
        }
        for version, patch, machine in product(versions, _PATCH_LEVELS, _MACHINES)
    ]
