"""REPO.bazel sets the defaults of every package, and takes folders out of the workspace."""

import pytest
from support.caching import change, checked
from support.workspace import build_file, rule

OPEN = 'repo(default_visibility = ["//:__subpackages__"])\n'
PAGE = {"app/BUILD": build_file(rule("page"), public=False), "app/page.py": "import lib.text\n"}
TEXT = {"lib/BUILD": build_file(rule("text"), public=False), "lib/text.py": "x = 1\n"}
FOLDERS = ["ab", "p", "p/q", "p/q/r", "x/.hs", "x/s", "xy/z"]


@pytest.mark.parametrize(
    "text",
    [
        OPEN,
        '"""Docs."""\nALL = [":__subpackages__"]\nrepo(features = [], default_visibility = ALL)\n',
        b"\xef\xbb\xbf" + OPEN.replace("\n", " \r\n").encode(),
    ],
)
def test_its_visibility_lets_a_dep_in(workspace, text):
    workspace.write(PAGE | TEXT | {"REPO.bazel": text}).sync()
    assert workspace.deps("//app:page") == ["//lib:text"]
    assert workspace.read("lib/BUILD") == TEXT["lib/BUILD"]


def test_widening_a_target_keeps_those_whom_the_repository_lets_in(workspace):
    workspace.write(PAGE | TEXT | {"REPO.bazel": 'repo(default_visibility = [":__pkg__"])'})
    workspace.write({"buildgen.toml": 'visibility.on_violation = "widen"'}).sync()
    assert workspace.attr("//lib:text", "visibility") == ["//:__pkg__", "//app:__pkg__"]


@pytest.mark.parametrize("files", [PAGE, {"app/page.py": PAGE["app/page.py"]}])
def test_a_new_package_has_the_defaults_too(workspace, files):
    workspace.write(files | {"lib/text.py": "x = 1\n", "REPO.bazel": OPEN}).sync()
    assert workspace.deps("//app:page") == ["//lib:text"]
    assert workspace.attr("//lib:text", "visibility") == []


def test_its_testonly_holds_unless_a_package_says_otherwise(workspace):
    shipped = build_file("package(default_testonly = False)\n", rule("page"), public=False)
    repo = 'repo(default_testonly = True, default_visibility = ["//visibility:public"])\n'
    workspace.write(PAGE | TEXT | {"REPO.bazel": repo, "app/BUILD": shipped})
    assert workspace.codes() == ["testonly-import"]
    workspace.write(PAGE).sync()
    assert workspace.deps("//app:page") == ["//lib:text"]


def test_a_new_package_turns_testonly_off_as_its_neighbours_do(workspace):
    shipped = build_file("package(default_testonly = False)\n", rule("page"), public=False)
    workspace.write(PAGE | {"REPO.bazel": "repo(default_testonly = True)", "app/BUILD": shipped})
    workspace.write({"lib/text.py": "x = 1\n"}).sync()
    assert workspace.deps("//app:page") == ["//lib:text"]


# What Bazel 9.0 leaves out of `query //...` for each pattern.
@pytest.mark.parametrize(
    ("pattern", "ignored"),
    [
        ("p", "p p/q p/q/r"),
        ("p/**", "p p/q p/q/r"),
        ("p/*", "p/q p/q/r"),
        ("**/s", "x/s"),
        ("**/q/**", "p/q p/q/r"),
        ("x/**/s", "x/s"),
        ("*/*/r", "p/q/r"),
        ("x/*", "x/.hs x/s"),
        ("x/*s", "x/s"),
        ("x/?hs", ""),
        ("x**", "x/.hs x/s xy/z"),
        ("a?", "ab"),
        ("*s", ""),
        ("a[b]", ""),
        ("p/", ""),
        ("./p", ""),
        ("p/q/r/*", ""),
        ("", ""),
    ],
)
def test_the_folders_that_a_pattern_ignores(workspace, pattern, ignored):
    for folder in FOLDERS:
        workspace.write({f"{folder}/BUILD": build_file(rule("m")), f"{folder}/m.py": ""})
    workspace.write({"REPO.bazel": f'ignore_directories(["{pattern}"])\n'})
    seen = workspace.run("affected", "MODULE.bazel").stdout.split()
    assert seen == sorted(f"//{x}:m" for x in FOLDERS if x not in ignored.split())


def test_an_ignored_folder_gets_no_target_and_no_finding(workspace):
    repo = 'NAMES = ["scratch", "tmp"]\nignore_directories(["**/" + x for x in NAMES])\n'
    files = TEXT | {"REPO.bazel": repo, "lib/scratch/a.py": "import absent\n", "tmp/b.py": "x = 1"}
    before = workspace.write(files).contents()
    workspace.sync()
    assert workspace.contents() == before


@pytest.mark.parametrize("text", [OPEN, 'ignore_directories(["app"])\n'])
def test_an_edit_changes_the_cached_result(workspace, text):
    workspace.write(PAGE | TEXT | {"REPO.bazel": "repo()\n"})
    assert "not-visible" in checked(workspace)
    change(workspace, {"REPO.bazel": text})
    assert "not-visible" not in checked(workspace)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('\nignore_directories(["lib"\n', "REPO.bazel:2: syntax error"),
        ("\nignore_directories(NAMES)\n", "REPO.bazel:2: ignore_directories needs a list"),
        ('\nignore_directories("lib")\n', "REPO.bazel:2: ignore_directories needs a list"),
    ],
)
def test_nothing_is_written_while_it_cannot_be_read(workspace, text, cause):
    before = workspace.write({"REPO.bazel": text.encode(), "lib/text.py": "x = 1\n"}).contents()
    result = workspace.run("sync")
    assert (result.exit_code, workspace.contents()) == (2, before)
    assert cause in result.stderr
