"""A workspace with one pip hub."""

from support.workspace import MODULE

_PIP = """
pip = use_extension("@rules_python//python/extensions:pip.bzl", "pip")
pip.parse(hub_name = "pypi", python_version = "3.12", requirements_lock = "//:lock.txt")
use_repo(pip, "pypi")
"""


def hub(*names):
    return {"MODULE.bazel": MODULE + _PIP, "lock.txt": "".join(f"{x}==1.0\n" for x in names)}


def wheels(*names):
    return [f"@pypi//{name}" for name in names]
