"""The main file that many tests share is no reason for one of them to stay."""

import pytest
from support.repository import code
from support.workspace import build_file, rule

RUNNER = "//tools:run.py"
MACRO = f"""
    def pytest_test(name, srcs, **kwargs):
        native.py_test(name = name, srcs = srcs + ["{RUNNER}"], main = "{RUNNER}", **kwargs)
"""


def written_out(name, **attrs):
    attrs |= {"main": RUNNER, "args": [f"$(location {name}.py)"]}
    return rule(name, kind="py_test", srcs=[f"{name}.py", RUNNER], **attrs)


def by_macro(name, **attrs):
    return rule(name, kind="pytest_test", **attrs)


def shop(form):
    text = build_file(form("a_test", shard_count=2), form("b_test"))
    return {
        "tools/BUILD": 'exports_files(["run.py"])',
        "tools/run.py": code("run"),
        "tools/m.bzl": MACRO,
        "shop/BUILD": 'load("//tools:m.bzl", "pytest_test")\n' * (form is by_macro) + text,
        "shop/a_test.py": code("test_a"),
        "shop/b_test.py": code("test_b"),
    }


@pytest.mark.parametrize("form", [written_out, by_macro])
def test_it_goes_with_its_own_source(repository, form):
    repository.commit(shop(form)).write({"shop/a_test.py": None}).sync()
    assert list(repository.rules("shop")) == ["b_test"]


@pytest.mark.parametrize("form", [written_out, by_macro])
def test_it_moves_with_its_own_source(repository, form):
    repository.commit(shop(form)).move("shop/a_test.py", "web/c_test.py").sync()
    assert repository.read("web/BUILD").endswith(form("c_test", shard_count=2))
    assert list(repository.rules("shop")) == ["b_test"]


@pytest.mark.parametrize("package", ["shop", "web"])
def test_a_new_test_gets_the_runner_of_its_neighbours(workspace, package):
    workspace.write(shop(written_out) | {f"{package}/c_test.py": code("test_c")}).sync()
    test = workspace.rules(package)["c_test"]
    assert (test["srcs"], test["main"]) == (["c_test.py", RUNNER], RUNNER)
    assert test["args"] == ["$(location c_test.py)"]
