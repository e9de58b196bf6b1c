"""Every plain reference to a moved target or file follows, and stays allowed."""

import pytest
from support.moving_tax import MONEY, TAX, move_tax, shop
from support.repository import code
from support.workspace import PUBLIC, build_file, rule

REFERENCES = [
    'test_suite(name = "s", tests = ["{}"])',
    'alias(name = "s", actual = "{}")',
    'genrule(name = "s", outs = ["o"], cmd = "$(location {0}) > $@", tools = ["{0}"])',
    'cc_binary(name = "s", srcs = ["s.cc"], data = ["{}"])',
    'TOOLS = ["{}"]\nfilegroup(name = "s", srcs = TOOLS)',
    'filegroup(name = "s", srcs = select({{"//conditions:default": ["{}"]}}))',
]


@pytest.mark.parametrize("reference", REFERENCES)
def test_a_reference_in_any_kind_of_rule_follows(repository, reference):
    files = shop(reference.format(":tax")) | {"other/BUILD": reference.format("//shop:tax")}
    move_tax(repository.commit(files | MONEY)).sync()
    assert repository.read("other/BUILD") == reference.format("//money:tax")
    assert repository.read("shop/BUILD").endswith(reference.format("//money:tax"))
    assert "tax" not in repository.rules("shop")


def test_a_sorted_list_stays_sorted_and_has_no_label_twice(repository):
    def group(*labels):
        rows = "".join(f'        "{label}",\n' for label in labels)
        return f'filegroup(\n    name = "g",\n    srcs = [\n{rows}    ],\n)\n'

    files = {"a/BUILD": group("//other", "//shop:tax"), "other/BUILD": 'filegroup(name = "other")'}
    files["b/BUILD"] = group("//money:tax", "//shop:tax")
    move_tax(repository.commit(shop() | MONEY | files)).sync()
    assert repository.read("a/BUILD") == group("//money:tax", "//other")
    assert repository.read("b/BUILD") == group("//money:tax")


@pytest.mark.parametrize(
    ("files", "line"),
    [
        ({"o/BUILD": "", "o/defs.bzl": '# Tools.\nDEPS = ["//shop:tax"]\n'}, "o/defs.bzl:2"),
        (
            {"shop/BUILD": shop('filegroup(name = "g", srcs = [":t" + "ax"])')["shop/BUILD"]},
            "BUILD:",
        ),
    ],
)
def test_a_reference_that_cannot_follow_holds_the_old_rule(repository, files, line):
    said = move_tax(repository.commit(shop() | MONEY | files)).sync(status=1).stdout
    assert "tax" in repository.rules("shop")
    assert repository.deps("//shop:cart") == ["//money:tax"]
    assert line in said.partition("empty-target")[2]


def test_those_who_used_it_still_see_it(repository):
    private = build_file(rule("cart", ":tax"), rule("tax"), public=False)
    files = {"shop/BUILD": private + 'filegroup(name = "g", srcs = [":tax"])\n'}
    files["money/BUILD"] = build_file(rule("coin"), public=False)
    move_tax(repository.commit(TAX | MONEY | files)).sync()
    assert repository.attr("//money:tax", "visibility") == ["//shop:__pkg__"]


@pytest.mark.parametrize("policy", ["", 'visibility.on_violation = "widen"'])
def test_what_it_can_no_longer_see_is_up_to_policy(repository, policy):
    rates = 'filegroup(name = "rates", visibility = ["//visibility:private"])\n'
    repository.commit(shop(rates, data=[":rates"]) | MONEY | {"buildgen.toml": policy})
    move_tax(repository).sync(status=0 if policy else 1)
    assert repository.codes() == ["not-visible"] * (not policy)
    assert ("//money:__pkg__" in repository.attr("//shop:rates", "visibility")) == bool(policy)


def test_the_twins_of_a_macro_follow(repository):
    macro = """
        def tool(name, srcs, visibility = None):
            native.py_library(name = name + "_lib", srcs = srcs, visibility = visibility)
            native.py_binary(name = name, srcs = srcs, deps = [name + "_lib"])
    """
    text = f'load(":m.bzl", "tool")\n{PUBLIC}tool(name = "tax", srcs = ["tax.py"])\n'
    files = {"shop/BUILD": text, "shop/m.bzl": macro, "shop/tax.py": code("tax")}
    repository.commit(files | MONEY | {"o/BUILD": 'alias(name = "a", actual = "//shop:tax_lib")'})
    repository.move("shop/tax.py", "money/vat.py").sync()
    assert repository.attr("//o:a", "actual") == "//money:vat_lib"
    assert 'load("//shop:m.bzl", "tool")' in repository.read("money/BUILD")


def test_an_exported_source_is_renamed_in_its_export(repository):
    files = {"a/BUILD": 'exports_files(["x.py"])\n', "a/x.py": code("x"), "c/k.py": code("k")}
    repository.commit(files | {"c/BUILD": build_file(rule("k", srcs=["k.py", "//a:x.py"]))})
    repository.move("a/x.py", "a/z.py").sync()
    assert repository.read("a/BUILD") == 'exports_files(["z.py"])\n'
    assert repository.attr("//c:k", "srcs") == ["k.py", "//a:z.py"]
