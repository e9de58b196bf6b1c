"""Files that import each other share a target, for as long as they do."""

import pytest
from support.workspace import build_file, rule

CODE = "x = 1\n"
SCRIPT = 'if __name__ == "__main__":\n    pass\n'
CYCLE = {"p/a.py": "import p.b\n", "p/b.py": "import p.a\n"}
CHAIN = {"p/a.py": "import p.b\n", "p/b.py": CODE}
ACROSS = {"p/a.py": "import q.b\n", "q/b.py": "import p.a\n", "q/user.py": "import q.b\n"}


def sources(workspace, package):
    return {name: found["srcs"] for name, found in workspace.rules(package).items()}


def add_to(workspace, name, attribute):
    line = f'    name = "{name}",\n'
    text = workspace.read("p/BUILD.bazel").replace(line, f"{line}    {attribute}\n")
    workspace.write({"p/BUILD.bazel": text})


def test_a_cycle_is_one_target_and_no_larger(workspace):
    files = {"p/b.py": "import p.a, p.leaf\n", "p/leaf.py": CODE, "p/user.py": "import p.b\n"}
    workspace.write(CYCLE | files).sync()
    assert sources(workspace, "p") == {
        "a": ["a.py", "b.py"],
        "leaf": ["leaf.py"],
        "user": ["user.py"],
    }
    assert workspace.deps("//p:user") == [":a"]


def test_a_cycle_across_folders_closes_and_opens(workspace):
    workspace.write(ACROSS | {"p/a.py": CODE, "q/b.pyi": ""}).sync()
    workspace.write(ACROSS).sync()
    assert sources(workspace, "p") == {"a": ["a.py", "//q:b.py"]}
    assert workspace.attr("//p:a", "pyi_srcs") == ["//q:b.pyi"]
    assert workspace.deps("//q:user") == ["//p:a"]
    assert 'visibility = ["//p:__pkg__"],\n)' in workspace.read("q/BUILD.bazel")

    workspace.write({"p/a.py": CODE}).sync()
    assert sources(workspace, "p") == {"a": ["a.py"]}
    assert workspace.attr("//q:b", "pyi_srcs") == ["b.pyi"]
    assert workspace.deps("//q:user") == [":b"]
    assert "exports_files" not in workspace.read("q/BUILD.bazel")


def test_a_deleted_member_is_no_longer_exported(workspace):
    workspace.write(ACROSS).sync()
    workspace.write({"q/b.py": None, "p/a.py": CODE, "q/user.py": CODE}).sync()
    assert "b.py" not in workspace.read("q/BUILD.bazel") + workspace.read("p/BUILD.bazel")


def test_a_lost_export_comes_back(workspace):
    before = workspace.write(ACROSS).sync() and workspace.contents()
    workspace.write({"q/BUILD.bazel": None}).sync()
    assert workspace.contents() == before


def test_an_export_that_a_person_wrote_is_only_widened(workspace):
    export = 'exports_files(["b.py"], visibility = ["//docs:__pkg__"])\n'
    workspace.write(ACROSS | {"q/BUILD.bazel": export}).sync()
    assert '"//docs:__pkg__",\n        "//p:__pkg__",' in workspace.read("q/BUILD.bazel")


def test_a_cycle_does_not_keep_the_name_of_a_deleted_file(workspace):
    workspace.write(CYCLE | {"p/user.py": "import p.b\n"}).sync()
    workspace.write({"p/a.py": None, "p/b.py": CODE}).sync()
    assert sources(workspace, "p") == {"b": ["b.py"], "user": ["user.py"]}
    assert workspace.deps("//p:user") == [":b"]


def test_a_package_is_in_a_cycle_with_the_modules_that_it_imports(workspace):
    workspace.write({"p/__init__.py": "from p import a\n", "p/a.py": CODE, "p/b.py": CODE}).sync()
    assert sources(workspace, "p") == {"p": ["__init__.py", "a.py"], "b": ["b.py"]}
    assert workspace.deps("//p:b") == [":p"]


def test_an_import_in_a_function_closes_a_cycle(workspace):
    workspace.write(CYCLE | {"p/b.py": "def f():\n    import p.a\n"}).sync()
    assert sources(workspace, "p") == {"a": ["a.py", "b.py"]}


def test_a_type_only_import_gives_way(workspace):
    typed = "from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    import p.a\n"
    workspace.write({"p/a.py": CODE, "p/b.py": typed}).sync()
    assert workspace.attr("//p:b", "pyi_deps") == [":a"]
    workspace.write({"p/a.py": "import p.b\n"}).sync()
    assert workspace.deps("//p:a") == [":b"]
    assert workspace.attr("//p:b", "pyi_deps") == []
    assert workspace.codes() == ["lazy-cycle"]


def test_a_lazy_package_needs_the_members_that_it_shows_a_type_checker(workspace):
    package = """
        import importlib, typing
        if typing.TYPE_CHECKING:
            from p.a import x
        def __getattr__(name):
            return getattr(importlib.import_module(MODULES[name]), name)
    """
    workspace.write({"p/__init__.py": package, "p/a.py": CODE}).sync()
    assert sources(workspace, "p") == {"p": ["__init__.py", "a.py"]}


def test_a_script_in_a_cycle_is_a_binary_too(workspace):
    workspace.write(CYCLE | {"p/b.py": "import p.a\n" + SCRIPT}).sync()
    assert sources(workspace, "p") == {"a": ["a.py", "b.py"], "b": ["b.py"]}
    assert workspace.rules("p")["b"]["kind"] == "py_binary"
    assert workspace.deps("//p:b") == [":a"]


def test_a_cycle_of_test_code_is_testonly_and_so_are_its_parts(workspace):
    files = {"tests/conftest.py": "import tests.util\n", "tests/util.py": "import tests.conftest\n"}
    workspace.write(files).sync()
    assert workspace.attr("//tests:conftest", "testonly") is True
    workspace.write({"tests/util.py": CODE}).sync()
    assert workspace.attr("//tests:util", "testonly") is True


def test_a_cycle_does_not_hide_an_import_of_test_code(workspace):
    workspace.write({"p/a.py": CODE, "tests/util.py": "import p.a\n"}).sync()
    workspace.write({"p/a.py": "import tests.util\n"}).sync(status=1)
    assert workspace.codes() == ["testonly-import"]
    assert sources(workspace, "p") == {"a": ["a.py"]}


def test_where_people_drew_the_targets_the_shortest_chain_is_reported(workspace):
    build = build_file(rule("a", ":b", ":c"), rule("b"), rule("c", ":b"))
    files = {"p/BUILD": build, "p/a.py": "import p.c\nimport p.b\n", "p/c.py": "import p.b\n"}
    output = workspace.write(CYCLE | files).sync(status=1).stdout
    assert workspace.read("p/BUILD") == build
    assert "p/b.py:1 imports p.a" in output
    assert "p/a.py:2 imports p.b" in output
    assert "p/c.py" not in output


def test_deleting_the_mark_takes_a_file_over(workspace):
    workspace.write(CHAIN).sync()
    text = workspace.read("p/BUILD.bazel").removeprefix("# buildgen: managed\n")
    workspace.write(CYCLE | {"p/BUILD.bazel": text}).sync(status=1)
    assert workspace.codes() == ["cycle"]
    workspace.write({"buildgen.toml": "managed = true\n"}).sync()
    assert sources(workspace, "p") == {"a": ["a.py", "b.py"]}


@pytest.mark.parametrize(
    "addition",
    [
        'tags = ["manual"],',
        "# Ask payments before you change this.",
        'data = ["b.json"],',
        'visibility = ["//visibility:public"],',
        'deps = ["//native:speedups"],',
    ],
)
def test_the_target_to_which_a_person_added_something_carries_on(workspace, addition):
    workspace.write(CHAIN | {"native/BUILD.bazel": 'cc_library(name = "speedups")\n'}).sync()
    add_to(workspace.write({"p/b.json": ""}), "b", addition)
    workspace.write(CYCLE).sync()
    assert sources(workspace, "p") == {"b": ["a.py", "b.py"]}
    assert addition in workspace.read("p/BUILD.bazel")


def test_two_such_targets_are_not_merged(workspace):
    workspace.write(CHAIN).sync()
    add_to(workspace, "a", 'tags = ["one"],')
    add_to(workspace, "b", 'tags = ["two"],')
    workspace.write(CYCLE).sync(status=1)
    assert workspace.codes() == ["cycle"]


def test_a_target_that_another_rule_refers_to_carries_on(workspace):
    workspace.write(CHAIN).sync()
    workspace.write(CYCLE | {"q/BUILD": 'alias(name = "b", actual = "//p:b")\n'}).sync()
    assert sources(workspace, "p") == {"b": ["a.py", "b.py"]}


def test_a_target_that_gathers_others_keeps_all_their_files(workspace):
    workspace.write(CHAIN | {"q/BUILD": build_file(rule("api", "//p:b", srcs=[]))}).sync()
    workspace.write(CYCLE).sync()
    assert workspace.deps("//q:api") == ["//p:a"]
    assert workspace.attr("//p:a", "visibility") == ["//q:__pkg__"]
    workspace.write(CHAIN).sync()
    assert workspace.deps("//q:api") == ["//p:a", "//p:b"]


def test_no_file_is_parted_from_data_that_it_may_read(workspace):
    workspace.write(CYCLE).sync()
    add_to(workspace.write({"p/b.json": ""}), "a", 'data = ["b.json"],')
    workspace.write({"p/a.py": "import p.c\n", "p/b.py": CODE, "p/c.py": "import p.a\n"}).sync()
    assert sources(workspace, "p") == {"a": ["a.py", "b.py", "c.py"]}


def test_a_cycle_with_a_file_that_cannot_be_read_stays(workspace):
    workspace.write(CYCLE).sync()
    workspace.write({"p/b.py": 'text = """\n'}).sync(status=1)
    assert sources(workspace, "p") == {"a": ["a.py", "b.py"]}


def test_a_cycle_does_not_take_in_a_target_outside_paths(workspace):
    workspace.write(ACROSS | {"p/a.py": CODE}).sync()
    before = workspace.write(ACROSS).contents()
    workspace.sync("p", status=1)
    assert workspace.contents() == before
