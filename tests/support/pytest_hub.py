"""A hub for real Bazel, with the pytest that runs these tests as its wheel."""

import shutil
from importlib.metadata import distribution

from packaging.requirements import Requirement
from support.workspace import Workspace

_WHEEL = """py_library(
    name = "pytest",
    srcs = glob(["site/**/*.py"]),
    data = glob(["site/*/METADATA"]),
    imports = ["site"],
    visibility = ["//visibility:public"],
)"""


def pytest_hub(folder):
    Workspace(folder).write({"WORKSPACE": "", "pytest/BUILD": _WHEEL})
    _copy_installed("pytest", folder / "pytest/site")
    return folder


def _copy_installed(name, site):
    wheel = distribution(name)
    for file in (x for x in wheel.files if x.suffix == ".py" or x.name == "METADATA"):
        (site / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(file.locate(), site / file)
    for need in map(Requirement, wheel.requires or ()):
        if not need.marker or need.marker.evaluate({"extra": ""}):
            _copy_installed(need.name, site)
