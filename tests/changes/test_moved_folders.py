"""Whole packages move, with their BUILD file or without it."""

import pytest
from support.repository import code
from support.workspace import build_file, rule

BILLING = "# The team's own.\n\n" + build_file(
    rule("billing", "//src/billing:tax", srcs=["__init__.py"], imports=[".."]),
    rule("tax", data=["rates.csv"], imports=[".."]),
)
OTHERS = """
    package_group(name = "team", packages = ["//{0}/..."])
    filegroup(name = "all_of", srcs = ["{1}", "//{0}:rates.csv"], visibility = ["//{0}:__pkg__"])
"""
FILES = {
    "src/billing/BUILD": BILLING,
    "src/billing/__init__.py": "from . import tax\n",
    "src/billing/tax.py": code("tax"),
    "src/billing/rates.csv": "20\n",
    "src/shop/BUILD": build_file(rule("till", "//src/billing:tax", imports=[".."])),
    "src/shop/till.py": "import billing.tax\n",
    "other/BUILD": OTHERS.format("src/billing", "//src/billing"),
}


@pytest.mark.parametrize("with_build_file", [True, False])
@pytest.mark.parametrize("is_committed", [True, False])
def test_labels_groups_and_import_roots_follow(repository, with_build_file, is_committed):
    repository.commit(FILES).move("src/billing", "src/money/bills")
    repository.write({"src/shop/till.py": "import money.bills.tax\n"})
    if not with_build_file:
        repository.move("src/money/bills/BUILD", "src/billing/BUILD")
    if is_committed:
        repository.commit()
    repository.sync()
    expected = BILLING.replace("//src/billing", "//src/money/bills").replace('".."', '"../.."')
    assert repository.read("src/money/bills/BUILD") == expected
    assert repository.deps("//src/shop:till") == ["//src/money/bills:tax"]
    others = OTHERS.format("src/money/bills", "//src/money/bills:billing")
    assert repository.read("other/BUILD").split() == others.split()
    assert "src/billing/BUILD" not in repository.contents()


def test_a_root_that_moves_along_stays_as_it_is_written(repository):
    repository.commit(FILES).move("src", "python/lib").sync()
    assert repository.attr("//python/lib/billing:tax", "imports") == [".."]
    assert repository.deps("//python/lib/shop:till") == ["//python/lib/billing:tax"]


def test_a_file_may_be_renamed_as_its_package_moves(repository):
    repository.commit(FILES).move("src/billing", "src/bills")
    repository.move("src/bills/tax.py", "src/bills/vat.py")
    edits = {
        "src/shop/till.py": "import bills.vat\n",
        "src/bills/__init__.py": "from . import vat\n",
    }
    repository.write(edits).sync()
    assert repository.attr("//src/bills:vat", "data") == ["rates.csv"]
    assert repository.deps("//src/shop:till") == ["//src/bills:vat"]


def test_a_package_of_globs_follows_its_files(repository):
    text = 'py_library(name = "lib", srcs = glob(["*.py"]), tags = ["x"])\n'
    repository.commit({"a/BUILD": text, "a/x.py": code("x")}).move("a/x.py", "b/x.py").sync()
    assert repository.read("b/BUILD") == text
    assert "a/BUILD" not in repository.contents()


def test_a_subpackage_that_stays_keeps_its_pattern(repository):
    repository.commit(FILES | {"src/billing/old/BUILD": ""})
    for name in ("BUILD", "__init__.py", "tax.py", "rates.csv"):
        repository.move(f"src/billing/{name}", f"src/bills/{name}")
    repository.write({"src/shop/till.py": "import bills.tax\n"}).sync()
    assert repository.attr("//other:team", "packages") == ["//src/billing/..."]


def test_two_packages_that_leave_their_build_files_and_refer_to_each_other(repository):
    files = {"a/p/BUILD": build_file(rule("m", "//a/q:n")), "a/q/BUILD": build_file(rule("n"))}
    repository.commit(files | {"a/p/m.py": "import a.q.n\n" + code("m"), "a/q/n.py": code("n")})
    repository.move("a/p/m.py", "z/p/m.py").move("a/q/n.py", "z/q/n.py")
    repository.write({"z/p/m.py": "import z.q.n\n" + code("m")}).sync()
    assert repository.deps("//z/p:m") == ["//z/q:n"]


def test_a_folder_that_is_merged_into_another_and_deleted(repository):
    files = {"a/BUILD": build_file(rule("x", tags=["x"])), "b/BUILD": build_file(rule("y"))}
    repository.commit(files | {"a/x.py": code("x"), "b/y.py": code("y")})
    repository.move("a/x.py", "b/x.py").write({"a/BUILD": None}).sync()
    assert repository.read("b/BUILD") == build_file(rule("y"), rule("x", tags=["x"]))
    assert "a/BUILD" not in repository.contents()


def test_patterns_and_loads_follow_a_folder_that_is_no_package(repository):
    def other(top):
        loads = sorted([f'load("//{top}/p:m.bzl", "X")\n', 'load("//b/p:m.bzl", Y = "X")\n'])
        return "".join(loads) + f'package(default_visibility = ["//{top}:__subpackages__"])\n'

    files = {"a/p/BUILD": "", "a/p/m.bzl": "X = 1\n", "b/p/BUILD": "", "b/p/m.bzl": "X = 2\n"}
    repository.commit(files | {"o/BUILD": other("a")}).move("a", "z").sync()
    assert repository.read("o/BUILD") == other("z")


def test_a_file_that_left_earlier_does_not_split_the_package(repository):
    repository.commit(FILES | {"src/billing/notes.txt": "Notes\n"})
    repository.move("src/billing/notes.txt", "other/notes.txt").commit()
    repository.move("src/billing", "src/bills").write({"src/shop/till.py": "import bills.tax\n"})
    repository.sync()
    assert repository.attr("//other:all_of", "visibility") == ["//src/bills:__pkg__"]


def test_a_package_follows_files_that_came_from_another_a_commit_ago(repository):
    files = {"a/BUILD": build_file(rule("x"), 'filegroup(name = "rest")\n'), "a/x.py": code("x")}
    repository.commit(files).move("a/x.py", "b/x.py").sync()
    text = "# The team's own.\n\n" + repository.read("b/BUILD")
    repository.commit({"b/BUILD": text}).move("b/x.py", "c/x.py").sync()
    assert repository.read("c/BUILD") == text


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
