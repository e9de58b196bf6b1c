"""A dep goes only if it provably serves nothing."""

import pytest
from support.workspace import build_file, rule

LIBRARY = {"lib/BUILD": build_file(rule("tax")), "lib/tax.py": "RATE = 1"}


def stays(workspace, source="X = 1", files=None, *, status=0, **attrs):
    main = rule("main", "//lib:tax", **attrs)
    workspace.write(
        {"app/BUILD": build_file(main), "app/main.py": source} | LIBRARY | (files or {})
    )
    workspace.sync(status=status)
    return "//lib:tax" in workspace.read("app/BUILD")


def test_an_unused_library_goes(workspace):
    assert not stays(workspace, '"""Once used lib.tax."""  # lib.tax')


@pytest.mark.parametrize(
    "source",
    ['load("lib.tax")', 'ENTRY = "lib.tax:main"', 'load(f"lib.{name}")', 'run("lib/tax.py")'],
)
def test_a_string_may_name_it(workspace, source):
    assert stays(workspace, source)


@pytest.mark.parametrize("source", ["import nowhere", "x = = 1\n" + "y = 1\n" * 1000, "def f(:"])
def test_doubt_about_the_sources_keeps_it(workspace, source):
    assert stays(workspace, source, status=1)


@pytest.mark.parametrize(
    "policy",
    [
        "remove_deps = false",
        "strict_deps = false",
        'keep_deps = ["//lib/..."]',
        'severity = { unused-dep = "off" }',
        'exclude = ["app/"]',
    ],
)
def test_policy_keeps_it(workspace, policy):
    assert stays(workspace, files={"buildgen.toml": policy})


@pytest.mark.parametrize(
    "owner",
    [
        rule("tax", tags=["keep_dep"]),
        rule("tax", kind="py_binary"),
        rule("tax", srcs=[]) + rule("real", srcs=["tax.py"]),
        'cc_library(name = "tax")\n' + rule("real", srcs=["tax.py"]),
        'load("@kit//:kit.bzl", "kit")\nkit(name = "other")\n' + rule("real", srcs=["tax.py"]),
    ],
)
def test_only_a_known_library_goes(workspace, owner):
    assert stays(workspace, files={"lib/BUILD": build_file(owner)})


@pytest.mark.parametrize(
    ("comment", "is_kept"),
    [("keep", True), ("fixdeps: keep", True), ("keep sorted", False), ("keeper", False)],
)
def test_keep_marks(workspace, comment, is_kept):
    main = f'py_library(\n    name = "main",\n    srcs = ["main.py"],\n    deps = [\n        "//lib:tax",  # {comment}\n    ],\n)'  # noqa: E501
    assert stays(workspace, files={"app/BUILD": build_file(main)}) == is_kept


def test_a_parent_init_stays(workspace):
    rules = rule("main", ":app"), rule("app", srcs=["__init__.py"])
    files = {"app/BUILD": build_file(*rules), "app/main.py": "", "app/__init__.py": "X = 1"}
    workspace.write(files).sync()
    assert workspace.deps("//app:main") == [":app"]


def test_a_package_keeps_the_modules_that_hang_on_its_init(workspace):
    rules = rule("app", ":extra", "//lib:tax", srcs=["__init__.py"]), rule("extra")
    files = {"app/BUILD": build_file(*rules), "app/extra.py": "", "app/__init__.py": "X = 1"}
    workspace.write(files | LIBRARY).sync()
    assert workspace.deps("//app:app") == [":extra", "//lib:tax"]


def test_a_marker_module_that_switches_other_code_stays(workspace):
    files = {
        "lib/tax.py": "",
        "core/BUILD": build_file(rule("core")),
        "core/core.py": "try:\n    import lib.tax\nexcept ImportError:\n    pass",
    }
    assert stays(workspace, files=files)


def test_wheels_stay_for_a_script_that_the_target_starts(workspace):
    policy = '[pip.hubs]\npypi = ["lock.txt"]'
    files = {"buildgen.toml": policy, "lock.txt": "wheel==1\n"}
    files["BUILD"] = build_file(rule("pack", "@pypi//wheel"), rule("plain", "@pypi//wheel"))
    files |= {
        "pack.py": 'import subprocess\nsubprocess.run(["python", "setup.py"])',
        "plain.py": "",
    }
    workspace.write(files).sync()
    assert (workspace.deps("//:pack"), workspace.deps("//:plain")) == (["@pypi//wheel"], [])


class TestTransitiveUse:
    """//top imports lib.tax, and has it only through //app:main."""

    def files(self, top=None):
        top = top or rule("top", "//app:main")
        return {"top/BUILD": build_file(top), "top/top.py": "import app.main, lib.tax"}

    def test_an_edited_dependent_gets_its_own_dep(self, workspace):
        assert not stays(workspace, files=self.files())
        assert workspace.deps("//top:top") == ["//app:main", "//lib:tax"]

    @pytest.mark.parametrize("policy", ["strict_deps = false", "enabled = false"])
    def test_a_non_strict_or_excluded_dependent_keeps_it(self, workspace, policy):
        assert stays(workspace, files=self.files() | {"top/buildgen.toml": policy})

    def test_a_dependent_that_cannot_be_edited_keeps_it(self, workspace):
        top = '[py_library(name = n, srcs = ["top.py"], deps = ["//app:main"]) for n in ["top"]]'
        assert stays(workspace, files=self.files(top), status=1)
        assert workspace.codes() == ["cannot-edit"]

    def test_a_dependent_outside_the_paths_keeps_it(self, workspace):
        main = {"app/BUILD": build_file(rule("main", "//lib:tax")), "app/main.py": ""}
        before = workspace.write(main | LIBRARY | self.files()).contents()
        workspace.sync("app")
        assert workspace.contents() == before

    def test_an_unresolved_import_keeps_the_way_to_its_namesake(self, workspace):
        files = self.files() | {"top/top.py": "import app.main, fancy"}
        files["lib/BUILD"] = build_file(rule("tax", "@fancy_archive//:lib"))
        assert stays(workspace, files=files, status=1)


def test_no_import_relies_on_an_unused_dep_for_types(workspace):
    workspace.write(
        {
            "app/BUILD": build_file(rule("main", "//mid:way")),
            "app/main.py": "import mid.way, lib.tax",
            "mid/BUILD": build_file(rule("way", pyi_deps=["//lib:tax"])),
            "mid/way.py": "X = 1",
            "lib/BUILD": build_file(rule("tax", visibility=["//mid:__pkg__"])),
            "lib/tax.py": "RATE = 1",
        }
    ).sync(status=1)
    assert "//lib:tax" not in workspace.read("mid/BUILD")


@pytest.mark.parametrize(
    ("call", "is_kept"),
    [
        ('import_module("." + name, "lib")', True),
        ('import_module(".".join(["lib", name]))', True),
        ('import_module(f"{PACKAGE}.{name}")\nPACKAGE = "lib"', True),
        ('import_module("os")\nWORD = "lib"', False),
        ('import_module(f"{__package__}.{name}")', False),
    ],
)
def test_a_computed_import_keeps_the_packages_that_strings_name(workspace, call, is_kept):
    assert stays(workspace, f"from importlib import import_module\n{call}") is is_kept


def test_a_computed_import_of_its_own_package_keeps_the_siblings(workspace):
    source = 'import importlib\nimportlib.import_module(f"{__package__}.{name}")'
    files = {"lib/BUILD": build_file(rule("main", ":tax"), rule("tax")), "lib/main.py": source}
    workspace.write(LIBRARY | files).sync()
    assert workspace.deps("//lib:main") == [":tax"]


@pytest.mark.parametrize(
    "attrs", [{"args": ["--pyargs", "lib.tax"]}, {"env": {"PYTEST_ADDOPTS": "-x -p lib.tax"}}]
)
def test_an_argument_or_the_environment_may_name_it(workspace, attrs):
    assert stays(workspace, kind="py_test", **attrs)
