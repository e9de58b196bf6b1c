"""Imports and wheels that are only for some versions of Python, or some platforms."""

import pytest
from support.edit_cases import buildified
from support.hub import hub, wheels
from support.pytest_projects import PROJECT
from support.workspace import MODULE, build_file, rule

WINDOWS, LINUX, MACOS = (f"@platforms//os:{x}" for x in ("windows", "linux", "macos"))
PLATFORMS = 'bazel_dep(name = "platforms", version = "1.0.0")\n'
ON_WINDOWS = "import sys\nif sys.platform == 'win32':\n    import win32api\n"


def locked(text):
    return {"MODULE.bazel": PLATFORMS + hub()["MODULE.bazel"], "lock.txt": text}


def library(text, deps=""):
    argument = f"    deps = {deps},\n" * bool(deps)
    return {"p/a.py": text, "p/BUILD": build_file(rule("a").removesuffix(")\n") + f"{argument})\n")}


def select(branches):
    """As `Workspace.attr` gives it."""
    return f"select({branches | {'//conditions:default': []}})"


def severities(workspace):
    return [x["severity"] for x in workspace.findings() if not x["fixable"]]


@pytest.mark.parametrize(
    ("condition", "runs"),
    [
        ("sys.version_info < (3, 11)", False),
        ("sys.version_info[:2] <= (3, 12)", True),
        ("sys.version_info < (3, 12, 4)", True),
        ("sys.version_info.major == 2", False),
        ("not sys.version_info[0] >= 3", False),
        ("(3, 8) <= sys.version_info < (3, 10)", False),
        ("OLD", False),
        ("OLD and unknown", False),
        ("OLD or unknown", True),
        ("sys.version_info < unknown", True),
        ("sys.version_info < 'text'", True),
    ],
)
def test_the_toolchain_decides_a_branch(workspace, condition, runs):
    text = f"import sys\nOLD = sys.version_info < (3, 9)\nif {condition}:\n    import tomli\n"
    assert workspace.write(hub() | library(text)).codes() == ["unresolved-import"] * runs
    workspace.write(hub("tomli")).sync()
    assert workspace.deps("//p:a") == wheels("tomli") * runs


def test_a_dep_for_a_dead_branch_stays(workspace):
    text = "import sys\nif sys.version_info >= (3, 11):\n    pass\nelse:\n    import tomli\n"
    assert workspace.write(hub("tomli") | library(text, '["@pypi//tomli"]')).codes() == []


@pytest.mark.parametrize(("versions", "found"), [(">=3.11", []), (">=3.9", ["warning"])])
def test_requires_python_decides_without_a_toolchain(workspace, versions, found):
    text = "from sys import version_info\nif version_info < (3, 11):\n    import tomli\n"
    workspace.write(library(text) | {"pyproject.toml": f'{PROJECT}requires-python = "{versions}"'})
    assert severities(workspace) == found


@pytest.mark.parametrize(
    ("text", "severity"),
    [
        ("import typing\nif typing.TYPE_CHECKING:\n    import rich", "warning"),
        (ON_WINDOWS, "warning"),
        ("import os\nif os.name == 'posix':\n    import rich", "error"),
        ("def f():\n    import rich", "warning"),
        ("import rich", "error"),
        ("def f():\n    import click", "error"),
    ],
)
def test_an_import_that_breaks_nothing_is_a_warning(workspace, text, severity):
    extra = {"pyproject.toml": f'{PROJECT}optional-dependencies.cli = ["rich>=1"]'}
    assert severities(workspace.write(hub() | library(text) | extra)) == [severity]


@pytest.mark.parametrize(
    ("marker", "keys"),
    [
        ('sys_platform == "win32"', [WINDOWS]),
        ("os_name != 'nt' and python_version >= '3.9'", [LINUX, MACOS]),
        ("platform_system == 'Darwin' and platform_machine == 'arm64'", [MACOS]),
        ("python_version >= '3.9'", []),
        ("no marker", []),
    ],
)
def test_a_wheel_of_some_platforms_goes_under_a_select(workspace, marker, keys):
    workspace.write(locked(f"rich==1 ; {marker} \\\n  --hash=sha256:0\n") | library("import rich"))
    workspace.sync()
    expected = select(dict.fromkeys(keys, wheels("rich"))) if keys else wheels("rich")
    assert workspace.deps("//p:a") == expected


def test_a_wheel_that_is_locked_for_no_toolchain_is_not_in_the_hub(workspace):
    workspace.write(locked("tomli==1 ; python_version < '3.11'") | library("import tomli"))
    assert workspace.codes() == ["unresolved-import"]


def test_without_the_platforms_module_bazels_own_conditions_serve(workspace):
    workspace.write(hub() | {"lock.txt": "pywin32==1 ; os_name == 'nt'"} | library(ON_WINDOWS))
    workspace.sync()
    key = "@bazel_tools//src/conditions:windows"
    assert workspace.deps("//p:a") == select({key: wheels("pywin32")})


@pytest.mark.parametrize(
    ("calls", "key"),
    [
        (['requirements_lock = "//:a.txt", requirements_windows = "//:b.txt"'], WINDOWS),
        (
            ['requirements_by_platform = {"//:a.txt": "linux_*,windows_*", "//:b.txt": "osx_*"}'],
            MACOS,
        ),
        (
            ['requirements_lock = "//:b.txt"', 'requirements_lock = "//:a.txt"'],
            "@rules_python//python/config_settings:is_python_3.10",
        ),
    ],
)
def test_a_wheel_of_one_lock_file(workspace, calls, key):
    head = MODULE + PLATFORMS + 'pip = use_extension("@rules_python//:pip.bzl", "pip")\n'
    form = 'pip.parse(hub_name = "pypi", python_version = "3.1{}", {})\n'
    files = {"MODULE.bazel": head + "".join(form.format(*x) for x in enumerate(calls))}
    files |= {"a.txt": "click==1", "b.txt": "click==1\nrich==1"}
    workspace.write(files | library("import click\ndef f():\n    import rich")).sync()
    assert workspace.deps("//p:a") == f"{wheels('click')} + {select({key: wheels('rich')})}"
    # People who import it unasked run that target only on the versions that have it.
    workspace.write(library("import rich")).sync()
    assert (workspace.deps("//p:a") == wheels("rich")) == ("is_python" in key)
    user = "import sys\nif sys.version_info < (3, 11):\n    import p.a"
    workspace.write(library("import rich") | {"p/user.py": user}).sync()
    assert workspace.deps("//p:a") == select({key: wheels("rich")})


def test_a_lock_for_some_processors_leaves_the_platform_to_the_default_one(workspace):
    own = 'requirements_by_platform = {"//:arm.txt": "linux_aarch64"}, requirements_lock'
    module = hub()["MODULE.bazel"].replace("requirements_lock", own)
    workspace.write(hub("rich") | {"MODULE.bazel": module, "arm.txt": "click==1"})
    workspace.write(library("import rich")).sync()
    assert workspace.deps("//p:a") == wheels("rich")


def test_a_select_is_kept_current(workspace):
    lock = "pywin32==1 ; os_name == 'nt'\nrich==1 ; sys_platform == '{}'\nclick==1\n"
    workspace.write(locked(lock.format("linux")) | library(ON_WINDOWS)).sync()
    workspace.write({"p/a.py": f"{ON_WINDOWS}import rich"}).sync()
    assert workspace.deps("//p:a") == select({LINUX: wheels("rich"), WINDOWS: wheels("pywin32")})
    workspace.write(locked(lock.format("win32"))).sync()
    assert workspace.deps("//p:a") == select({WINDOWS: wheels("pywin32", "rich")})
    workspace.write({"p/a.py": "import click, rich"}).sync()
    assert workspace.deps("//p:a") == f"{wheels('click')} + {select({WINDOWS: wheels('rich')})}"
    workspace.write({"p/a.py": "x = 1"}).sync()
    assert workspace.read("p/BUILD") == library("")["p/BUILD"]


def test_a_managed_wheel_moves_in_and_out_with_its_marker(workspace, tmp_path):
    workspace.write(locked("rich==1") | {"p/a.py": "import rich"}).sync()
    plain = workspace.read("p/BUILD.bazel")
    workspace.write(locked("rich==1 ; os_name == 'nt'")).sync()
    assert workspace.deps("//p:a") == select({WINDOWS: wheels("rich")})
    texts = [workspace.read("p/BUILD.bazel").encode()]
    assert buildified(texts, tmp_path) == texts
    workspace.write(locked("rich==1")).sync()
    assert workspace.read("p/BUILD.bazel") == plain


@pytest.mark.parametrize(("text", "moves"), [(ON_WINDOWS, True), ("import win32api", False)])
def test_a_plain_dep_moves_only_if_the_source_is_for_other_platforms_too(workspace, text, moves):
    workspace.write(locked("pywin32==1 ; os_name == 'nt'") | library(text, '["@pypi//pywin32"]'))
    workspace.sync()
    assert ("select" in workspace.deps("//p:a")) == moves


@pytest.mark.parametrize(
    "deps",
    [
        'select({":ours": ["@pypi//pywin32"], "//conditions:default": []})',
        f'select({{"{WINDOWS}": ["@pypi//rich"], "//conditions:default": []}})',
        f'select({{\n"{WINDOWS}": ["@pypi//pywin32"],  # why\n"//conditions:default": []}})',
    ],
)
def test_other_selects_are_left_alone(workspace, deps):
    workspace.write(locked("rich==1\npywin32==1 ; os_name == 'nt'") | library("x = 1", deps))
    assert workspace.codes() == []


def test_a_new_key_takes_nothing_from_a_default_branch(workspace):
    own = f"select({{'{LINUX}': [], '//conditions:default': ['@other//:x']}})"
    workspace.write(locked("pywin32==1 ; os_name == 'nt'") | library(ON_WINDOWS, own)).sync()
    assert workspace.deps("//p:a") == f"{own} + {select({WINDOWS: wheels('pywin32')})}"


def test_a_wheel_that_serves_the_standard_library_stays(workspace):
    deps = select({WINDOWS: wheels("tzdata")})
    workspace.write(locked("tzdata==1 ; os_name == 'nt'") | library("import zoneinfo", deps))
    assert workspace.codes() == []


def test_a_plain_dep_with_a_comment_is_not_moved(workspace):
    deps = '[\n        "@pypi//pywin32",  # why\n    ]'
    workspace.write(locked("pywin32==1 ; os_name == 'nt'") | library(ON_WINDOWS, deps))
    assert workspace.codes() == []


def test_a_select_gets_one_key_for_macos(workspace):
    lock = "rich==1 ; sys_platform == 'darwin'\nclick==1 ; sys_platform == 'darwin'"
    deps = select({"@platforms//os:osx": wheels("rich")})
    workspace.write(locked(lock) | library("import click, rich", deps)).sync()
    assert workspace.deps("//p:a") == select({"@platforms//os:osx": wheels("click", "rich")})


def test_a_test_that_cannot_import_its_wheel_on_linux_is_a_warning(workspace):
    files = {"p/a_test.py": "import win32api\nassert win32api"}
    said = workspace.write(locked("pywin32==1 ; os_name == 'nt'") | files).sync().stdout
    assert "nothing provides win32api on Linux" in said


def test_a_backport_goes_when_it_leaves_the_hub(workspace):
    text = "import sys\nif sys.version_info < (3, 11):\n    import tomli\n"
    lock = locked("tomli==1 ; python_version < '3.11'")
    workspace.write(lock | library(text, '["@pypi//tomli"]')).sync()
    assert workspace.deps("//p:a") == []


@pytest.mark.parametrize(
    ("deps", "status"),
    [("deps + []", 0), ("deps or []", 0), ("[x for x in deps]", 1), ("depset(deps).to_list()", 1)],
)
def test_a_macro_that_loops_over_its_deps_gets_no_select(workspace, deps, status):
    files = {
        "p/inner.bzl": f"def make(deps = [], **rest):\n  native.py_library(deps = {deps}, **rest)",
        "p/m.bzl": """
            load(":inner.bzl", _make = "make")
            def lib(**kwargs):
                _make(**kwargs)
            def unrelated(deps):
                return sorted(deps)
        """,
        "p/BUILD": 'load(":m.bzl", "lib")\n' + rule("a", kind="lib"),
    }
    workspace.write(locked("pywin32==1 ; os_name == 'nt'") | files | {"p/a.py": ON_WINDOWS})
    workspace.sync(status=status)
    assert ("select" in workspace.read("p/BUILD")) == (status == 0)


@pytest.mark.parametrize(
    ("line", "status"),
    [
        ('kw["deps"] = kw.get("deps", []) + []', 0),
        ('kw.setdefault("deps", [])', 0),
        ('kw.setdefault("deps", []).extend([])', 1),
        ('kw = {k: sorted(v) if k == "deps" else v for k, v in kw.items()}', 1),
    ],
)
def test_nor_does_one_that_finds_them_among_its_keywords(workspace, line, status):
    files = {"p/m.bzl": f"def lib(**kw):\n    {line}\n    native.py_library(**kw)"}
    files |= {"p/BUILD": 'load(":m.bzl", "lib")\n' + rule("a", kind="lib"), "p/a.py": ON_WINDOWS}
    workspace.write(locked("pywin32==1 ; os_name == 'nt'") | files).sync(status=status)
    assert ("select" in workspace.read("p/BUILD")) == (status == 0)


WIN = "sys_platform == 'win32'"
LOCKS = {
    "uv.lock": f"""
        version = 1
        [[package]]
        name = "shop"
        source = {{ editable = "." }}
        dependencies = [{{ name = "pyyaml" }}, {{ name = "pywin32", marker = "{WIN}" }}]
        [[package]]
        name = "pyyaml"
        [[package]]
        name = "pywin32"
    """,
    "poetry.lock": """
        [[package]]
        name = "PyYAML"
        files = [{ file = "a-1-py3-none-win32.whl" }, { file = "a-1.tar.gz" }]
        [[package]]
        name = "pywin32"
        files = [{ file = "pywin32-1-cp312-cp312-win_amd64.whl" }]
        [metadata]
        lock-version = "2.0"
    """,
    "pdm.lock": f"""
        [metadata]
        lock_version = "4.5.0"
        [[package]]
        name = "pyyaml"
        [[package]]
        name = "pywin32"
        marker = "{WIN}"
    """,
    "pylock.toml": f"""
        lock-version = "1.0"
        [[packages]]
        name = "pyyaml"
        marker = "'dev' in dependency_groups"
        [[packages]]
        name = "pywin32"
        marker = "{WIN} and 'dev' in dependency_groups"
    """,
}
HUBS = {
    'x.workspace(name = "pypi", lock_file = "//:{}")': "@pypi//{}",
    'x.workspace(name = "w", lock_file = "//:{}")\nx.repo(name = "d", workspace = "w")': "@d//{}",
    'x.import_pdm(lock_file = "//:{}", repo = "deps")': "@deps//:{}",
    'x.project(hub_name = "pypi", lock = "//:{}")': "@pypi//{}",
}


@pytest.mark.parametrize("lock", LOCKS)
@pytest.mark.parametrize("call", HUBS)
def test_each_lock_through_each_rule_set(workspace, lock, call):
    module = f'{MODULE}{PLATFORMS}x = use_extension("@rules//:x.bzl", "x")\n{call.format(lock)}\n'
    workspace.write({"MODULE.bazel": module, lock: LOCKS[lock]})
    workspace.write(library(f"{ON_WINDOWS}import yaml")).sync()
    plain, limited = ([HUBS[call].format(name)] for name in ("pyyaml", "pywin32"))
    assert workspace.deps("//p:a") == f"{plain} + {select({WINDOWS: limited})}"


@pytest.mark.parametrize(
    "rules",
    [
        [rule("a", "@b//scipy")],
        [rule("a", ":low"), rule("low", "@b//scipy")],
        [rule("a"), rule("top", ":a", "@b//scipy")],
    ],
)
def test_a_new_wheel_comes_from_the_hub_of_its_closure(workspace, rules):
    form = 'pip.parse(hub_name = "{0}", requirements_lock = "//:lock.txt")\n'
    module = (
        MODULE + 'pip = use_extension("@r//:pip.bzl", "pip")\n' + "".join(map(form.format, "ab"))
    )
    files = {"MODULE.bazel": module, "lock.txt": "numpy==1\nscipy==1", "p/a.py": "import numpy"}
    files["p/BUILD"] = build_file(*rules, rule("other", "@a//numpy", "@a//scipy"))
    files |= {
        f"p/{x}.py": "import numpy, scipy" for x in ("other", "low", "top") if x in files["p/BUILD"]
    }
    workspace.write(files | {"buildgen.toml": "remove_deps = false"}).sync()
    assert "@b//numpy" in workspace.deps("//p:a")
