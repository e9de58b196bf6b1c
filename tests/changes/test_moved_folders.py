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
