"""`python_generation_mode_per_file_include_init` lists `__init__.py` beside each file."""

import pytest
from support.caching import age_all_files, change, checked
from support.gazelle import CODE, directives, srcs, synced
from support.repository import code
from support.workspace import build_file, rule

KEY = "python_generation_mode_per_file_include_init"
ON = ("python_generation_mode file", f"{KEY} true")
INIT = "__init__.py"
SCRIPT = 'if __name__ == "__main__":\n    print(1)\n'


@pytest.fixture(params=["managed", "hand-written"])
def package(request):
    """A package `a` in which a sync writes the targets."""
    return {f"a/{INIT}": CODE} | ({} if request.param == "managed" else {"a/BUILD": ""})


@pytest.mark.parametrize("text", [CODE, "# Some licence\n"])
def test_libraries_and_scripts_list_it(workspace, package, text):
    names = ("x", "x_test", "conftest", "__main__")
    files = {f"a/{name}.py": CODE for name in names} | {"a/run.py": SCRIPT, f"a/{INIT}": text}
    synced(workspace, package | files | {"b/y.py": "import a\n"}, *ON)
    assert srcs(workspace, "a") == {
        "__init__": [INIT],
        "x": [INIT, "x.py"],
        "run": [INIT, "run.py"],
        "x_test": ["x_test.py"],
        "conftest": ["conftest.py"],
        "a_bin": ["__main__.py"],
    }
    assert workspace.deps("//b:y") == ["//a:__init__"]


def test_it_is_inherited_until_it_is_reset(workspace):
    files = {f"{x}/{name}": CODE for x in ("a", "b/c", "d", "e") for name in (INIT, "x.py")}
    files["b/BUILD"] = directives(f"{KEY} false")
    files["d/BUILD"] = directives("python_generation_mode package")
    synced(workspace, files | {f"e/{INIT}": ""}, *ON)
    assert [srcs(workspace, x)["x"] for x in ("a", "b/c", "e")] == [
        [INIT, "x.py"],
        ["x.py"],
        ["x.py"],
    ]
    assert srcs(workspace, "d") == {"d": [INIT, "x.py"]}


def test_existing_targets_get_it_with_its_deps(workspace):
    rules = rule("x"), "# keep\n" + rule("y"), rule("both", srcs=["v.py", "w.py"])
    files = {f"a/{name}.py": CODE for name in "vwxy"} | {"a/BUILD": build_file(*rules)}
    synced(workspace, files | {f"a/{INIT}": "import b.z\n", "b/z.py": CODE}, *ON)
    assert [name for name, paths in srcs(workspace, "a").items() if INIT in paths] == [
        "x",
        "__init__",
    ]
    assert workspace.deps("//a:x") == ["//b:z"]


def test_it_gets_a_library_if_only_others_list_it(workspace):
    rules = (rule(name, srcs=[INIT, f"{name}.py"]) for name in "xy")
    files = {f"a/{name}": CODE for name in (INIT, "x.py", "y.py")} | {"b/z.py": "import a\n"}
    synced(workspace, files | {"a/BUILD": build_file(*rules)}, *ON)
    assert workspace.deps("//b:z") == ["//a:__init__"]


def test_an_ignored_file_spreads_no_further(workspace):
    files = {f"a/{name}": CODE for name in (INIT, "x.py", "y.py")}
    files["a/BUILD"] = build_file(rule("x", srcs=[INIT, "x.py"]))
    synced(workspace, files, *ON, f"python_ignore_files {INIT}")
    assert srcs(workspace, "a") == {"x": [INIT, "x.py"], "y": ["y.py"]}


@pytest.mark.parametrize(("imported", "including"), [("x", "xyz"), ("x, y", "z")])
def test_it_is_left_out_where_it_would_close_a_cycle(workspace, imported, including):
    files = {f"a/{name}.py": CODE for name in "xyz"} | {"a/BUILD": ""}
    synced(workspace, files | {f"a/{INIT}": f"from a import {imported}\n"}, *ON)
    assert [x for x in "xyz" if INIT in srcs(workspace, "a")[x]] == list(including)


def test_a_cycle_that_comes_and_goes_in_a_managed_file(workspace):
    files = {f"a/{INIT}": CODE, "a/x.py": CODE, "a/y.py": CODE, "b/z.py": "import a\n"}
    synced(workspace, files, *ON)
    apart = srcs(workspace, "a")
    workspace.write({f"a/{INIT}": "import a.x\n"}).sync()
    assert srcs(workspace, "a") == {"__init__": [INIT, "x.py"], "y": [INIT, "y.py"]}
    workspace.write({"b/w.py": "import a\n"}).sync()
    assert workspace.deps("//b:w") == ["//a:__init__"]
    workspace.write({f"a/{INIT}": CODE}).sync()
    assert srcs(workspace, "a") == apart


def test_a_managed_file_follows_when_it_is_turned_off(workspace):
    synced(workspace, {f"a/{INIT}": CODE, "a/x.py": CODE}, *ON)
    synced(workspace, {}, ON[0])
    assert srcs(workspace, "a") == {"__init__": [INIT], "x": ["x.py"]}


def test_a_target_goes_with_its_own_file(workspace, package):
    synced(workspace, package | {"a/x.py": CODE, "a/y.py": CODE, "a/run.py": SCRIPT}, *ON)
    workspace.write({"a/x.py": None, "a/run.py": None}).sync()
    assert srcs(workspace, "a") == {"__init__": [INIT], "y": [INIT, "y.py"]}
    workspace.write({f"a/{INIT}": None}).sync()
    assert srcs(workspace, "a") == {"y": ["y.py"]}


def test_a_target_follows_its_own_file(repository, package):
    files = {"BUILD": directives(*ON), "a/x.py": code("x"), "a/y.py": code("y")}
    repository.commit(package | files | {f"b/{INIT}": code("b")}).sync()
    repository.commit().move("a/x.py", "a/w.py").move("a/y.py", "b/y.py").sync()
    assert srcs(repository, "a") == {"__init__": [INIT], "w": [INIT, "w.py"]}
    assert srcs(repository, "b") == {"__init__": [INIT], "y": [INIT, "y.py"]}


def test_a_first_comment_in_it_changes_a_cached_result(workspace, monkeypatch):
    age_all_files(monkeypatch)
    synced(workspace, {f"a/{INIT}": "", "a/x.py": CODE}, *ON)
    assert "wrong-attribute" not in checked(workspace)
    change(workspace, {f"a/{INIT}": "# Some licence\n"})
    assert "//a:x needs a/__init__.py in srcs" in checked(workspace)


def test_it_stays_out_where_a_library_of_several_files_would_close_a_cycle(workspace):
    files = {
        "a/BUILD": build_file(rule("__init__", "//b:both"), rule("x"), rule("y")),
        "b/BUILD": build_file(rule("both", "//a:x", srcs=["v.py", "w.py"])),
        f"a/{INIT}": "import b.v\n",
        "b/w.py": "import a.x\n",
    }
    synced(workspace, files | dict.fromkeys(("a/x.py", "a/y.py", "b/v.py"), CODE), *ON)
    assert srcs(workspace, "a") == {"__init__": [INIT], "x": ["x.py"], "y": [INIT, "y.py"]}
