"""A target moves with its file."""

import pytest
from support.git import git
from support.moving_tax import MONEY, TAX, move_tax, shop, with_data
from support.pytest_projects import GUARD
from support.repository import code
from support.workspace import LOAD, build_file, rule


def test_it_takes_its_macro_comments_variables_and_attributes_along(repository):
    repository.commit(MONEY).commit(
        {
            "tools/BUILD": "",
            "tools/defs.bzl": "def slow_test(**kwargs):\n    native.py_test(**kwargs)\n",
            "shop/tax_test.py": code("test_tax") + GUARD,
            "shop/rates.csv": "20\n",
            "shop/BUILD": """
                load("//tools:defs.bzl", "slow_test")

                package(default_visibility = ["//visibility:public"])

                TAGS = ["exclusive"]

                filegroup(name = "plugin")

                # Slow, as it reads all rates.
                slow_test(
                    name = "tax_test",
                    size = "large",  # measured
                    srcs = ["tax_test.py"],
                    args = ["--rates=$(location rates.csv)"],
                    data = ["rates.csv"],
                    tags = TAGS,
                    deps = [
                        ":plugin",  # keep
                        "//money:coin",  # keep
                    ],
                )
            """,
        }
    )
    said = repository.move("shop/tax_test.py", "money/vat_test.py").sync().stdout
    assert "moved //shop:tax_test to //money:vat_test, as shop/tax_test.py is now" in said
    assert repository.read("money/BUILD") == MONEY["money/BUILD"].replace(
        LOAD, LOAD + 'load("//tools:defs.bzl", "slow_test")\n'
    ) + (
        '\nTAGS = ["exclusive"]\n\n'
        "# Slow, as it reads all rates.\n"
        "slow_test(\n"
        '    name = "vat_test",\n'
        '    size = "large",  # measured\n'
        '    srcs = ["vat_test.py"],\n'
        '    args = ["--rates=$(location //shop:rates.csv)"],\n'
        '    data = ["//shop:rates.csv"],\n'
        "    tags = TAGS,\n"
        "    deps = [\n"
        '        ":coin",  # keep\n'
        '        "//shop:plugin",  # keep\n'
        "    ],\n"
        ")\n"
    )
    left = repository.read("shop/BUILD")
    assert "slow_test" not in left
    assert "TAGS" not in left
    assert '["rates.csv"],\n    visibility = ["//money:__pkg__"]' in left


@pytest.mark.parametrize("stage", [[], ["add", "--all"]])
@pytest.mark.parametrize("later_commits", [0, 1, 4])
def test_staged_or_not_and_committed_or_not(repository, stage, later_commits):
    move_tax(repository.commit(shop(tags=["x"]) | MONEY))
    if stage:
        git(repository.root, *stage)
    for _ in range(later_commits):
        repository.commit()
    repository.sync()
    assert repository.attr("//money:tax", "tags") == ["x"]


def test_a_file_that_moved_twice_between_syncs(repository):
    move_tax(repository.commit(shop(tags=["x"]) | MONEY), "shop/vat.py").commit()
    repository.move("shop/vat.py", "money/vat.py").write({"shop/cart.py": "import money.vat\n"})
    repository.sync()
    assert repository.attr("//money:vat", "tags") == ["x"]


def test_a_renamed_target_stays_in_its_place(repository):
    before = shop(rule("zed"), tags=["tax"]) | {"shop/zed.py": ""}
    said = move_tax(repository.commit(before), "shop/vat.py").sync().stdout
    expected = build_file(rule("cart", ":vat"), rule("vat", tags=["tax"]), rule("zed"))
    assert repository.read("shop/BUILD") == expected
    assert "renamed //shop:tax to //shop:vat" in said


def test_a_name_of_its_own_stays_and_a_taken_one_gets_a_main(repository):
    rules = rule("run", kind="py_binary"), rule("core", srcs=["x.py"]), 'filegroup(name = "go")\n'
    repository.commit({"p/BUILD": build_file(*rules), "p/run.py": code("run"), "p/x.py": code("x")})
    repository.move("p/run.py", "p/go.py").move("p/x.py", "p/y.py").sync()
    assert repository.attr("//p:core", "srcs") == ["y.py"]
    assert repository.attr("//p:go_bin", "main") == "go.py"


def test_a_variable_whose_name_is_taken_gets_another(repository):
    files = shop(tags=["T"]) | MONEY
    files["shop/BUILD"] = 'TAGS = ["a"]\n' + files["shop/BUILD"].replace('["T"]', "TAGS")
    files["money/BUILD"] += 'TAGS = ["b"]\n'
    move_tax(repository.commit(files)).sync()
    assert repository.attr("//money:tax", "tags") == "TAGS_2"
    assert 'TAGS_2 = ["a"]' in repository.read("money/BUILD")


def test_testonly_and_the_import_root_outlast_the_package(repository):
    helper = LOAD + "package(default_testonly = True)\n" + rule("fake", imports=[".."]) + rule("x")
    files = {"src/a/BUILD": helper, "src/a/fake.py": code("fake"), "src/a/x.py": ""}
    repository.commit(files | {"src/b/c/BUILD": build_file(rule("y")), "src/b/c/y.py": ""})
    repository.move("src/a/fake.py", "src/b/c/fake.py").sync()
    moved = repository.rules("src/b/c")["fake"]
    assert (moved["testonly"], moved["imports"]) == (True, ["../.."])


def test_one_file_of_many_leaves_its_library_behind(repository):
    files = {"shop/BUILD": build_file(rule("shop", srcs=["cart.py", "tax.py"], tags=["x"]))}
    move_tax(repository.commit(TAX | MONEY | files)).sync()
    assert repository.rules("shop")["shop"]["srcs"] == ["cart.py"]
    assert repository.deps("//shop:shop") == ["//money:tax"]


def test_a_plain_target_joins_where_that_is_the_custom(repository):
    money = {"money/BUILD": build_file(rule("money", srcs=["a.py", "b.py"]))}
    move_tax(repository.commit(shop() | money | {"money/a.py": "", "money/b.py": ""})).sync()
    assert repository.attr("//money:money", "srcs") == ["a.py", "b.py", "tax.py"]


def test_a_build_file_that_is_left_with_no_rule_goes(repository):
    files = {"shop/BUILD": build_file(rule("tax")), "shop/tax.py": code("tax"), "shop/README": ""}
    repository.commit(files | MONEY).move("shop/tax.py", "money/tax.py")
    patch = repository.run("sync", "--diff").stdout
    assert "--- a/shop/BUILD\n+++ /dev/null\n" in patch
    assert "removed shop/BUILD, as it has no rule left" in repository.sync().stdout
    assert "shop/BUILD" not in repository.contents()


def test_either_path_of_a_move_stands_for_both(repository):
    move_tax(repository.commit(shop(tags=["x"]) | MONEY)).sync("money/tax.py", "shop/cart.py")
    assert repository.attr("//money:tax", "tags") == ["x"]
    assert list(repository.rules("shop")) == ["cart"]


def test_line_ends_are_those_of_the_new_file(repository):
    crlf = {"money/BUILD": MONEY["money/BUILD"].replace("\n", "\r\n").encode()}
    move_tax(repository.commit(shop(tags=["x"]) | MONEY | crlf)).sync()
    expected = build_file(rule("coin"), rule("tax", tags=["x"]))
    assert repository.read("money/BUILD") == expected.replace("\n", "\r\n")


def test_a_quote_in_the_new_name_stays_text(repository):
    repository.commit(shop(tags=["x"]) | {"shop/cart.py": ""}).move("shop/tax.py", 'shop/t"x.py')
    repository.sync()
    assert repository.attr("//shop:t_x", "srcs") == ['t"x.py']


def test_a_stub_moves_along(repository):
    files = shop(pyi_srcs=["tax.pyi"], tags=["x"]) | MONEY | {"shop/tax.pyi": "def tax(): ...\n"}
    move_tax(repository.commit(files)).move("shop/tax.pyi", "money/tax.pyi").sync()
    moved = repository.rules("money")["tax"]
    assert (moved["pyi_srcs"], moved["tags"]) == (["tax.pyi"], ["x"])


GLOBBED = 'py_library(name = "money", srcs = glob(["*.py"]), deps = ["//shop:tax"])\n'


def test_a_library_that_globs_it_takes_its_place_and_no_label_stands_twice(repository):
    other = 'LIBS = ["//shop:tax", "//money"]\nfilegroup(name = "g", srcs = LIBS)\n'
    files = {"money/BUILD": build_file(GLOBBED), "o/BUILD": other}
    move_tax(repository.commit(shop() | MONEY | files)).sync()
    assert repository.deps("//money:money") == []
    assert repository.read("o/BUILD") == other.replace('"//shop:tax", ', "")


def test_a_rule_with_more_to_it_moves_in_beside_a_glob(repository):
    files = with_data('["p.txt"]') | {"money/BUILD": build_file(GLOBBED)}
    move_tax(repository.commit(files)).sync()
    assert repository.attr("//money:tax", "data") == ["//shop:p.txt"]


def test_a_library_whose_files_part_follows_most_of_them(repository):
    names = ["a.py", "b.py", "c.py"]
    files = {f"p/{name}": code(name[0]) for name in names}
    repository.commit(files | {"p/BUILD": build_file(rule("lib", srcs=names, tags=["x"]))})
    repository.move("p/a.py", "q/a.py").move("p/b.py", "r/b.py").move("p/c.py", "r/c.py").sync()
    assert repository.attr("//r:lib", "srcs") == ["b.py", "c.py"]
    assert repository.attr("//q:a", "srcs") == ["a.py"]


@pytest.mark.parametrize("last", ["shop/tax.py", "shop/vat.py", "cash/tax.py"])
def test_a_file_that_moves_again_before_any_commit(repository, last):
    move_tax(repository.commit(shop(tags=["x"]) | MONEY), "money/levy.py").sync()
    package, name = last.removesuffix(".py").split("/")
    repository.move("money/levy.py", last).write({"shop/cart.py": f"import {package}.{name}\n"})
    repository.sync()
    assert repository.attr(f"//{package}:{name}", "tags") == ["x"]
    assert list(repository.rules("money")) == ["coin"]


def test_the_only_file_of_a_package_leaves_its_other_rules_behind(repository):
    files = {"app/BUILD": build_file(rule("main"), 'test_suite(name = "all_tests")\n')}
    repository.commit(files | {"app/main.py": code("main")}).move("app/main.py", "app/cli/run.py")
    repository.sync()
    assert (list(repository.rules("app")), list(repository.rules("app/cli"))) == (
        ["all_tests"],
        ["run"],
    )


def test_init_does_not_take_a_moved_file_for_a_stray(repository):
    names = [f"m{number}" for number in range(12)]
    files = {f"p/{name}.py": code(name) for name in names}
    repository.commit(files | {"p/BUILD": build_file(*map(rule, names))}).move("p/m0.py", "q/m0.py")
    policy = repository.run("init", "--print").stdout
    assert "required_version" in policy
    assert "/q/" not in policy


def test_a_script_that_leaves_a_library_gets_one_for_its_importers(repository):
    rules = rule("shop", srcs=["cart.py", "tax.py"]), rule("tax", kind="py_binary")
    move_tax(repository.commit(TAX | MONEY | {"shop/BUILD": build_file(*rules)})).sync()
    assert repository.attr("//money:tax", "kind") == "py_binary"
    assert repository.deps("//shop:shop") == ["//money:tax_lib"]


def test_files_of_other_packages_do_not_hold_a_library_back(repository):
    files = shop(srcs=["tax.py", "//rates:a.py"], tags=["x"]) | {"rates/a.py": code("a")}
    move_tax(repository.commit(files | MONEY | {"rates/BUILD": 'exports_files(["a.py"])'})).sync()
    assert repository.attr("//money:tax", "srcs") == ["tax.py", "//rates:a.py"]


def test_a_file_that_comes_back_takes_no_rule_of_another_kind(repository):
    files = {"a/BUILD": build_file(rule("x"), rule("y")), "a/x.py": code("x"), "a/y.py": code("y")}
    script = 'if __name__ == "__main__":\n    print(1)\n'
    repository.commit(files).write({"a/x.py": None, "tools/n.py": script}).sync()
    repository.write({"a/x.py": code("x"), "tools/n.py": None}).sync()
    assert repository.rules("a")["x"]["kind"] == "py_library"
