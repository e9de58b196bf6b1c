"""A BUILD file that `--deleted_packages` names is a plain file of the package above."""

import pytest
from support.caching import change, checked
from support.workspace import build_file, rule

DELETES = {".bazelrc": "build --deleted_packages=shop/old\n"}
SHOP = {"shop/BUILD": build_file(rule("cart")), "shop/cart.py": "x = 1\n"}
OLD = {"shop/old/BUILD": build_file(rule("tax")), "shop/old/tax.py": "import shop.cart\n"}


def test_its_file_is_left_alone_and_its_sources_get_no_target(workspace):
    files = SHOP | OLD | DELETES | {"shop/old/deep/a.py": "import absent\n"}
    before = workspace.write(files).contents()
    workspace.sync()
    assert workspace.contents() == before


@pytest.mark.parametrize("path", ["old/tax.py", "old/deep/tax.py"])
def test_a_source_that_is_imported_is_built_from_the_package_above(workspace, path):
    module = path.removesuffix(".py").replace("/", ".")
    workspace.write(SHOP | OLD | DELETES)
    workspace.write({f"shop/{path}": "x = 1\n", "shop/cart.py": f"import shop.{module}\n"}).sync()
    [dep] = workspace.deps("//shop:cart")
    assert workspace.attr(f"//shop{dep}", "srcs") == [path]
    assert workspace.read("shop/old/BUILD") == OLD["shop/old/BUILD"]


def test_a_package_below_it_still_counts(workspace):
    below = {"shop/old/a/BUILD": build_file(rule("m")), "shop/old/a/m.py": "import shop.cart\n"}
    workspace.write(SHOP | OLD | DELETES | below | {"shop/old/a/n.py": "x = 1\n"}).sync()
    assert workspace.deps("//shop/old/a:m") == ["//shop:cart"]
    assert workspace.attr("//shop/old/a:n", "srcs") == ["n.py"]


def test_no_build_file_is_made_where_it_would_not_count(workspace):
    workspace.write(SHOP | DELETES | {"shop/old/tax.py": "x = 1\n"}).sync()
    assert workspace.attr("//shop:tax", "srcs") == ["old/tax.py"]


def test_a_dep_on_it_names_nothing(workspace):
    workspace.write(SHOP | OLD | DELETES)
    workspace.write({"shop/BUILD": build_file(rule("cart", "//shop/old:tax"))}).sync()
    assert workspace.deps("//shop:cart") == []


def test_a_package_that_is_moved_there_is_gone(repository):
    files = {"tax/BUILD": build_file(rule("tax")), "tax/tax.py": "RATE = 7\n"}
    user = {"shop/BUILD": build_file(rule("cart", "//tax")), "shop/cart.py": "import tax.tax\n"}
    repository.commit(files | user | DELETES).move("tax", "shop/old")
    repository.write({"shop/cart.py": "import shop.old.tax\n"}).sync()
    assert repository.deps("//shop:cart") == [":tax"]
    assert repository.read("shop/old/BUILD") == files["tax/BUILD"]


@pytest.mark.parametrize("path", [".bazelrc", "tools/more.rc"])
def test_an_edit_changes_the_cached_result(workspace, path):
    workspace.write(SHOP | OLD | {".bazelrc": "try-import %workspace%/tools/more.rc\n"})
    assert "missing-dep" in checked(workspace)
    change(workspace, {path: DELETES[".bazelrc"]})
    assert "missing-dep" not in checked(workspace)


@pytest.mark.parametrize(
    "text",
    [
        b"\xef\xbb\xbfbuild --deleted_packages=\\\r\nshop/old  \r\n",
        "import %workspace%/.bazelrc\nbuild --deleted_packages=shop/old\n",
        "build --config=a\nbuild:a --config=a --deleted_packages=shop/old\n",
        "try-import %workspace%/shop\nbuild --config='a\nbuild --deleted_packages=shop/old\n",
    ],
)
def test_odd_files_are_read_to_their_end(workspace, text):
    assert workspace.write(SHOP | OLD | {".bazelrc": text}).codes() == []


@pytest.mark.parametrize("line", ["build --config=lean\n", DELETES[".bazelrc"]])
def test_one_persons_own_rc_file_changes_nothing_for_the_others(repository, line):
    shared = "build:lean --deleted_packages=shop/old\ntry-import %workspace%/user.bazelrc\n"
    repository.commit(SHOP | OLD | {".bazelrc": shared, ".gitignore": "user.bazelrc\n"})
    assert "missing-dep" in checked(repository.write({"user.bazelrc": line}))
    assert "missing-dep" not in checked(repository.write({".gitignore": ""}))
