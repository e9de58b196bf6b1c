"""From a project with no Bazel files to a sync that ends green."""

import tomllib

import pytest
from support.pytest_projects import PROJECT, TEST, project
from support.workspace import Workspace, build_file, rule

PYTEST = '[[package]]\nname = "pytest"\n'
LOCKS = {
    "requirements-dev.txt": ("pytest==8.3.4\n", 'requirements_lock = "//:requirements-dev.txt"'),
    "requirements/dev.txt": ("pytest==8.3.4\n", 'requirements_lock = "//:requirements/dev.txt"'),
    "uv.lock": (f"version = 1\n{PYTEST}", 'uv_lock = "//:uv.lock"'),
    "poetry.lock": (f'{PYTEST}[metadata]\nlock-version = "2.1"', "poetry.workspace("),
    "pdm.lock": (f'{PYTEST}[metadata]\nlock_version = "4.5"', "pdm.workspace("),
    "pylock.toml": ('lock-version = "1.0"\n[[packages]]\nname = "pytest"', "pylock.workspace("),
}


@pytest.fixture
def plain(tmp_path):
    files = {"pyproject.toml": PROJECT, "tests/test_a.py": TEST, "requirements.txt": "rich>=1"}
    return Workspace(tmp_path / "shop").write(files)


@pytest.mark.parametrize("lock", LOCKS)
def test_a_module_is_written_for_the_lock_that_is_there(plain, lock):
    text, line = LOCKS[lock]
    plain.write({lock: text})
    result = Workspace(plain.root / "tests").run("init", "--module")
    assert (result.exit_code, result.stdout.splitlines()[0]) == (0, "Wrote MODULE.bazel.")
    assert line in plain.read("MODULE.bazel")
    plain.sync()
    assert plain.deps("//tests:test_a") == ["@pip//pytest"]
    assert (plain.root / "BUILD.bazel").exists()


@pytest.mark.parametrize(
    ("files", "version"),
    [
        ({".python-version": "3.10.4\n"}, "3.10"),
        ({"pyproject.toml": f'{PROJECT}requires-python = ">=3.7,<3.10"'}, "3.9"),
        ({"pyproject.toml": f'{PROJECT}requires-python = ">=3.14"'}, "3.14"),
        ({"pyproject.toml": '[tool.poetry.dependencies]\npython = "^3.14"'}, "3.14"),
        ({"pyproject.toml": '[tool.poetry.dependencies]\npython = "~3.9"'}, "3.9"),
    ],
)
def test_the_toolchain_is_one_that_the_project_allows(plain, files, version):
    plain.write(files | {"uv.lock": LOCKS["uv.lock"][0]}).run("init", "--module")
    assert f'python.toolchain(python_version = "{version}")' in plain.read("MODULE.bazel")


@pytest.mark.parametrize(
    ("files", "command"),
    [
        ({}, "uv add --dev --no-sync pytest"),
        (
            {"pyproject.toml": '[project]\nname = "shop"\ndynamic = ["readme", "version"]'},
            "uv add --dev --no-sync pytest && "
            "uv export --all-groups --no-emit-workspace -o requirements_lock.txt",
        ),
        ({"pyproject.toml": f'{PROJECT}[dependency-groups]\ndev = ["pytest>=8"]'}, "uv lock"),
        ({"pyproject.toml": '[tool.poetry.dependencies]\npytest = "*"'}, "poetry lock"),
        ({"requirements.txt": "-r base.txt\npytest==8"}, "uv add --dev --no-sync pytest"),
        ({"requirements/docs.txt": "sphinx==7"}, "uv add --dev --no-sync pytest"),
        ({"poetry.lock": '[metadata]\nlock-version = "2.0"'}, "poetry lock --regenerate"),
        (
            {"uv.lock": 'version = 1\n[[package]]\nname = "shop"\nsource = { editable = "." }'},
            "uv export --all-groups --no-emit-workspace -o requirements_lock.txt",
        ),
        (
            {"pyproject.toml": None, "setup.py": ""},
            "echo pytest | uv pip compile --universal setup.py requirements.txt - -o "
            "requirements_lock.txt",
        ),
    ],
)
def test_with_no_lock_it_prints_the_command_that_makes_one(plain, files, command):
    before = plain.write(files).contents()
    result = plain.run("init", "--module")
    assert (result.exit_code, plain.contents()) == (2, before)
    assert result.stderr.rstrip().endswith(f"  {command}")


def test_the_flag_is_offered_and_replaces_nothing(plain, workspace):
    assert "buildgen init --module" in plain.run("init").stderr
    before = workspace.contents()
    assert "MODULE.bazel exists" in workspace.run("init", "--module").stderr
    assert workspace.contents() == before


def test_print_writes_no_module(plain):
    before = plain.write({"uv.lock": LOCKS["uv.lock"][0]}).contents()
    assert plain.run("init", "--module", "--print").exit_code == 0
    assert plain.contents() == before


def test_the_files_of_other_tools_are_left_out_and_named(workspace):
    files = {
        "docs/conf.py": "import a_theme",
        "tasks.py": "import invoke",
        "shop/tasks.py": "x = 1",
    }
    files |= {"tests/fuzz.py": "import atheris", "tests/more.py": "import tests.fuzz"}
    said = workspace.write(project() | files).run("init").stdout
    assert "docs/conf.py (Sphinx)" in said
    assert "locked wheels: tests/fuzz.py, tests/more.py" in said
    policy = tomllib.loads(workspace.read("buildgen.toml"))
    assert sorted(policy["exclude"]) == ["/docs/conf.py", "/tasks.py"]
    workspace.sync()
    assert list(workspace.rules("shop")) == ["tasks"]


@pytest.mark.parametrize(
    "files",
    [
        {"shop/a.py": "import absent"},
        {"tests/test_a.py": f"import absent\n{TEST}"},
        {"tests/helper.py": "import absent", "tests/test_a.py": f"import tests.helper\n{TEST}"},
        {"docs/conf.py": "import absent", "docs/BUILD": build_file(rule("conf"))},
    ],
)
def test_init_hides_no_import_that_the_build_needs(workspace, files):
    workspace.write(project() | files).run("init")
    assert "nothing provides absent" in workspace.sync(status=1).stdout
