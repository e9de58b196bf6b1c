import json

import pytest
from support.workspace import LOAD, build_file, rule


@pytest.fixture
def shop(workspace):
    return workspace.write(
        {
            "shop/BUILD": build_file(rule("cart", ":pricing"), rule("pricing", "//bank:tax")),
            "shop/cart.py": "import os\nfrom shop import pricing\n",
            "shop/pricing.py": "def total():\n    import bank.tax\n",
            "bank/BUILD": build_file(rule("tax"), rule("bank")),
            "bank/tax.py": "",
            "bank/bank.py": "",
        }
    )


def explained(workspace, *arguments):
    return json.loads(workspace.run("explain", "--json", *arguments).stdout)


def test_a_dep_is_traced_to_its_import_line(shop):
    result = shop.run("explain", "//shop:cart")
    assert result.exit_code == 0
    assert result.stdout.splitlines() == [
        "//shop:cart is a py_library (shop/BUILD:5)",
        "  //shop:pricing (shop/BUILD:8)",
        "    shop/cart.py:2 imports shop.pricing",
    ]


def test_the_json_is_versioned(shop):
    cause = {
        "path": "shop/pricing.py",
        "line": 2,
        "reason": "import",
        "module": "bank.tax",
        "traits": ["lazy"],
        "text": "shop/pricing.py:2 imports bank.tax",
        "policy": None,
    }
    link = {
        "target": "//shop:pricing",
        "dep": "//bank:tax",
        "status": "needed",
        "declared_at": {"path": "shop/BUILD", "line": 14},
        "causes": [cause],
        "note": "",
        "policy": None,
    }
    assert explained(shop, "//shop:pricing") == {
        "version": 1,
        "target": "//shop:pricing",
        "kind": "py_library",
        "declared_at": {"path": "shop/BUILD", "line": 11},
        "deps": [link],
    }


def test_an_indirect_dep_gets_the_shortest_chain(shop):
    assert shop.run("explain", "//shop:cart", "//bank:tax").stdout.splitlines() == [
        "//shop:cart depends on //bank:tax in 2 steps",
        "  //shop:cart -> //shop:pricing (shop/BUILD:8)",
        "    shop/cart.py:2 imports shop.pricing",
        "  //shop:pricing -> //bank:tax (shop/BUILD:14)",
        "    shop/pricing.py:2 imports bank.tax (lazy)",
    ]


def test_no_chain_is_status_1(shop):
    result = shop.run("explain", "//bank:tax", "//shop:cart")
    assert (result.exit_code, result.stdout) == (1, "//bank:tax does not depend on //shop:cart\n")


def test_a_missing_dep_shows_its_import(shop):
    shop.write({"shop/cart.py": "import shop.pricing\nimport bank.bank\nimport nowhere\n"})
    assert shop.run("explain", "//shop:cart").stdout.splitlines()[3:] == [
        "  //bank:bank: missing",
        "    shop/cart.py:2 imports bank.bank",
        "    sync adds it",
        "  nowhere: missing",
        "    shop/cart.py:3 imports nowhere",
        "    unresolved-import: nothing provides nowhere",
    ]
    result = shop.run("explain", "//shop:cart", "//bank")
    assert result.exit_code == 0
    assert "shop/cart.py:2 imports bank.bank" in result.stdout


def test_a_dep_on_a_target_yet_to_be_made_is_named(shop):
    shop.write({"bank/tax.py": "import bank.rates\n", "bank/rates.py": "RATE = 1\n"})
    (link,) = explained(shop, "//bank:tax")["deps"]
    assert (link["dep"], link["note"]) == ("//bank:rates", "sync adds it")


def test_an_optional_import_may_lack_a_dep(shop):
    shop.write({"bank/tax.py": "try:\n    import nowhere\nexcept ImportError:\n    pass\n"})
    (link,) = explained(shop, "//bank:tax")["deps"]
    assert (link["dep"], link["note"]) == (None, "no target provides it, but it is optional")


def test_a_refused_dep_says_why(shop):
    shop.write({"bank/tax.py": "import shop.cart\n"})
    (link,) = explained(shop, "//bank:tax")["deps"]
    assert link["note"].startswith("cycle: not adding //shop:cart")


def test_the_policy_line_behind_a_choice_is_named(shop):
    shop.write(
        {
            "buildgen.toml": '# Ours.\n[resolve]\n"numpy" = "//third_party/numpy"\n',
            "bank/tax.py": "import numpy\n",
        }
    ).sync()
    line = "    bank/tax.py:1 imports numpy, by `numpy` at buildgen.toml:3"
    assert line in shop.run("explain", "//bank:tax").stdout.splitlines()
    assert line in shop.run("explain", "//shop:cart", "//third_party/numpy").stdout.splitlines()


def test_a_generated_module_points_at_its_macro(workspace):
    workspace.write(
        {
            "buildgen.toml": '[[macros]]\nname = "gen"\nprovides = ["{name}_x"]\n',
            "a/BUILD": build_file('gen(name = "ops")\n', rule("a", ":ops")),
            "a/a.py": "import a.ops_x\n",
        }
    )
    (link,) = explained(workspace, "//a")["deps"]
    assert link["causes"][0]["policy"] == {"path": "buildgen.toml", "line": 2, "key": "gen"}


def test_an_unused_dep_is_said_to_go(shop):
    shop.write({"shop/cart.py": ""})
    assert explained(shop, "//shop:cart")["deps"][0]["status"] == "unused"


@pytest.mark.parametrize(
    ("files", "reason", "policy_line"),
    [
        ({"buildgen.toml": "\nstrict_deps = false\n"}, "not strict", 1),
        ({"buildgen.toml": "# Ours.\nremove_deps = false\n"}, "only adds", 2),
        ({"buildgen.toml": 'keep_deps = [\n"//shop/...",\n]\n'}, "keep_deps", 2),
        ({"buildgen.toml": 'exclude = ["shop/"]\n'}, "leaves this package alone", 1),
        ({"shop/cart.py": "import nowhere\n"}, "what serves nowhere", None),
        ({"shop/cart.py": "def (:\n"}, "shop/cart.py cannot be read", None),
        ({"shop/cart.py": "NAME = 'shop.pricing'\n"}, "a string in the sources", None),
    ],
)
def test_a_dep_that_nothing_explains_says_why_it_stays(shop, files, reason, policy_line):
    shop.write({"shop/cart.py": ""} | files)
    link = explained(shop, "//shop:cart")["deps"][0]
    assert link["status"] == "kept"
    assert reason in link["note"]
    assert (link["policy"] and link["policy"]["line"]) == policy_line


def test_how_a_dep_is_written_may_keep_it(workspace):
    workspace.write({f"a/{name}.py": "" for name in "abc"}).write(
        {
            "a/BUILD": LOAD
            + 'py_library(\n name = "a",\n srcs = ["a.py"],\n deps = [\n  ":b",  # keep\n'
            + '  "@other//:lib",\n ] + select({"//conditions:default": [":c"]}),\n)\n'
            + rule("b")
            + rule("c")
        }
    )
    notes = {link["dep"]: link["note"] for link in explained(workspace, "//a")["deps"]}
    assert "marks it as kept" in notes["//a:b"]
    assert "no Python library or wheel" in notes["@other//:lib"]
    assert "plain list" in notes["//a:c"]


@pytest.mark.parametrize(
    ("folder", "word", "label"),
    [
        (".", "//bank", "//bank:bank"),
        (".", "bank", "//bank:bank"),
        (".", "bank:tax", "//bank:tax"),
        (".", "bank/tax.py", "//bank:tax"),
        ("bank", ":tax", "//bank:tax"),
        ("bank", "tax", "//bank:tax"),
        ("bank", "../shop/cart.py", "//shop:cart"),
    ],
)
def test_ways_to_name_a_target(shop, folder, word, label):
    assert json.loads(shop.run("-C", folder, "explain", word, "--json").stdout)["target"] == label


@pytest.mark.parametrize(
    ("word", "suggestion"),
    [("//shop:crat", "//shop:cart"), ("//shop:tax", "//bank:tax"), ("//shpo:cart", "//shop:cart")],
)
def test_an_unknown_label_gets_a_suggestion(shop, word, suggestion):
    result = shop.run("explain", word)
    assert (result.exit_code, result.stdout) == (2, "")
    assert f"did you mean {suggestion}?" in result.stderr


@pytest.mark.parametrize("word", ["", "//", ":", "@", "//shop:", "a:b:c", "../x", "//shop/..."])
def test_a_malformed_label_is_status_2(shop, word):
    assert shop.run("explain", word).exit_code == 2
