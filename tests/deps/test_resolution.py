"""Which target an import leads to."""

import pytest
from support.workspace import PUBLIC, build_file, rule

PROTOS = """
proto_library(name = "order_proto", srcs = ["order.proto"])
py_proto_library(name = "messages", deps = [":order_proto"])
py_grpc_library(name = "service", srcs = [":order_proto"], deps = [":messages"])
"""


def deps_for(workspace, source, files, status=0):
    workspace.write({"app/BUILD": build_file(rule("main")), "app/main.py": source, **files})
    workspace.sync(status=status)
    return workspace.deps("//app:main")


@pytest.mark.parametrize(
    ("source", "init", "wanted"),
    [
        ("from lib import tax", "RATE = 1", ["//lib:tax"]),
        ("from lib import RATE", "RATE = 1", ["//lib"]),
        ("from lib import anything", "from os.path import *", ["//lib"]),
        ("from lib import anything", "def __getattr__(name): ...", ["//lib"]),
        ("from lib.tax import due", "", ["//lib:tax"]),
        ("import lib.tax as tax", "RATE = 1", ["//lib:tax"]),
    ],
)
def test_a_module_comes_before_its_package(workspace, source, init, wanted):
    files = {"lib/BUILD": build_file(rule("lib", srcs=["__init__.py"]), rule("tax"))}
    files |= {"lib/__init__.py": init, "lib/tax.py": ""}
    assert deps_for(workspace, source, files) == wanted


def test_a_name_that_a_package_cannot_supply_is_a_finding(workspace):
    files = {"lib/BUILD": build_file(rule("lib", srcs=["__init__.py"])), "lib/__init__.py": "X = 1"}
    assert deps_for(workspace, "from lib import gen_ops", files, status=1) == []
    assert [f["subject"] for f in workspace.findings()] == ["lib.gen_ops"]


def test_a_standard_library_name_never_means_a_sibling(workspace):
    workspace.write(
        {
            "BUILD": build_file(rule("main"), rule("types")),
            "main.py": "import types",
            "types.py": "",
        }
    ).sync()
    assert workspace.deps("//:main") == []


def test_a_package_at_the_root_may_share_a_standard_name(workspace):
    files = {"code/BUILD": build_file(rule("tax")), "code/tax.py": ""}
    assert deps_for(workspace, "from code import tax, InteractiveConsole", files) == ["//code:tax"]


@pytest.mark.parametrize(
    ("source", "rules", "wanted"),
    [
        ("from lib import order_pb2", PROTOS, "//lib:messages"),
        ("from lib.order_pb2_grpc import Stub", PROTOS, "//lib:service"),
        (
            "from lib import _fast",
            'pybind_extension(name = "_fast", srcs = ["f.cc"])',
            "//lib:_fast",
        ),
        ("from lib import gen_x", 'py_wrapper(name = "ops", out = "gen_x.py")', "//lib:ops"),
        ("import lib.fast", rule("native", srcs=[], data=[":fast.so"]), "//lib:native"),
        (
            "from lib import version",
            'genrule(name = "make", outs = ["version.py"])\n' + rule("stamp", srcs=[":make"]),
            "//lib:stamp",
        ),
    ],
)
def test_a_module_that_only_a_rule_provides(workspace, source, rules, wanted):
    assert deps_for(workspace, source, {"lib/BUILD": build_file(rules)}) == [wanted]


def test_policy_says_what_a_macro_provides(workspace):
    policy = """
        [[macros]]
        name = "ops"
        name_pattern = "{base}_rule"
        provides = { "made/gen_{base}" = "{base}_py" }
    """
    files = {"buildgen.toml": policy, "lib/BUILD": 'ops(name = "math_rule")'}
    assert deps_for(workspace, "from lib.made import gen_math", files) == ["//lib:math_py"]


@pytest.mark.parametrize(
    ("source", "wanted"),
    [
        ("import fancy.deep.inside", "@fancy//:all"),
        ("from fancy.plugins import csv", "@fancy//plugins:csv"),
        ("from fancy.plugins.csv import read", "@fancy//plugins:csv"),
        ("from wire.a.b import c_pb2", "@wire//a/b:c_py"),
        ("import moved", "//lib:here"),
    ],
)
def test_resolve_patterns(workspace, source, wanted):
    policy = """
        [resolve]
        "fancy" = "@fancy//:all"
        "fancy.plugins.*" = "@fancy//plugins:{1}"
        "wire.**.*_pb2" = "@wire//{1}:{2}_py"
        "moved" = ["//gone:there", "//lib:here"]
    """
    files = {"buildgen.toml": policy, "lib/BUILD": build_file(rule("here", srcs=[]))}
    assert deps_for(workspace, source, files) == [wanted]


@pytest.mark.parametrize(
    "owner",
    [
        'FILES = ["tax.py"]\npy_library(name = "tax", srcs = FILES)',
        '[py_library(name = n, srcs = ["%s.py" % n]) for n in ["tax"]]',
        'py_library(name = "tax", srcs = glob(["*.py"]))',
        'load("@other//:defs.bzl", "module")\nmodule(name = "tax", srcs = ["tax.py"])',
        'filegroup(name = "files", srcs = ["tax.py"])\n' + rule("tax", srcs=[":files"]),
    ],
)
def test_ways_to_own_a_file(workspace, owner):
    files = {"lib/BUILD": build_file(owner), "lib/tax.py": ""}
    assert deps_for(workspace, "from lib import tax", files) == ["//lib:tax"]


def test_the_alias_that_everyone_uses_is_written(workspace):
    alias = 'alias(name = "tax", actual = ":impl")'
    files = {
        "lib/BUILD": build_file(alias, rule("impl", srcs=["tax.py"])),
        "lib/tax.py": "",
        "till/BUILD": build_file(rule("till", "//lib:tax")),
        "till/till.py": "from lib import tax",
    }
    assert deps_for(workspace, "from lib import tax", files) == ["//lib:tax"]
    assert workspace.deps("//till:till") == ["//lib:tax"]


@pytest.mark.parametrize(
    ("other", "wanted"),
    [
        (rule("b", srcs=["tax.py"]), []),
        (rule("b", srcs=["tax.py"], visibility=["//visibility:private"]), ["//lib:a"]),
        (rule("b", srcs=["tax.py"], tags=["avoid_dep"]), ["//lib:a"]),
        (rule("b", srcs=["tax.py"], testonly=True), ["//lib:a"]),
    ],
)
def test_the_choice_among_owners(workspace, other, wanted):
    files = {"lib/BUILD": build_file(rule("a", srcs=["tax.py"]), other), "lib/tax.py": ""}
    assert deps_for(workspace, "import lib.tax", files, status=0 if wanted else 1) == wanted
    assert workspace.codes() == ([] if wanted else ["ambiguous-import"])


def test_a_files_own_library_beats_one_that_bundles_it(workspace):
    files = {"lib/BUILD": build_file(rule("tax"), rule("all_code", srcs=["tax.py", "fee.py"]))}
    files |= {"lib/tax.py": "", "lib/fee.py": ""}
    wanted = ["//lib:all_code", "//lib:tax"]
    assert deps_for(workspace, "from lib import fee, tax", files) == wanted


def test_the_root_that_holds_the_importer_wins(workspace):
    for team in ("red", "blue"):
        rules = rule("main", imports=["."]), rule("util", imports=["."])
        workspace.write({f"{team}/BUILD": build_file(*rules), f"{team}/util.py": ""})
        workspace.write({f"{team}/main.py": "import util"})
    workspace.sync()
    assert workspace.deps("//red:main") == workspace.deps("//blue:main") == [":util"]


@pytest.mark.parametrize(
    ("source", "wanted"),
    [
        ("from corp.cloud.red import util", "//red:util"),
        ("import corp.cloud.blue.util", "//blue:util"),
        ("from corp.cloud.blue.util import helper", "//blue:util"),
        ("from corp.cloud.made import version", "//gray:stamp"),
        ("from corp.ops import fast", "//green/corp:ops/fast"),
    ],
)
def test_many_roots_share_a_namespace_package(workspace, source, wanted):
    files = {"green/corp/BUILD": f'{PUBLIC}pybind_extension(name = "ops/fast", srcs = ["f.cc"])\n'}
    for team in ("red", "blue"):
        path = f"corp/cloud/{team}/util.py"
        files[f"{team}/BUILD"] = build_file(rule("util", srcs=[path], imports=["."]))
        files[f"{team}/{path}"] = "helper = 1"
    files["gray/corp/README"] = ""
    files["gray/BUILD"] = build_file(
        'genrule(name = "make", outs = ["corp/cloud/made/version.py"])\n',
        rule("stamp", srcs=[":make"], imports=["."]),
    )
    files["buildgen.toml"] = 'roots = ["green"]'
    assert deps_for(workspace, source, files) == [wanted]


def test_a_project_folder_is_a_root_if_its_files_say_so(workspace):
    workspace.write(
        {
            "side/pyproject.toml": "",
            "side/kit/BUILD": build_file(rule("a"), rule("b")),
            "side/kit/a.py": "from kit import b",
            "side/kit/b.py": "",
        }
    ).sync()
    assert workspace.deps("//side/kit:a") == [":b"]


def test_a_sibling_by_bare_name_needs_policy(workspace):
    files = {"app/BUILD": build_file(rule("main"), rule("helper")), "app/helper.py": ""}
    assert deps_for(workspace, "import helper", files, status=1) == []
    assert "sibling_imports" in workspace.findings()[0]["remedy"]
    workspace.write({"buildgen.toml": "sibling_imports = true"}).sync()
    assert workspace.deps("//app:main") == [":helper"]


@pytest.mark.parametrize("dep", ["@numpy_archive//:lib", "//:expect_numpy_installed"])
def test_a_dep_named_after_an_outside_import_serves_it(workspace, dep):
    files = {"app/BUILD": build_file(rule("main", dep))}
    files["BUILD"] = build_file(rule("expect_numpy_installed", srcs=[]))
    assert deps_for(workspace, "import numpy.linalg", files) == [dep]


def test_comments_drop_and_add_deps(workspace):
    source = "import absent  # buildgen: ignore\n# buildgen: dep //lib:plugin\n"
    files = {"lib/BUILD": build_file(rule("plugin")), "lib/plugin.py": ""}
    assert deps_for(workspace, source, files) == ["//lib:plugin"]


def test_ignored_folders_and_other_workspaces_are_not_read(workspace):
    files = {".bazelignore": "skipped\n", "skipped/BUILD": "(", "inner/WORKSPACE": ""}
    assert deps_for(workspace, "", files | {"inner/x.py": "import nothing"}) == []
    assert not (workspace.root / "inner/BUILD").exists()


@pytest.mark.parametrize("loader", ["Lazy", "loading.Lazy"])
def test_policy_names_more_loaders(workspace, loader):
    files = {"lib/BUILD": build_file(rule("tax")), "lib/tax.py": ""}
    files["buildgen.toml"] = f'loaders = ["{loader}"]'
    assert deps_for(workspace, 'tax = loading.Lazy("tax", "lib.tax")', files) == ["//lib:tax"]
