"""Files that no rule owns get a target."""

import pytest
from support.workspace import LOAD, build_file, rule

CODE = "x = 1\n"
SCRIPT = 'if __name__ == "__main__":\n    pass\n'


def kinds(workspace, package):
    return {name: found["kind"] for name, found in workspace.rules(package).items()}


def test_a_plain_project_gets_a_managed_build_file(workspace):
    workspace.write(
        {
            "shop/__init__.py": "",
            "shop/cart.py": CODE,
            "shop/cart_test.py": "from shop import cart\n",
            "shop/__main__.py": "import shop.cart\n",
        }
    ).sync()
    assert workspace.read("shop/BUILD.bazel") == "\n".join(
        [
            "# buildgen: managed\n",
            LOAD,
            rule("shop", srcs=["__init__.py"]),
            rule("cart"),
            rule("shop_bin", ":cart", kind="py_binary", srcs=["__main__.py"], main="__main__.py"),
            rule("cart_test", ":cart", kind="py_test"),
        ]
    )


def test_test_helpers_and_conftest_are_testonly(workspace):
    files = {"conftest.py": CODE, "tests/util.py": CODE, "tests/test_a.py": "import tests.util\n"}
    workspace.write(files).sync()
    assert workspace.attr("//:conftest", "testonly") is True
    assert workspace.attr("//tests:util", "testonly") is True
    assert workspace.deps("//tests:test_a") == [":util", "//:conftest"]


def test_a_helper_that_the_product_imports_from_the_start_is_not_testonly(workspace):
    workspace.write({"web/test/client.py": CODE, "web/admin.py": "import web.test.client\n"}).sync()
    assert "testonly" not in workspace.rules("web/test")["client"]


def test_policy_says_which_files_are_tests_or_skipped(workspace):
    policy = '[generate]\ntests = ["check_*.py"]\nskip = ["scratch.py"]\n'
    files = dict.fromkeys(["p/check_a.py", "p/a_test.py", "p/scratch.py"], CODE)
    workspace.write(files | {"buildgen.toml": policy}).sync()
    assert kinds(workspace, "p") == {"check_a": "py_test", "a_test": "py_library"}


def test_importers_of_a_script_get_a_library(workspace):
    workspace.write({"p/tool.py": SCRIPT, "p/user.py": "import p.tool\n"}).sync()
    assert kinds(workspace, "p")["tool"] == "py_library"
    assert workspace.attr("//p:tool_bin", "main") == "tool.py"
    assert workspace.deps("//p:user") == [":tool"]


def test_a_script_that_is_imported_later_keeps_its_name(workspace):
    workspace.write({"p/tool.py": SCRIPT}).sync()
    workspace.write({"p/user.py": "import p.tool\n"}).sync()
    assert kinds(workspace, "p")["tool"] == "py_binary"
    assert workspace.deps("//p:user") == [":tool_lib"]


def test_an_imported_test_keeps_its_name(workspace):
    workspace.write({"p/test_a.py": CODE, "p/test_b.py": "import p.test_a\n"}).sync()
    assert kinds(workspace, "p")["test_a"] == "py_test"
    assert workspace.attr("//p:test_a_lib", "testonly") is True
    assert workspace.deps("//p:test_b") == [":test_a_lib"]


def test_package_mode(workspace):
    files = {"p/a.py": CODE, "p/b.py": CODE, "p/a_test.py": "import p.a\n", "p/conftest.py": CODE}
    workspace.write(files | {"buildgen.toml": 'generate.mode = "package"\n'}).sync()
    workspace.write({"p/c.py": CODE}).sync()
    assert list(workspace.rules("p")) == ["p", "conftest", "a_test"]
    assert workspace.attr("//p:p", "srcs") == ["a.py", "b.py", "c.py"]
    assert workspace.deps("//p:a_test") == [":conftest", ":p"]


def test_packages_that_would_form_a_cycle_fall_apart_and_come_together_again(workspace):
    files = {"p/a.py": "import q.a\n", "p/b.py": CODE, "q/a.py": CODE, "q/b.py": "import p.b\n"}
    workspace.write(files | {"buildgen.toml": 'generate.mode = "package"\n'}).sync()
    assert list(workspace.rules("p")) == ["a", "b"]
    workspace.write({"q/b.py": CODE}).sync()
    assert list(workspace.rules("p")) == ["p"]
    assert workspace.attr("//p:p", "srcs") == ["a.py", "b.py"]


def test_a_package_gives_its_name_to_its_code_and_not_to_its_test_helpers(workspace):
    policy = '[generate]\nmode = "package"\ntest_helpers = ["fake_*"]\n'
    workspace.write({"p/fake_db.py": CODE, "p/z.py": CODE, "buildgen.toml": policy}).sync()
    assert workspace.attr("//p:p", "srcs") == ["z.py"]
    assert workspace.attr("//p:p_lib", "testonly") is True


def test_mode_off(workspace):
    workspace.write({"p/a.py": CODE, "buildgen.toml": 'generate.mode = "off"\n'}).sync()
    assert "p/BUILD.bazel" not in workspace.contents()


def test_name_templates(workspace):
    policy = """
        [generate]
        library_name = "{package}_{stem}"
        package_name = "pkg"
        binary_name = "run_{stem}"
        test_name = "{stem}_py"
    """
    files = {"p/__init__.py": "", "p/a.py": CODE, "p/go.py": SCRIPT, "p/a_test.py": CODE}
    workspace.write(files | {"buildgen.toml": policy}).sync()
    assert list(workspace.rules("p")) == ["pkg", "p_a", "run_go", "a_test_py"]
    assert workspace.attr("//p:a_test_py", "main") == "a_test.py"


@pytest.mark.parametrize(
    ("others", "name"),
    [
        ({"p/a/data.txt": ""}, "a_lib"),
        ({"p/a": ""}, "a_lib"),
        ({"p/BUILD": 'filegroup(name = "a")\n'}, "a_lib"),
        ({"p/BUILD": 'genrule(name = "g", outs = ["a"], cmd = "")\n'}, "a_lib"),
        ({"p/BUILD": 'filegroup(name = "a")\nfilegroup(name = "a_lib")\n'}, "a_lib_2"),
        ({"p/a": "", "p/a_lib.py": CODE}, "a_lib_2"),
    ],
)
def test_name_clashes(workspace, others, name):
    workspace.write({"p/a.py": CODE} | others).sync()
    assert workspace.attr(f"//p:{name}", "srcs") == ["a.py"]


def test_names_that_bazel_reserves_or_cannot_hold(workspace):
    workspace.write({"p/all.py": CODE, "p/a b.py": CODE, "p/a:b.py": CODE, "p/thé.py": CODE}).sync()
    assert list(workspace.rules("p")) == ["a_b", "all_lib", "thé"]
    assert workspace.codes() == ["bad-path"]


def test_a_load_is_merged_and_the_rest_stays(workspace):
    load = 'load("@rules_python//python:defs.bzl", "py_library")\n'
    workspace.write({"p/BUILD": f"{load}\n{rule('a')}", "p/a.py": CODE, "p/a_test.py": CODE}).sync()
    merged = load.replace(")", ', "py_test")')
    assert workspace.read("p/BUILD") == f"{merged}\n{rule('a')}\n{rule('a_test', kind='py_test')}"


def test_a_src_folder_is_a_root_without_configuration(workspace):
    files = {
        "src/one.py": CODE,
        "src/shop/a.py": "import one\n",
        "tests/test_a.py": "import shop.a",
    }
    workspace.write(files).sync()
    assert workspace.attr("//src:one", "imports") == ["."]
    assert workspace.attr("//src/shop:a", "imports") == [".."]
    assert workspace.deps("//src/shop:a") == ["//src:one"]
    assert workspace.deps("//tests:test_a") == ["//src/shop:a"]


def test_a_src_folder_that_imports_spell_out_is_no_root(workspace):
    workspace.write({"src/a.py": CODE, "src/b.py": "import src.a\n"}).sync()
    assert "imports" not in workspace.rules("src")["a"]


def test_a_root_that_policy_names_later_reaches_managed_targets(workspace):
    workspace.write({"py/lib/a.py": CODE}).sync()
    workspace.write({"buildgen.toml": 'roots = ["py"]\n'}).sync()
    assert workspace.attr("//py/lib:a", "imports") == [".."]


def test_stubs_come_and_go(workspace):
    workspace.write({"p/a.py": CODE, "p/a.pyi": "", "p/b.py": CODE}).sync()
    assert workspace.attr("//p:a", "pyi_srcs") == ["a.pyi"]
    workspace.write({"p/a.pyi": None, "p/b.pyi": ""}).sync()
    assert workspace.attr("//p:a", "pyi_srcs") == []
    assert workspace.attr("//p:b", "pyi_srcs") == ["b.pyi"]


def test_a_new_build_file_takes_the_usual_name(workspace):
    workspace.write({"old/BUILD": "", "new/a.py": CODE}).sync()
    assert "new/BUILD" in workspace.contents()


def test_a_new_build_file_takes_the_line_ends_of_the_workspace(workspace):
    workspace.write({"old/BUILD": b"# Old.\r\n", "new/a.py": CODE}).sync()
    text = workspace.read("new/BUILD")
    assert text.count("\r\n") == text.count("\n") > 5


@pytest.mark.parametrize(
    "files",
    [
        {"BUILD": 'filegroup(name = "f", srcs = glob(["**/*.json"]))\n'},
        {"BUILD": 'sh_test(name = "t", srcs = ["t.sh"], data = ["sub/deep/x.json"])\n'},
        {"BUILD": 'sh_test(name = "t", srcs = ["t.sh"], data = ["sub"])\n'},
        {"BUILD": 'cc_library(name = "c", hdrs = glob(["sub/*.h"]))\n', "sub/x.h": ""},
        {"BUILD": 'exports_files(["sub/deep/x.json"])\n'},
        {"BUILD": 'genrule(name = "g", outs = ["sub/made.txt"], cmd = "")\n'},
        {"BUILD": "", "other/BUILD": 'filegroup(name = "f", srcs = ["//:sub/deep/x.json"])\n'},
        {"BUILD": "", "buildgen.toml": "generate.new_packages = false\n"},
    ],
)
def test_no_new_package_cuts_what_its_parent_holds(workspace, files):
    workspace.write({"sub/a.py": CODE, "sub/deep/x.json": ""} | files).sync()
    assert "sub/BUILD" not in workspace.contents()
    assert workspace.attr("//:a", "srcs") == ["sub/a.py"]


def test_a_glob_that_does_not_reach_a_folder_does_not_hold_it(workspace):
    build = 'filegroup(name = "f", srcs = glob(["docs/**"]))\n'
    workspace.write({"BUILD": build, "docs/x.md": "", "sub/a.py": CODE}).sync()
    assert list(workspace.rules("sub")) == ["a"]


def test_data_packaging_and_ignored_files_get_no_target(workspace):
    build = 'sh_test(name = "t", srcs = ["t.sh"], data = ["sample.py"])\n'
    files = {"p/BUILD": build, "p/sample.py": CODE, ".gitignore": "out/\n", "out/a.py": CODE}
    before = workspace.write(files | {"lib/setup.py": "from setuptools import setup\n"}).contents()
    workspace.sync()
    assert workspace.contents() == before


def test_a_rule_in_a_comment_is_not_brought_back_until_its_file_is_imported(workspace):
    build = '# py_library(name = "a", srcs = ["a.py", "b.py"])\n'
    workspace.write({"p/BUILD": build, "p/a.py": "import p.b\n", "p/b.py": CODE}).sync()
    assert workspace.read("p/BUILD") == build
    workspace.write({"p/user.py": "import p.a\n"}).sync()
    assert list(workspace.rules("p")) == ["a", "b", "user"]


def test_a_new_subpackage_that_its_parent_imports_does_not_depend_on_it(workspace):
    build = build_file(rule("p", srcs=["__init__.py"]))
    files = {"p/BUILD": build, "p/__init__.py": "import p.sub.a\n", "p/sub/a.py": CODE}
    workspace.write(files).sync()
    assert workspace.deps("//p:p") == ["//p/sub:a"]
    assert workspace.deps("//p/sub:a") == []


def test_paths_limit_new_targets(workspace):
    workspace.write({"p/a.py": CODE, "p/b.py": CODE, "q/c.py": CODE}).sync("p/a.py")
    assert list(workspace.rules("p")) == ["a"]
    assert "q/BUILD.bazel" not in workspace.contents()


class TestJoining:
    @pytest.fixture(autouse=True)
    def one_library(self, workspace):
        build = build_file(rule("p", srcs=["a.py", "b.py"]))
        workspace.write({"p/BUILD": build, "p/a.py": CODE, "p/b.py": CODE})

    def test_a_new_file_joins_the_one_library(self, workspace):
        workspace.write({"p/ab.py": "import q.x\n", "q/x.py": CODE}).sync()
        assert workspace.attr("//p:p", "srcs") == ["a.py", "ab.py", "b.py"]
        assert workspace.deps("//p:p") == ["//q:x"]

    @pytest.mark.parametrize(
        ("name", "text"), [("a_test", CODE), ("conftest", CODE), ("tool", SCRIPT)]
    )
    def test_tests_and_scripts_do_not_join(self, workspace, name, text):
        workspace.write({f"p/{name}.py": text}).sync()
        assert workspace.attr(f"//p:{name}", "srcs") == [f"{name}.py"]

    def test_a_test_helper_does_not_join(self, workspace):
        policy = 'generate.test_helpers = ["fake_*.py"]\n'
        workspace.write({"p/fake_db.py": CODE, "buildgen.toml": policy}).sync()
        assert workspace.attr("//p:fake_db", "testonly") is True

    def test_file_mode_joins_nothing(self, workspace):
        workspace.write({"p/c.py": CODE, "buildgen.toml": 'generate.mode = "file"\n'}).sync()
        assert list(workspace.rules("p")) == ["p", "c"]

    def test_a_file_that_would_close_a_cycle_stays_apart(self, workspace):
        files = {"q/BUILD": build_file(rule("x", "//p")), "q/x.py": "import p.a\n"}
        workspace.write(files | {"p/c.py": "import q.x\n"}).sync()
        assert workspace.deps("//p:c") == ["//q:x"]

    def test_each_new_file_is_judged_by_what_it_reaches(self, workspace):
        files = {"q/BUILD": build_file(rule("x", "//p")), "q/x.py": "import p.a\n"}
        files |= {"p/c.py": "import q.x\n", "p/d.py": "import p.c\n", "p/e.py": "import p.a\n"}
        workspace.write(files).sync()
        assert list(workspace.rules("p")) == ["p", "c", "d"]
        assert "e.py" in workspace.attr("//p:p", "srcs")

    def test_a_library_for_each_file_is_followed_too(self, workspace):
        workspace.write({"p/BUILD": build_file(rule("a"))}).sync()
        assert list(workspace.rules("p")) == ["a", "b"]


def test_a_name_that_an_output_has_is_not_taken(workspace):
    build = build_file('bundle(name = "b", output = "cart")\n')
    workspace.write({"shop/BUILD": build, "shop/cart.py": "x = 1\n"}).sync()
    assert len(workspace.rules("shop").keys() - {"b", "cart"}) == 1
