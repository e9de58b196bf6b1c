"""A module that has a `repo_name` is visible by that name alone."""

import pytest
from support.caching import change, checked
from support.pytest_projects import TEST, project
from support.workspace import MODULE, build_file, rule

RENAMED = 'bazel_dep(name = "rules_python", version = "1.6.0", repo_name = "py")\n'


def renamed(files):
    return {
        path: text.replace(MODULE, RENAMED).replace("@rules_python//", "@py//")
        for path, text in ({"MODULE.bazel": MODULE} | files).items()
    }


def assert_same_but_for_the_name(first, second):
    expected = renamed({path: data.decode() for path, data in first.contents().items()})
    assert {path: data.decode() for path, data in second.contents().items()} == expected


ONE_LOAD = 'load("@rules_python//python:py_library.bzl", "py_library")\n\n' + rule("cart")
SCRIPT = "import shop.cart\nif __name__ == '__main__':\n    print()\n"
TYPED = "from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    import shop.tax\n"
TWO_LOCKS = """\
pip = use_extension("@rules_python//python/extensions:pip.bzl", "pip")
pip.parse(hub_name = "pypi", python_version = "3.10", requirements_lock = "//:old.txt")
pip.parse(hub_name = "pypi", python_version = "3.11", requirements_lock = "//:new.txt")
"""
CASES = {
    "select by version": {
        "MODULE.bazel": MODULE + TWO_LOCKS,
        "old.txt": "click==1\ntomli==1\n",
        "new.txt": "click==1\n",
        "shop/cart.py": "import sys\nif sys.version_info < (3, 11):\n    import tomli\n",
    },
    "first rule": {"shop/cart.py": "x = 1\n"},
    "new kind": {"shop/BUILD": ONE_LOAD, "shop/cart.py": "x = 1\n", "shop/main.py": SCRIPT},
    "runfiles": {"shop/BUILD": ONE_LOAD, "shop/cart.py": "from python.runfiles import Runfiles\n"},
    "types": {"shop/cart.py": TYPED, "shop/tax.py": "x = 1\n", "shop/tax.pyi": "x: int\n"},
    "proto": {"shop/cart.py": "import shop.tax_pb2\n", "shop/tax.proto": 'syntax = "proto3";\n'},
    "pytest": project() | {"tests/test_cart.py": TEST},
    "idle test": {
        "shop/BUILD": build_file(rule("cart_test", kind="py_test")),
        "shop/cart_test.py": TEST,
    },
}


@pytest.mark.parametrize("commands", [["sync"], ["init", "sync"]])
@pytest.mark.parametrize("case", CASES)
def test_all_is_as_with_the_usual_name(workspace, tmp_path, case, commands):
    other = type(workspace)(tmp_path / "other" / workspace.root.name).write(renamed(CASES[case]))
    workspace.write(CASES[case])
    assert other.codes() == workspace.codes() != []
    for command in commands:
        assert other.run(command).exit_code == workspace.run(command).exit_code
    assert_same_but_for_the_name(workspace, other)


def test_the_name_may_stand_in_an_included_file(workspace):
    files = {"MODULE.bazel": 'include("//:py.MODULE.bazel")\n', "py.MODULE.bazel": RENAMED}
    workspace.write(files | {"shop/cart.py": "x = 1\n"}).sync()
    assert 'load("@py//python:defs.bzl", "py_library")' in workspace.read("shop/BUILD.bazel")


def test_a_preset_of_another_rule_set_follows_its_name(workspace):
    module = 'bazel_dep(name = "aspect_rules_py", version = "1.6.0", repo_name = "aspect")\n'
    workspace.write({"MODULE.bazel": MODULE + module, "buildgen.toml": 'extends = ["rules_py"]\n'})
    workspace.write({"shop/cart.py": "x = 1\n"}).sync()
    assert 'load("@aspect//py:defs.bzl", "py_library")' in workspace.read("shop/BUILD.bazel")


def test_a_new_name_changes_the_cached_result(workspace):
    assert "@rules_python//python/runfiles" in checked(workspace.write(CASES["runfiles"]))
    change(workspace, {"MODULE.bazel": RENAMED})
    assert "@py//python/runfiles" in checked(workspace)
