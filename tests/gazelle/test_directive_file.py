"""`directive_file` reads directives as if they stood in its place."""

import pytest
from support.caching import age_all_files, change, checked
from support.gazelle import CODE, directives, srcs, synced

USER = {"a/x.py": "import lib\n"}
INCLUDE = "directive_file more.cfg"


@pytest.mark.parametrize(
    "data",
    [
        b"# gazelle:resolve py lib @far//:x\n",
        b"# resolve py lib @not//:x\n\nresolve py lib @far//:x",
        b"\xef\xbb\xbfresolve  py lib @far//:x \r\n\r\n",
    ],
)
def test_both_forms_as_people_save_them(workspace, data):
    synced(workspace, USER | {"more.cfg": data}, INCLUDE)
    assert workspace.deps("//a:a") == ["@far//:x"]


@pytest.mark.parametrize(("step", "dep"), [(1, "@inline//:x"), (-1, "@file//:x")])
def test_the_later_directive_wins(workspace, step, dep):
    lines = [INCLUDE, "resolve py lib @inline//:x"][::step]
    synced(workspace, USER | {"more.cfg": "resolve py lib @file//:x\n"}, *lines)
    assert workspace.deps("//a:a") == [dep]


def test_its_paths_and_labels_count_from_the_build_file(workspace):
    files = {
        "tools/shared.cfg": "python_generation_mode file\nexclude y.py\nresolve py lib :near\n",
        "a/BUILD": directives("directive_file ../tools/shared.cfg"),
        "a/y.py": CODE,
        "a/b/z.py": "import lib\n",
        "c/y.py": CODE,
    }
    workspace.write(files).sync()
    assert workspace.rules("a") == {}
    assert workspace.deps("//a/b:z") == ["//a:near"]
    assert srcs(workspace, "c") == {"c": ["y.py"]}  # the file alone shows that Gazelle has Python


def test_findings_and_explain_name_the_line_in_the_file(workspace):
    synced(workspace, USER | {"more.cfg": "#\nresolve py lib @far//:x\npython_nope\n"}, INCLUDE)
    assert [(x["path"], x["line"]) for x in workspace.findings()] == [("more.cfg", 3)]
    assert "more.cfg:2" in workspace.run("explain", "//a").stdout


@pytest.mark.parametrize(
    ("name", "data", "error"),
    [
        ("gone.cfg", b"", "BUILD:1: gazelle:directive_file: cannot read gone.cfg: No such file"),
        ("a", b"", "cannot read a: Not a regular file"),
        ("", b"", "needs a path"),
        ("../more.cfg", b"", "../more.cfg is outside the workspace"),
        ("more.cfg", "exclude a".encode("utf-16"), "more.cfg must be UTF-8"),
        ("more.cfg", b"\ndirective_file more.cfg", "more.cfg:2: a directive_file may not name"),
        ("more.cfg", b"gazelle:exclude a", "more.cfg:1: write `# gazelle:KEY VALUE`"),
    ],
)
def test_nothing_is_written_without_all_the_directives(workspace, name, data, error):
    files = {"BUILD": directives(f"directive_file {name}"), "more.cfg": data, "a/x.py": CODE}
    before = workspace.write(files).contents()
    result = workspace.run("sync")
    assert (result.exit_code, workspace.contents()) == (2, before)
    assert error in result.stderr


def test_an_excluded_folder_may_lack_its_file(workspace):
    synced(workspace, {"vendor/BUILD": directives(INCLUDE), "a/x.py": CODE}, "exclude vendor")
    assert srcs(workspace, "a") == {"a": ["x.py"]}


def test_an_edit_to_the_file_changes_a_cached_result(workspace, monkeypatch):
    age_all_files(monkeypatch)
    synced(workspace, USER | {"more.cfg": "resolve py lib @old//:x\n"}, INCLUDE)
    assert "missing-dep" not in checked(workspace)
    change(workspace, {"more.cfg": "resolve py lib @new//:x\n"})
    assert "@new//:x" in checked(workspace)
    change(workspace, {"a/x.py": "import lib, os\n"})
    assert "@new//:x" in checked(workspace)
