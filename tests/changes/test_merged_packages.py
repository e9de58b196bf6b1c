"""A new package takes the place of those emptied into it, in visibility and package groups."""

import pytest
from support.repository import code
from support.workspace import build_file, rule


def seen_by(*packages):
    visibility = [f"//{name}:__pkg__" for name in packages]
    group = f'package_group(name = "team", packages = ["//{packages[0]}"])\n'
    return {"o/BUILD": build_file(rule("z", visibility=visibility), group), "o/z.py": code("z")}


USERS = {
    "a/BUILD": build_file(rule("x", "//o:z")),
    "a/x.py": "import o.z\n" + code("x"),
    "b/BUILD": build_file(rule("y", "//o:z")),
    "b/y.py": "import o.z\n" + code("y"),
}


@pytest.mark.parametrize("deleted", [{}, {"a/BUILD": None, "b/BUILD": None}])
def test_visibility_follows_two_packages_that_become_a_new_one(repository, deleted):
    repository.commit(USERS | seen_by("a", "b")).write(deleted)
    repository.move("a/x.py", "c/x.py").move("b/y.py", "c/y.py").sync()
    assert repository.attr("//o:z", "visibility") == ["//c:__pkg__"]
    assert repository.attr("//o:team", "packages") == ["//c"]


def test_visibility_follows_a_package_that_leaves_a_folder_of_notes(repository):
    repository.commit(USERS | seen_by("a", "b") | {"a/notes/todo.txt": "Tidy up\n"})
    repository.move("a/x.py", "c/x.py").sync()
    assert set(repository.attr("//o:z", "visibility")) == {"//b:__pkg__", "//c:__pkg__"}
    assert "a/BUILD" not in repository.contents()


def test_visibility_does_not_pass_to_a_package_that_was_there_before(repository):
    repository.commit(USERS | seen_by("a", "b") | {"c/BUILD": ""})
    repository.move("a/x.py", "c/x.py").sync(status=1)
    assert repository.attr("//o:z", "visibility") == ["//a:__pkg__", "//b:__pkg__"]
    assert [finding["code"] for finding in repository.findings()] == ["not-visible"]


def merged(repository, others):
    repository.commit(USERS | {"o/BUILD": others, "o/z.py": code("z")})
    return repository.move("a/x.py", "c/x.py").move("b/y.py", "c/y.py")


@pytest.mark.parametrize("name", ["__pkg__", "__subpackages__"])
def test_entries_that_become_one_leave_no_comma(repository, name):
    entries = [f"//a:{name}", f"//b:{name}"]
    merged(repository, build_file(rule("z", visibility=entries))).sync()
    assert repository.read("o/BUILD") == build_file(rule("z", visibility=[f"//c:{name}"]))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('"//a:__pkg__",\n"//b:__pkg__",  # keep', '"//c:__pkg__",  # keep'),
        (
            '"//a:__pkg__",  # one\n# Two.\n"//b:__pkg__",',
            '"//c:__pkg__",  # one\n# Two.\n"//b:__pkg__",',
        ),
    ],
)
def test_entries_that_become_one_keep_their_comments(repository, before, after):
    text = 'py_library(name = "z", srcs = ["z.py"], visibility = [\n{}\n])\n'
    merged(repository, text.format(before)).sync()
    assert repository.read("o/BUILD") == text.format(after)


def test_visibility_follows_a_package_that_also_loses_a_file(repository):
    files = {"a/BUILD": build_file(rule("w"), rule("x", "//o:z")), "a/w.py": code("w")}
    repository.commit(USERS | seen_by("a", "b") | files).write({"a/w.py": None})
    repository.move("a/x.py", "c/x.py").move("b/y.py", "c/y.py").sync()
    assert repository.attr("//o:z", "visibility") == ["//c:__pkg__"]


@pytest.mark.parametrize("below", ["", "/..."])
@pytest.mark.parametrize(("home_of_y", "excluded"), [("c", "a"), ("d", "c")])
def test_an_exclusion_follows_only_to_a_package_of_its_own(repository, below, home_of_y, excluded):
    group = f'package_group(name = "team", packages = ["//...", "-//a{below}"])\n'
    others = {"o/BUILD": build_file(rule("z", visibility=[":team"]), group), "o/z.py": code("z")}
    repository.commit(USERS | others | {"a/BUILD": build_file(rule("x")), "a/x.py": code("x")})
    repository.move("a/x.py", "c/x.py").move("b/y.py", f"{home_of_y}/y.py").sync()
    assert repository.attr("//o:team", "packages") == ["//...", f"-//{excluded}{below}"]
