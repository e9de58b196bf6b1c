"""Writing and removing the deps on wheels."""

import pytest
from support.workspace import LOAD, MODULE

HUB = 'pip.parse(hub_name = "%s", requirements_lock = "//:%s.txt")\n'
PIP = MODULE + 'pip = use_extension("@rules_python//python/extensions:pip.bzl", "pip")\n'
REQUIREMENT = 'load("@pypi//:requirements.bzl", "requirement")\n'
LOCK = "PyYAML==6\ntyping-extensions==4\nrequests==2\ntypes-requests==2\n"
MANIFEST = "manifest:\n  modules_mapping: {%s}\n  pip_repository:\n    name: pypi\n"
SPELLINGS = [
    ("", '"@pypi//pyyaml"', "@pypi//typing_extensions"),
    ("", '"@pypi//pyyaml:pkg"', "@pypi//typing_extensions:pkg"),
    ("", '"@pypi_pyyaml//:pkg"', "@pypi_typing_extensions//:pkg"),
    (REQUIREMENT, 'requirement("PyYAML")', "requirement('typing-extensions')"),
    (
        'load("@pypi//:requirements.bzl", wheel = "requirement")\n',
        'wheel("pyyaml")',
        "wheel('typing-extensions')",
    ),
]


def library(deps="", load="", kind="py_library"):
    return (
        f'{load}{LOAD}\n{kind}(\n    name = "x",\n    srcs = ["x.py"],\n    deps = [{deps}],\n)\n'
    )


def project(workspace, build, source, files=None):
    base = {"MODULE.bazel": PIP + HUB % ("pypi", "lock"), "lock.txt": LOCK}
    return workspace.write(base | {"a/BUILD": build, "a/x.py": source} | (files or {}))


@pytest.mark.parametrize(("load", "held", "added"), SPELLINGS)
def test_a_spelling_is_kept_and_copied(workspace, load, held, added):
    project(workspace, library(held, load), "import yaml, typing_extensions\n").sync()
    assert held in workspace.read("a/BUILD")
    assert workspace.deps("//a:x")[1:] == [added]


@pytest.mark.parametrize(("load", "held"), [spelling[:2] for spelling in SPELLINGS])
def test_an_unused_wheel_goes_in_any_spelling(workspace, load, held):
    project(workspace, library(held, load), "import os\n").sync()
    assert workspace.deps("//a:x") == []


def test_a_file_with_no_wheel_follows_the_workspace(workspace):
    files = {"b/BUILD": library(), "b/x.py": "import yaml\n"}
    project(workspace, library('requirement("pyyaml")', REQUIREMENT), "import yaml\n", files).sync()
    assert REQUIREMENT in workspace.read("b/BUILD")
    assert workspace.deps("//b:x") == ["requirement('pyyaml')"]


def test_a_requirement_function_of_the_workspace_is_copied(workspace):
    files = {"pip.bzl": 'def requirement(name):\n    return "@pypi//" + name.replace("-", "_")\n'}
    build = library('requirement("pyyaml")', 'load("//:pip.bzl", "requirement")\n')
    project(workspace, build, "import yaml, typing_extensions\n", files).sync()
    assert workspace.deps("//a:x")[1:] == ["requirement('typing-extensions')"]
    assert "@pypi" not in workspace.read("a/BUILD")


def test_a_kept_wheel_shows_the_spelling_too(workspace):
    build = library('\n        "@pypi_pyyaml//:pkg",  # keep\n    ')
    project(workspace, build, "import typing_extensions\n").sync()
    assert workspace.deps("//a:x") == ["@pypi_pyyaml//:pkg", "@pypi_typing_extensions//:pkg"]


@pytest.mark.parametrize(
    ("load", "deps"),
    [
        (REQUIREMENT, '] + [requirement(name) for name in ["PyYAML"]'),
        (REQUIREMENT + 'WHEELS = [requirement("pyyaml")]\n', "] + WHEELS + ["),
        (REQUIREMENT, '] + select({"//conditions:default": [requirement("pyyaml")]}) + ['),
        ('load("@pypi//:requirements.bzl", "all_requirements")\n', "] + all_requirements + ["),
        ('load("//:vendored.bzl", "requirement")\n', 'requirement("PyYAML")'),
        ('load("//:shared.bzl", "WHEELS")\n', "] + WHEELS + ["),
        ('load("//:shared.bzl", "requirement")\n', 'requirement("PyYAML")'),
        ("", '"//:yaml"'),
    ],
)
def test_a_wheel_is_never_written_twice(workspace, load, deps):
    files = {
        "vendored.bzl": 'def requirement(name):\n    return "@pypi//%s:pkg" % name.lower()\n',
        "shared.bzl": 'load("@pypi//:requirements.bzl", _requirement = "requirement")\n'
        'requirement = _requirement\nWHEELS = [requirement("pyyaml")]\n',
        "BUILD": 'alias(name = "yaml", actual = "@pypi//pyyaml", visibility = ["//a:__pkg__"])\n',
    }
    assert project(workspace, library(deps, load), "import yaml\n", files).findings() == []


def test_the_name_of_one_hub_begins_with_that_of_another(workspace):
    module = PIP + HUB % ("pip", "lock") + HUB % ("pip_typing", "other")
    files = {"MODULE.bazel": module, "other.txt": "mypy==1\n"}
    build = library('"@pip_typing_extensions//:pkg"')
    assert project(workspace, build, "import typing_extensions\n", files).findings() == []


@pytest.mark.parametrize(
    ("files", "stubs"),
    [
        ({}, ["@pypi//types_requests"]),
        ({"MODULE.bazel": PIP.replace("1.6.0", "1.0.0") + HUB % ("pypi", "lock")}, []),
        ({"buildgen.toml": "pyi_deps = false\n"}, []),
        (
            {"a/BUILD": library("", 'load("@far//:x.bzl", "our_py_library")\n', "our_py_library")},
            [],
        ),
        ({"gazelle_python.yaml": MANIFEST % "requests: requests"}, []),
        (
            {"gazelle_python.yaml": MANIFEST % "types_requests: types_requests"},
            ["@pypi//types_requests"],
        ),
    ],
    ids=["stock", "old", "off", "macro", "manifest without", "manifest with"],
)
def test_stubs_go_to_pyi_deps_where_it_is_wanted(workspace, files, stubs):
    project(workspace, library(), "import requests\n", files).sync()
    assert workspace.deps("//a:x") == ["@pypi//requests"]
    assert workspace.attr("//a:x", "pyi_deps") == stubs


def test_stubs_come_and_go_with_their_wheel(workspace):
    project(workspace, library(), "import requests\n").sync()
    workspace.write({"a/x.py": "import os\n"}).sync()
    assert "requests" not in workspace.read("a/BUILD")


@pytest.mark.parametrize(
    "files",
    [
        {"lock.txt": f"<<<<<<< ours\n{LOCK}=======\n>>>>>>> theirs\n"},
        {"lock.txt": LOCK + "-r missing.txt\n"},
        {"lock.txt": b"\0"},
        {"gazelle_python.yaml": "manifest: [\n"},
    ],
    ids=["conflict", "include", "binary", "manifest"],
)
def test_no_wheel_goes_while_a_lock_is_broken(workspace, files):
    project(workspace, library('"@pypi//pyyaml"'), "import os\n", files).sync(status=1)
    assert workspace.deps("//a:x") == ["@pypi//pyyaml"]
    assert workspace.codes() == ["bad-lock-file"]


@pytest.mark.parametrize(
    "source", ["import strange\n", "try:\n    import strange\nexcept ImportError:\n    pass\n"]
)
def test_a_wheel_that_may_have_an_unresolved_module_stays(workspace, source):
    project(workspace, library('"@pypi//odd"'), source, {"lock.txt": "odd==1\n"}).run("sync")
    assert workspace.deps("//a:x") == ["@pypi//odd"]
