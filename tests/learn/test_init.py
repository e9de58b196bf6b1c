"""What `buildgen init` learns."""

from support.learning import importers, learned, library
from support.workspace import build_file, rule


def test_with_no_build_files_it_writes_a_starting_policy(workspace):
    workspace.write({"src/kit/a.py": "import kit.b", "src/kit/b.py": ""})
    assert learned(workspace)["roots"] == ["src"]
    workspace.sync()
    assert workspace.deps("//src/kit:a") == [":b"]


def test_it_overwrites_only_with_force(workspace):
    workspace.write({"buildgen.toml": "not even TOML"})
    assert workspace.run("init").exit_code == 2
    assert workspace.run("init", "--print").exit_code == 0
    assert workspace.read("buildgen.toml") == "not even TOML"
    assert workspace.run("init", "--force").exit_code == 0
    assert "required_version" in workspace.read("buildgen.toml")


def test_it_says_its_evidence_and_what_sync_would_change(workspace):
    importers(workspace, 4, "import fancy.core", "@fancy_archive//:lib")
    importers(workspace, 1, "import fancy", "@other//:thing", folder="new")
    report = workspace.run("init").stdout
    assert '"fancy" = "@fancy_archive//:lib"  # 4 of 5 importers' in workspace.read("buildgen.toml")
    assert "explains 80.0% of today's deps" in report
    assert "would change 1 BUILD file: 1 missing-dep" in report


def test_a_single_example_is_only_suggested(workspace):
    importers(workspace, 1, "import fancy", "@fancy//:lib")
    assert learned(workspace)["resolve"] == {}
    assert '# "fancy" = "@fancy//:lib"' in workspace.read("buildgen.toml")


def test_a_label_for_a_submodule_is_not_taken_for_the_library(workspace):
    importers(workspace, 5, "from kit import flags", "@kit//flags")
    importers(workspace, 2, "from kit import logs", "@kit//logs", folder="other")
    assert learned(workspace)["resolve"] == {"kit.flags": "@kit//flags", "kit.logs": "@kit//logs"}


def test_a_dep_that_everyone_has_explains_no_import(workspace):
    importers(workspace, 4, "import fancy", "//:config")
    importers(workspace, 20, "", "//:config", folder="other")
    assert "resolve" not in learned(workspace)


def test_an_import_that_no_one_declares_is_ignored(workspace):
    importers(library(workspace), 5, "import hosted, lib.a", "//lib:a")
    assert learned(workspace)["ignore_imports"] == ["hosted"]


def test_generated_modules_become_one_recipe(workspace):
    calls = "".join(f'ops(name = "{name}_gen")\n' for name in ("math", "text", "image"))
    workspace.write(
        {"ops/BUILD": build_file('load("@x//:ops.bzl", "ops")', calls), "ops/x.txt": ""}
    )
    importers(
        workspace, 1, "from ops import gen_math, gen_text", "//ops:math_gen", "//ops:text_gen"
    )
    assert learned(workspace)["macros"][0]["provides"] == ["gen_{base}"]
    workspace.write({"app/m0.py": "from ops import gen_image"}).sync()
    assert "//ops:image_gen" in workspace.deps("//app:m0")


def test_protos_that_are_depended_on_as_one_become_one_pattern(workspace):
    workspace.write({"wire/BUILD": build_file(rule("all_protos", srcs=[])), "wire/x.py": ""})
    importers(workspace, 2, "from wire import order_pb2", "//wire:all_protos")
    importers(workspace, 2, "from wire import user_pb2", "//wire:all_protos", folder="other")
    assert learned(workspace)["resolve"] == {"wire.*_pb2": "//wire:all_protos"}


def test_a_macro_gets_its_role_and_nothing_that_expansion_shows(workspace):
    macro = """
        def team_test(name, srcs, extra_deps = []):
            native.py_test(name = name, srcs = srcs, deps = extra_deps + ["//lib:b"])
    """
    library(workspace).write({"lib/m.bzl": macro})
    load = 'load("//lib:m.bzl", "team_test")'
    importers(workspace, 3, "import lib.a", before=load, kind="team_test", extra_deps=["//lib:a"])
    policy = learned(workspace)
    assert policy["macros"] == [{"name": "team_test", "load": "//lib:m.bzl", "role": "test"}]
    workspace.write({"buildgen.toml": workspace.run("init", "--print").stdout})
    workspace.write({"other/new_test.py": "X = 1"}).sync()
    assert workspace.rules("other")["new_test"]["kind"] == "team_test"


def test_non_strict_deps_are_left_as_they_are(workspace):
    library(workspace).write({"lib/BUILD": build_file(rule("a", ":b"), rule("b"))})
    before = importers(workspace, 3, "import lib.a, lib.b", "//lib:a").contents()
    assert learned(workspace)["strict_deps"] is False
    workspace.sync()
    assert workspace.contents().items() >= before.items()


def test_an_umbrella_is_preferred_where_nearly_all_use_it(workspace):
    library(workspace, rule("kit", ":a", ":b", srcs=[]))
    importers(workspace, 10, "import lib.a, lib.b", "//lib:kit")
    importers(workspace, 10, "import lib.a", "//lib:a", folder="other")
    policy = learned(workspace)
    assert policy["umbrellas"] == {"//lib:kit": "accept"}
    assert policy["subtree"]["app"]["umbrellas"] == {"//lib:kit": "prefer"}


def test_the_owner_that_importers_take(workspace):
    library(workspace, rule("x", srcs=["shared.py"]), rule("y", srcs=["shared.py"]))
    importers(workspace, 2, "import lib.shared", "//lib:y").write({"lib/shared.py": ""})
    assert learned(workspace)["resolve"] == {"lib.shared": "//lib:y"}


def test_a_label_helper(workspace):
    helper = 'def wheels(names):\n    return ["@outside//:" + name for name in names]\n'
    text = 'load("//:w.bzl", "wheels")\n'
    text += 'py_library(name = "m", srcs = ["m.py"], deps = wheels(["kit/flags"]))'
    workspace.write({"w.bzl": helper, "BUILD": text, "m.py": "from kit import flags"})
    assert learned(workspace)["helpers"][0]["modules"] == {"kit.flags": "kit/flags"}


def test_a_root_shows_in_the_deps_of_importers(workspace):
    workspace.write({"py/kit/BUILD": build_file(rule("a")), "py/kit/a.py": ""})
    importers(workspace, 2, "from kit import a", "//py/kit:a")
    assert learned(workspace)["roots"] == ["py"]


def test_names_visibility_and_parents(workspace):
    shared = {"visibility": ["//:__subpackages__"]}
    rules = [rule(f"m{n}_lib", ":app", srcs=[f"m{n}.py"], **shared) for n in range(5)]
    importers(workspace, 5, "").write({"app/__init__.py": "X = 1"})
    workspace.write({"app/BUILD": build_file(rule("app", srcs=["__init__.py"], **shared), *rules)})
    assert learned(workspace)["parent_inits"] is True
    workspace.write({"app/new.py": ""}).sync()
    assert workspace.rules("app")["new_lib"].items() >= (shared | {"deps": [":app"]}).items()


def test_what_is_left_out_of_the_build_stays_out(workspace):
    importers(workspace, 4, "").write({"docs/tools/make.py": "X = 1", "conftest.py": "X = 1"})
    policy = learned(workspace)
    assert (policy["exclude"], policy["generate"]["skip"]) == (["/docs/"], ["/conftest.py"])
    assert workspace.run("check").exit_code == 0


def test_python_that_is_off_for_gazelle_is_on_for_buildgen(workspace):
    importers(library(workspace), 1, "import lib.a")
    workspace.write({"BUILD": "# gazelle:python_extension disabled\n"})
    assert learned(workspace)["enabled"] is True
    assert workspace.codes() == ["missing-dep"]


def test_labels_that_follow_their_modules_become_one_pattern(workspace):
    importers(workspace, 2, "from kit.wire import order_pb2", "@kit//wire:order_py_pb2")
    assert learned(workspace)["resolve"] == {"kit.wire.*_pb2": "@kit//wire:{1}_py_pb2"}


def test_two_kinds_of_evidence_for_one_key_give_one_line(workspace):
    owners = rule("core", srcs=["__init__.py"]), rule("api", srcs=["__init__.py"])
    workspace.write({"kit/BUILD": build_file(*owners), "kit/__init__.py": "X = 1"})
    importers(workspace, 2, "import kit", "//kit:api")
    importers(workspace, 4, "import kit.compat.v1", "//kit:assembled", folder="other")
    assert learned(workspace)["resolve"] == {"kit": "//kit:assembled"}


def test_the_owner_of_a_package_does_not_serve_what_is_missing_below_it(workspace):
    owners = rule("x", srcs=["__init__.py"]), rule("y", srcs=["__init__.py"])
    workspace.write({"kit/core/BUILD": build_file(*owners), "kit/core/__init__.py": "X = 1"})
    importers(workspace, 2, "import kit.core", "//kit/core:y")
    importers(workspace, 1, "import kit.core.gone.module", folder="other")
    learned(workspace)
    assert workspace.codes() == ["unresolved-import"]


def test_scripts_that_import_their_siblings(workspace):
    importers(workspace, 3, "import m0").write({"app/m0.py": ""})
    assert learned(workspace)["sibling_imports"] is True
