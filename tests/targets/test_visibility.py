"""Visibility of new targets, and of those that an import cannot see."""

import pytest
from support.workspace import LOAD, build_file, rule

CODE = "x = 1\n"
USER = {"user/u.py": "import p.a\n"}
PUBLIC, PRIVATE = "//visibility:public", "//visibility:private"
WIDEN = {"buildgen.toml": 'visibility.on_violation = "widen"\n'}
GROUPS = {"BUILD": 'package_group(name = "friends", packages = ["//friend/..."])\n'}


def default(*entries):
    return f"{LOAD}\npackage(default_visibility = {list(entries)})\n".replace("'", '"')


def visibility(workspace, label="//p:a"):
    return workspace.attr(label, "visibility")


def test_in_managed_files_it_follows_the_importers(workspace):
    workspace.write({"p/a.py": CODE, "p/b.py": "import p.a\n"}).sync()
    assert visibility(workspace) == []
    workspace.write(USER | {"top.py": "import p.a\n"}).sync()
    assert visibility(workspace) == ["//:__pkg__", "//user:__pkg__"]
    workspace.write({"top.py": None}).sync()
    assert visibility(workspace) == ["//user:__pkg__"]
    workspace.write({"user/u.py": CODE}).sync()
    assert "visibility" not in workspace.rules("p")["a"]


@pytest.mark.parametrize(
    ("new", "package_default", "expected"),
    [
        ('"auto"', PUBLIC, []),
        ('"auto"', "//:friends", ["//:friends", "//user:__pkg__"]),
        ('"minimal"', PUBLIC, ["//user:__pkg__"]),
        ('"inherit"', PUBLIC, []),
        ('["//user:__subpackages__"]', PUBLIC, ["//user:__subpackages__"]),
    ],
)
def test_a_new_target(workspace, new, package_default, expected):
    files = {"p/BUILD": default(package_default), "buildgen.toml": f"visibility.new = {new}\n"}
    workspace.write(GROUPS | USER | files | {"p/a.py": CODE}).sync()
    assert visibility(workspace) == expected


@pytest.mark.parametrize("new", ['"minimal"', "[]"])
def test_the_least_is_private(workspace, new):
    files = {"p/BUILD": default(PUBLIC), "buildgen.toml": f"visibility.new = {new}\n"}
    workspace.write(files | {"p/a.py": CODE}).sync()
    assert visibility(workspace) == [PRIVATE]


def test_narrowing_goes_back_to_the_default(workspace):
    build = "# buildgen: managed\n\n" + default("//:friends")
    workspace.write(GROUPS | USER | {"p/BUILD": build, "p/a.py": CODE}).sync()
    workspace.write({"user/u.py": CODE}).sync()
    assert "visibility" not in workspace.rules("p")["a"]


def test_many_importers_become_their_subtree(workspace):
    users = {f"apps/{name}/u.py": "import p.a\n" for name in "abc"}
    policy = {"buildgen.toml": "visibility.max_packages = 2\n"}
    workspace.write(users | policy | {"p/a.py": CODE}).sync()
    assert visibility(workspace) == ["//apps:__subpackages__"]


def test_entries_that_a_person_needs_stay(workspace):
    build = f"""# buildgen: managed\n\n{LOAD}
MORE = ["//more:__pkg__"]

py_library(
    name = "a",
    srcs = ["a.py"],
    visibility = [
        "//:friends",
        "//idle:__pkg__",
        "//kept:__pkg__",  # keep
        "//tools:__pkg__",
    ] + MORE,
)
"""
    tools = {"tools/BUILD": 'alias(name = "a", actual = "//p:a")\n'}
    workspace.write(GROUPS | tools | {"p/BUILD": build, "p/a.py": CODE}).sync()
    assert workspace.read("p/BUILD") == build.replace('        "//idle:__pkg__",\n', "")


def test_a_hidden_dep_is_reported(workspace):
    build = build_file(rule("a"), public=False)
    workspace.write(USER | {"p/BUILD": build, "p/a.py": CODE}).sync(status=1)
    assert workspace.codes() == ["not-visible"]
    assert workspace.read("p/BUILD") == build
    assert workspace.deps("//user:u") == []


@pytest.mark.parametrize(
    ("build", "expected"),
    [
        (LOAD + rule("a"), []),
        (LOAD + rule("a", visibility=[PRIVATE]), []),
        (default(PUBLIC) + rule("a", visibility=[]), []),
        (default("//:friends") + rule("a"), ["//:friends"]),
        (default(PUBLIC) + rule("a", visibility=["//idle:__pkg__"]), ["//idle:__pkg__"]),
    ],
)
def test_policy_widens_by_one_package(workspace, build, expected):
    workspace.write(GROUPS | USER | WIDEN | {"p/BUILD": build, "p/a.py": CODE}).sync()
    assert visibility(workspace) == [*expected, "//user:__pkg__"]
    assert workspace.deps("//user:u") == ["//p:a"]


def test_a_group_lets_its_packages_in(workspace):
    files = {"p/BUILD": default("//:friends") + rule("a"), "friend/deep/u.py": "import p.a\n"}
    workspace.write(GROUPS | files | {"p/a.py": CODE}).sync()
    assert workspace.deps("//friend/deep:u") == ["//p:a"]


def test_a_visible_alias_is_used_rather_than_widening(workspace):
    alias = f'alias(name = "api", actual = ":a", visibility = ["{PUBLIC}"])\n'
    workspace.write(USER | WIDEN | {"p/BUILD": LOAD + rule("a") + alias, "p/a.py": CODE}).sync()
    assert workspace.deps("//user:u") == ["//p:api"]
    assert visibility(workspace) == []


def test_what_cannot_be_evaluated_blocks_nothing(workspace):
    build = LOAD + rule("a", visibility=["@other//:group"])
    workspace.write(USER | {"p/BUILD": build, "p/a.py": CODE}).sync()
    assert workspace.deps("//user:u") == ["//p:a"]


def test_a_target_outside_paths_is_not_widened(workspace):
    workspace.write({"p/a.py": CODE}).sync()
    assert "Sync p/BUILD.bazel too" in workspace.write(USER).sync("user", status=1).stdout
    assert visibility(workspace) == []
