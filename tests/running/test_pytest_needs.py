"""A test gets what it would have under plain pytest."""

import pytest
from support.hub import hub, wheels
from support.pytest_projects import CASE, GUARD, TEST, options, project, py_tests
from support.workspace import build_file, rule

CONFIGS = {
    "pytest.ini": "[pytest]\npython_files = check_*.py  # ours\ntimeout = 5\n",
    "tox.ini": "[tox]\nenvlist = py\n[pytest]\npython_files =\n  check_*.py\ntimeout = 5\n",
    "setup.cfg": "[tool:pytest]\npython_files = check_*.py\ntimeout = 5\n",
    "pytest.toml": '[pytest]\npython_files = ["check_*.py"]\ntimeout = "5"\n',
    "pyproject.toml": options('python_files = "check_*.py"\ntimeout = 5'),
}


@pytest.mark.parametrize("name", CONFIGS)
@pytest.mark.parametrize(
    "saved", [str.encode, lambda x: f"\ufeff{x}".replace("\n", "\r\n").encode()]
)
def test_each_form_of_configuration_is_read_and_becomes_data(workspace, name, saved):
    files = {"t/check_a.py": TEST, "t/check_helper.py": "x = 1", "t/test_b.py": TEST}
    workspace.write(project("pytest-timeout") | files | {name: saved(CONFIGS[name])}).sync()
    assert py_tests(workspace, "t") == ["check_a"]
    assert workspace.attr("//t:check_a", "data") == [f"//:{name}"]
    assert workspace.deps("//t:check_a") == wheels("pytest", "pytest_timeout")


def test_the_nearest_file_that_is_for_pytest_counts(workspace):
    files = {"a/setup.cfg": "[flake8]\n", "a/test_a.py": TEST, "b/test_b.py": TEST}
    workspace.write(project(pyproject=options("")) | files | {"b/pytest.ini": ""}).sync()
    assert workspace.attr("//a:test_a", "data") == ["//:pyproject.toml"]
    assert workspace.attr("//b:test_b", "data") == ["pytest.ini"]


@pytest.mark.parametrize(
    "option",
    ['testpaths = ["a"]', 'norecursedirs = "b*"', 'addopts = "--ignore b"', 'testpaths = ["a*"]'],
)
def test_what_pytest_passes_over_gets_no_target(workspace, option):
    files = {"a/test_a.py": TEST, "b/test_b.py": f"import absent\n{TEST}"}
    workspace.write(project(pyproject=options(option)) | files).sync()
    assert py_tests(workspace, "a") == ["test_a"]
    assert not (workspace.root / "b/BUILD.bazel").exists()


def test_testpaths_give_way_to_hand_written_tests_outside_them(workspace):
    files = {"b/BUILD": build_file(rule("test_a", kind="py_test")), "b/test_b.py": TEST}
    files["b/test_a.py"] = f"import pytest\n{TEST}{GUARD}"
    workspace.write(project(pyproject=options('testpaths = ["a"]')) | files).sync()
    assert py_tests(workspace, "b") == ["test_a", "test_b"]
    assert [workspace.attr(f"//b:test_{x}", "data") for x in "ab"] == [[], ["//:pyproject.toml"]]


@pytest.mark.parametrize(
    ("option", "dep"),
    [
        ('addopts = "-ra --cov=shop"', "@pypi//pytest_cov"),
        ('addopts = ["-n", "2"]', "@pypi//pytest_xdist"),
        ('addopts = "-p shop.plugin"', "//shop:plugin"),
        ('asyncio_mode = "auto"', "@pypi//pytest_asyncio"),
        ('required_plugins = ["pytest-xdist>=3"]', "@pypi//pytest_xdist"),
        ('filterwarnings = ["error", "ignore:a.b:shop.plugin.Old"]', "//shop:plugin"),
    ],
)
def test_the_configuration_brings_its_plugins_and_no_others(workspace, option, dep):
    locked = "pytest-cov", "pytest-xdist", "pytest-asyncio", "pytest-mock"
    files = {"t/test_a.py": TEST, "shop/plugin.py": "class Old: pass"}
    workspace.write(project(*locked, pyproject=options(option)) | files).sync()
    assert set(workspace.deps("//t:test_a")) == {dep, "@pypi//pytest"}


def test_a_plugin_that_nothing_is_known_of_goes_on_every_managed_test(workspace):
    workspace.write(project("pytest-exotic", "pytest-mock") | {"t/test_a.py": TEST}).sync()
    assert workspace.deps("//t:test_a") == wheels("pytest", "pytest_exotic")


def test_a_plugin_gets_the_files_that_it_reads(workspace):
    files = {"t/test_a.py": "def test_it(file_regression): pass", "t/test_a/test_it.txt": ""}
    workspace.write(project("pytest-regressions") | files).sync()
    assert workspace.attr("//t:test_a_test", "data") == [":test_a_files"]


@pytest.mark.parametrize(
    ("files", "statement", "label", "root"),
    [
        ({"t/helper.py": "x = 1"}, "import helper", "//t:helper", ".."),
        ({"t/u/helper.py": "x = 1"}, "import helper", "//t/u:helper", "."),
        ({"t/u/__init__.py": "", "t/u/b.py": "x = 1"}, "from u.b import x", "//t/u:b", ".."),
    ],
)
def test_helpers_are_found_from_the_folders_that_pytest_inserts(
    workspace, files, statement, label, root
):
    files = files | {"t/conftest.py": "x = 1", "t/u/test_a.py": f"{statement}\n{TEST}"}
    workspace.write(project() | files).sync()
    assert label.replace("//t/u:", ":") in workspace.deps("//t/u:test_a")
    assert workspace.attr("//t/u:test_a", "imports") == [root]


def test_an_inserted_folder_hides_no_wheel_and_no_package(workspace):
    files = {"t/rich.py": "x = 1", "t/shop.py": "x = 1", "shop/__init__.py": "x = 1"}
    workspace.write(project("rich") | files | {"t/test_a.py": f"import rich, shop\n{TEST}"}).sync()
    assert workspace.deps("//t:test_a") == ["//shop", *wheels("pytest", "rich")]


def test_a_hand_written_test_gets_the_folder_that_it_counts_on(workspace):
    rules = rule("helper", testonly=True), rule("test_a", kind="py_test")
    files = {"t/BUILD": build_file(*rules), "t/helper.py": "x = 1"}
    workspace.write(hub("pytest") | files | {"t/test_a.py": f"import helper, pytest\n{GUARD}"})
    workspace.sync()
    assert workspace.attr("//t:test_a", "imports") == ["."]
    assert ":helper" in workspace.deps("//t:test_a")


def test_unittest_inserts_no_folder(workspace):
    rules = rule("helper", testonly=True), rule("test_a", kind="py_test")
    text = f"import helper\n{CASE}unittest.main()\n"
    workspace.write({"t/BUILD": build_file(*rules), "t/helper.py": "x = 1", "t/test_a.py": text})
    assert workspace.codes() == ["unresolved-import"]


def test_pythonpath_gives_roots(workspace):
    files = {"lib/cart.py": "x = 1", "t/test_a.py": f"import cart\n{TEST}"}
    workspace.write(project(pyproject=options('pythonpath = ["lib"]')) | files).sync()
    assert workspace.attr("//lib:cart", "imports") == ["."]


def test_a_test_gets_the_empty_inits_that_bazel_no_longer_makes(workspace):
    workspace.write(project() | {"t/__init__.py": "", "t/u/test_a.py": TEST}).sync()
    assert workspace.attr("//t/u:test_a", "legacy_create_init") is False
    assert workspace.deps("//t/u:test_a") == ["//t", "@pypi//pytest"]


def test_doctest_modules_get_a_test_for_as_long_as_they_have_examples(workspace):
    files = {"shop/a.py": '"""\n>>> import rich\n"""\nx = 1', "shop/b.py": "x = '>>> 1'"}
    workspace.write(project("rich", pyproject=options('addopts = "--doctest-modules"')) | files)
    workspace.sync()
    assert py_tests(workspace, "shop") == ["a_doctest"]
    assert workspace.deps("//shop:a_doctest") == wheels("pytest", "rich")
    workspace.write({"shop/a.py": "x = 1"}).sync()
    assert list(workspace.rules("shop")) == ["a", "b"]


def test_a_submodule_that_only_other_tests_import_is_preloaded(workspace):
    files = {"shop/__init__.py": "from . import b", "shop/a.py": "x = 1", "shop/b.py": "x = 1"}
    files["t/test_a.py"] = "import shop\ndef test_it():\n    assert shop.a.x == shop.b.x\n"
    workspace.write(project() | files).sync()
    assert workspace.attr("//t:test_a", "args") == ["$(rootpath test_a.py)", "--preload=shop.a"]
    assert "//shop:a" in workspace.deps("//t:test_a")
    workspace.write({"shop/a.py": None, "t/test_a.py": TEST}).sync()
    assert workspace.attr("//t:test_a", "args") == ["$(rootpath test_a.py)"]


@pytest.mark.parametrize(
    ("loader", "test"),
    [
        ("def load(x):\n    import_module({'a': 'shop.plugins.a'}[x])", ""),
        ("def load(x):\n    import_module('shop.plugins.' + x)", ""),
        ("", "patched = 'shop.plugins.a.run'"),
        ("", "script = 'shop/plugins/a.py'"),
    ],
)
def test_a_test_gets_the_modules_that_are_named_in_strings(workspace, loader, test):
    files = {"shop/__init__.py": f"from importlib import import_module\n{loader}\n"}
    files |= {"shop/plugins/a.py": "import shop", "t/test_a.py": f"import shop\n{test}\n{TEST}"}
    workspace.write(project() | files | {"shop/other.py": "x = 1"}).sync()
    assert workspace.deps("//t:test_a") == ["//shop", "//shop/plugins:a", "@pypi//pytest"]


@pytest.mark.parametrize("name", ["pyproject.toml", "pytest.ini"])
def test_a_broken_configuration_is_named(workspace, name):
    workspace.write(project() | {name: "[pytest]\nx = 1\n[broken\n", "t/test_a.py": TEST}).sync()
    [finding] = workspace.findings()
    assert (finding["code"], finding["path"], finding["line"]) == ("bad-project-file", name, 3)


@pytest.mark.parametrize("paths", ['["shop/**/tests"]', '["absent"]'])
def test_testpaths_are_read_as_pytest_reads_them(workspace, paths):
    files = project(pyproject=options(f"testpaths = {paths}")) | {"shop/tests/test_a.py": TEST}
    workspace.write(files).sync()
    assert py_tests(workspace, "shop/tests") == ["test_a"]
