"""Deleted and moved files leave `srcs`; files that something generates do not."""

import shutil

import pytest
from support.workspace import PUBLIC, build_file, rule

CODE = "x = 1\n"
GONE = build_file(rule("gone"))


def test_a_deleted_file_leaves_srcs(workspace):
    build = build_file(rule("p", srcs=["a.py", "b.py"]))
    workspace.write({"p/BUILD": build, "p/a.py": CODE}).sync()
    assert workspace.attr("//p:p", "srcs") == ["a.py"]


def test_an_empty_target_goes_with_the_deps_on_it_and_its_load(workspace):
    files = {"q/BUILD": build_file(rule("a", "//p:gone")), "q/a.py": CODE}
    workspace.write(files | {"p/BUILD": GONE + 'filegroup(name = "docs")\n'}).sync()
    assert list(workspace.rules("p")) == ["docs"]
    assert "py_library" not in workspace.read("p/BUILD")
    assert workspace.deps("//q:a") == []


def test_a_moved_file_takes_its_importers_along(workspace):
    workspace.write({"p/a.py": CODE, "p/user.py": "import p.a\n"}).sync()
    workspace.write({"p/a.py": None, "q/a.py": CODE, "p/user.py": "import q.a\n"}).sync()
    assert list(workspace.rules("p")) == ["user"]
    assert workspace.deps("//p:user") == ["//q:a"]


def test_the_one_library_of_a_package_outlasts_the_renaming_of_its_file(workspace):
    build = build_file(rule("p", srcs=["old.py"], data=["table.csv"]))
    workspace.write({"p/BUILD": build, "p/new.py": CODE}).sync()
    assert workspace.read("p/BUILD") == build.replace("old.py", "new.py")


def test_a_file_goes_with_its_stub(workspace):
    workspace.write({"p/a.py": CODE, "p/a.pyi": "", "p/user.py": "import p.a\n"}).sync()
    workspace.write({"p/a.py": None, "p/a.pyi": None}).sync(status=1)
    assert list(workspace.rules("p")) == ["user"]
    assert workspace.deps("//p:user") == []
    assert workspace.codes() == ["unresolved-import"]


def test_a_folder_goes_with_its_build_file(workspace):
    workspace.write({"old/a.py": CODE, "p/user.py": "import old.a\n"}).sync()
    shutil.move(workspace.root / "old", workspace.root / "new")
    workspace.write({"p/user.py": "import new.a\n"}).sync()
    assert workspace.deps("//p:user") == ["//new:a"]


def test_targets_that_only_refer_to_each_other_go_together(workspace):
    test = rule("gone_test", kind="py_test", data=[":gone"])
    workspace.write({"p/BUILD": build_file(rule("gone"), test)}).sync()
    assert "p/BUILD" not in workspace.contents()


def test_a_package_group_does_not_refer_to_a_target(workspace):
    group = 'package_group(name = "g", packages = ["//p"])\n'
    workspace.write({"BUILD": group, "p/BUILD": build_file(rule("p"))}).sync()
    assert "p/BUILD" not in workspace.contents()


def test_a_library_that_gathers_others_loses_the_dep(workspace):
    workspace.write({"p/BUILD": build_file(rule("gone"), rule("all_of", ":gone", srcs=[]))}).sync()
    assert list(workspace.rules("p")) == ["all_of"]


@pytest.mark.parametrize(
    "files",
    [
        {"p/BUILD": GONE.replace("py_library(", "# keep\npy_library(")},
        {"p/BUILD": GONE.replace('.py"],', '.py"],  # keep')},
        {"p/BUILD": GONE + 'alias(name = "other", actual = ":gone")\n'},
        {"p/BUILD": build_file(rule("gone", data=["fast.so"]))},
        {"p/BUILD": 'S = ["gone.py"]\npy_library(name = "gone", srcs = S)\n'},
        {"p/BUILD": f'load("@r//:w.bzl", "py_wheel")\n{GONE}py_wheel(name = "w", x = ":gone")\n'},
        {"q/BUILD": 'genrule(name = "g", outs = ["o"], cmd = "$(location //p:gone)")\n'},
        {"q/BUILD": 'test_suite(name = "s", tests = ["//p:gone"])\n'},
        {"q/BUILD": "", "q/defs.bzl": 'DEPS = ["//p:gone"]\n'},
        {"q/BUILD": build_file(rule("a", "//p:gone").replace('ne"],', 'ne"],  # keep'))},
        {"buildgen.toml": 'resolve.thing = "//p:gone"\n'},
    ],
)
def test_an_empty_target_that_is_kept_or_referred_to_is_a_finding(workspace, files):
    if "a.py" in files.get("q/BUILD", ""):
        workspace.write({"q/a.py": CODE})
    before = workspace.write({"p/BUILD": GONE} | files).contents()
    workspace.sync(status=1)
    assert workspace.contents() == before
    assert workspace.codes() == ["empty-target"]


def test_a_lost_main_file_is_a_finding(workspace):
    build = build_file(rule("tool", kind="py_binary", srcs=["a.py", "tool.py"]))
    workspace.write({"p/BUILD": build, "p/a.py": CODE}).sync(status=1)
    assert workspace.codes() == ["empty-target"]


def test_paths_may_name_a_deleted_file(workspace):
    workspace.write({"p/BUILD": build_file(rule("a"), rule("b"))}).sync("p/a.py")
    assert list(workspace.rules("p")) == ["b"]


def test_a_dependent_outside_paths_keeps_a_target(workspace):
    files = {"p/BUILD": GONE, "q/BUILD": build_file(rule("a", "//p:gone")), "q/a.py": CODE}
    assert "Sync the whole workspace" in workspace.write(files).sync("p", status=1).stdout
    assert list(workspace.rules("p")) == ["gone"]


LOCAL_MACRO = """
    def details(name):
        native.genrule(name = name, outs = ["build_info.py"], cmd = "")
"""


@pytest.mark.parametrize(
    ("call", "others"),
    [
        ('genrule(name = "g", outs = ["build_info.py"], cmd = "")', {}),
        ('expand(name = "g", template = "build_info.py.in")', {}),
        ('expand(name = "build_info_py")', {}),
        ('expand(name = "g", outs = UNKNOWN)', {}),
        ('expand(name = "info", srcs = ["spec.py"])', {"p/spec.py": CODE}),
        ('api_codegen(name = "g")', {}),
        ('details(name = "g")', {}),
        ("", {".gitignore": "build_info.py\n"}),
    ],
)
def test_a_file_that_may_be_generated_is_not_deleted(workspace, call, others):
    loads = 'load("@r//:r.bzl", "UNKNOWN", "api_codegen", "expand")\n'
    loads += 'load(":defs.bzl", "details")\n' if "details" in call else ""
    build = f"{loads}{PUBLIC}{call}\n{rule('lib', srcs=['build_info.py'])}"
    workspace.write({"p/BUILD": build, "p/defs.bzl": LOCAL_MACRO} | others).sync()
    assert workspace.read("p/BUILD") == build


def test_a_file_of_a_submodule_that_is_not_checked_out_is_not_deleted(workspace):
    build = build_file(rule("lib", srcs=["vendor/lib.py"]))
    modules = '[submodule "v"]\n\tpath = p/vendor\n'
    workspace.write({"p/BUILD": build, ".gitmodules": modules}).sync()
    assert workspace.read("p/BUILD") == build


def test_an_unrelated_macro_does_not_hide_a_deletion(workspace):
    call = 'load("@r//:r.bzl", "expand")\nexpand(name = "banner", template = "banner.txt.in")\n'
    workspace.write({"p/BUILD": call + rule("a")}).sync()
    assert list(workspace.rules("p")) == ["banner"]
