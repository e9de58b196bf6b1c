"""What `pyproject.toml` says: scripts, the version, and the versions of Python."""

import pytest
from support.pytest_projects import PROJECT, TEST, project
from support.workspace import build_file, rule

CLI = {"shop/cli.py": "def main(): pass", "shop/other.py": "def run(): pass"}
ASKS = "from importlib import metadata\nVERSION = metadata.version({})\n"


def scripts(*lines):
    return project(pyproject="\n".join(["[project.scripts]", *lines]))


def test_a_script_has_a_binary_that_follows_it(workspace):
    workspace.write(CLI | scripts('till = "shop.cli:main"')).sync()
    assert workspace.attr("//:till", "main") == "till_main.py"
    assert workspace.deps("//:till") == ["//shop:cli"]
    workspace.write(scripts('till = "shop.other:run"')).sync()
    assert "from shop.other import run" in workspace.attr("//:till_main", "cmd")
    assert workspace.deps("//:till") == ["//shop:other"]
    workspace.write({"pyproject.toml": "[project"}).sync()
    assert list(workspace.rules()) == ["till_main", "till"]
    workspace.write(scripts()).sync()
    assert workspace.rules() == {}


@pytest.mark.parametrize("text", [None, PROJECT.replace("shop", "store")])
def test_the_rules_of_a_project_go_with_it(workspace, text):
    files = CLI | scripts('till = "shop.cli:main"') | {"shop/a.py": ASKS.format("'shop'")}
    workspace.write(files).sync()
    assert {"till", "shop_metadata"} < workspace.rules().keys()
    workspace.write({"pyproject.toml": text}).sync()
    assert (workspace.rules(), workspace.deps("//shop:a")) == ({}, [])


def test_a_script_named_like_a_folder_gets_another_name(workspace):
    files = {"shop/cli.py": "def main(): pass\nif __name__ == '__main__':\n    main()"}
    workspace.write(files | scripts('shop = "shop.cli:main"')).sync()
    [library] = workspace.deps("//:shop_bin")
    assert workspace.rules("shop")[library.partition(":")[2]]["kind"] == "py_library"


@pytest.mark.parametrize(
    "files",
    [
        scripts('till = "shop.cli:main"') | {"buildgen.toml": "generate.scripts = false"},
        scripts("till = \"shop.cli:main'; rm x'\"", '"a b" = "shop.cli:main"', 'b = "rich:main"'),
        scripts('till = "shop.cli:main"')
        | {"shop/BUILD": build_file(rule("cli"), rule("x", kind="py_binary", srcs=["cli.py"]))},
    ],
)
def test_scripts_that_get_no_binary(workspace, files):
    workspace.write(CLI | files).sync()
    assert not (workspace.root / "BUILD.bazel").exists()
    assert not (workspace.root / "BUILD").exists()


@pytest.mark.parametrize("name", ["'shop'", "'Shop'", "__package__"])
def test_code_that_asks_for_its_version_gets_it(workspace, name):
    workspace.write(project() | {"shop/a.py": ASKS.format(name)}).sync()
    assert workspace.deps("//shop:a") == ["//:shop_metadata"]
    assert "'Name: shop' 'Version: 1.2'" in workspace.attr("//:shop_version", "cmd")
    assert workspace.write({"pyproject.toml": PROJECT.replace("1.2", "2.0")}).codes() != []
    workspace.sync()
    assert "'Version: 2.0'" in workspace.attr("//:shop_version", "cmd")


def test_another_distribution_is_not_the_project(workspace):
    workspace.write(project() | {"shop/a.py": ASKS.format("'rich'")}).sync()
    assert workspace.deps("//shop:a") == []


DYNAMIC = '[project]\nname = "shop"\ndynamic = ["version"]\n'


@pytest.mark.parametrize(
    ("table", "files"),
    [
        ('[build-system]\nbuild-backend = "flit_core.buildapi"', {}),
        ('[tool.hatch.version]\npath = "shop/__init__.py"', {}),
        ('[tool.setuptools.dynamic]\nversion = { attr = "shop.__version__" }', {}),
        ('[tool.setuptools.dynamic]\nversion = { file = ["VERSION"] }', {"VERSION": "3.4\r\n"}),
        ("", {"PKG-INFO": "Name: shop\nVersion: 3.4\n"}),
        ("", {"buildgen.toml": 'generate.project_version = "3.4"'}),
    ],
)
def test_a_dynamic_version_that_a_file_spells_out(workspace, table, files):
    files = files | {"shop/__init__.py": '__version__: str = "3.4"  # ours\n'}
    files |= {"pyproject.toml": DYNAMIC + table, "shop/a.py": ASKS.format("'shop'")}
    workspace.write(files).sync()
    assert "'Version: 3.4'" in workspace.attr("//:shop_version", "cmd")


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("setup.py", "import setuptools\nsetuptools.setup(name='shop', version='3.4')"),
        ("setup.cfg", "[metadata]\nname = shop\nversion = 3.4"),
        ("setup.cfg", "[metadata]\nname = shop\nversion = attr: shop.v.VERSION"),
    ],
)
@pytest.mark.parametrize("others", [{}, {"pyproject.toml": "[tool.ruff]"}])
def test_the_files_of_setuptools_name_a_project_too(workspace, path, text, others):
    files = {path: text, "shop/v.py": "VERSION = '3.4'", "shop/a.py": ASKS.format("'shop'")}
    workspace.write(files | others).sync()
    assert "'Version: 3.4'" in workspace.attr("//:shop_version", "cmd")
    workspace.write({x: y.replace("3.4", "3.5") for x, y in files.items()}).sync()
    assert "'Version: 3.5'" in workspace.attr("//:shop_version", "cmd")


def test_a_cached_check_sees_a_new_version_in_a_source(workspace):
    files = {"pyproject.toml": DYNAMIC + '[tool.hatch.version]\npath = "shop/v.py"'}
    workspace.write(files | {"shop/v.py": "VERSION = '1'", "shop/a.py": ASKS.format("'shop'")})
    workspace.sync()
    assert workspace.write({"shop/v.py": "VERSION = '2'"}).codes() == ["wrong-attribute"]
    workspace.sync("shop/v.py")
    assert "'Version: 2'" in workspace.attr("//:shop_version", "cmd")


@pytest.mark.parametrize("table", ["", '[tool.setuptools.dynamic]\nversion.attr = "shop.a.(x"'])
def test_a_version_that_can_no_longer_be_read_is_a_finding(workspace, table):
    workspace.write(project() | {"shop/a.py": ASKS.format("'shop'")}).sync()
    assert workspace.write({"pyproject.toml": DYNAMIC + table}).codes() == ["unknown-version"]


def test_a_version_that_takes_code_is_a_finding_unless_the_call_is_guarded(workspace):
    workspace.write({"pyproject.toml": DYNAMIC, "shop/a.py": ASKS.format("'shop'")})
    assert "generate.project_version" in workspace.sync(status=1).stdout
    assert workspace.codes() == ["unknown-version"]
    guarded = "import importlib.metadata as m\ntry:\n    m.version('shop')\nexcept Exception: pass"
    workspace.write({"shop/a.py": guarded}).sync()


def test_the_tests_of_a_pytest_plugin_get_that_plugin(workspace):
    table = '[project.entry-points.pytest11]\nshop = "shop.cli"'
    workspace.write(project(pyproject=table) | CLI | {"t/test_a.py": TEST}).sync()
    assert workspace.deps("//t:test_a") == ["//:shop_metadata", "//shop:cli", "@pypi//pytest"]
    assert "'[pytest11]' 'shop = shop.cli'" in workspace.attr("//:shop_entry_points", "cmd")


@pytest.mark.parametrize(("versions", "codes"), [(">=3.9", []), (">=3.13", ["unresolved-import"])])
def test_requires_python_decides_the_standard_library(workspace, versions, codes):
    files = {"pyproject.toml": f'{PROJECT}requires-python = "{versions}"', "a.py": "import cgi"}
    assert workspace.write(files | {"BUILD": build_file(rule("a"))}).codes() == codes


def test_a_source_distribution_keeps_what_its_build_wrote(workspace):
    files = {".gitignore": "_version.py", "shop/_version.py": "x = 1"}
    workspace.write(project() | files | {"shop/a.py": "import shop._version"}).sync(status=1)
    workspace.write({"PKG-INFO": ""}).sync()
    assert workspace.deps("//shop:a") == [":_version"]
