import json
import shutil
import subprocess
from xml.etree import ElementTree

import pytest
from support.workspace import build_file, rule

ODD_NAME = 'a"];b&lt;<i>#1\\N`'


@pytest.fixture
def shop(workspace):
    return workspace.write(
        {
            "shop/BUILD": build_file(
                rule("cart", ":pricing", "//bank:tax"),
                rule("pricing", "//bank:tax", pyi_deps=["@pypi//stubs"]),
            ),
            "bank/BUILD": build_file(rule("tax", ":rates"), rule("rates")),
        }
    ).write(dict.fromkeys(["shop/cart.py", "shop/pricing.py", "bank/tax.py", "bank/rates.py"], ""))


def drawn(workspace, *arguments):
    return json.loads(workspace.run("graph", "--json", *arguments).stdout)


@pytest.mark.parametrize(
    ("arguments", "names"),
    [
        (["//bank:tax"], ["//bank:rates", "//bank:tax"]),
        (["bank"], ["//bank:rates", "//bank:tax"]),
        (["//bank/..."], ["//bank:rates", "//bank:tax"]),
        (["bank:all"], ["//bank:rates", "//bank:tax"]),
        (["bank/rates.py"], ["//bank:rates"]),
        (["//shop:cart", "--depth", "1"], ["//bank:tax", "//shop:cart", "//shop:pricing"]),
        (["shop/...", "--depth", "0"], ["//shop:cart", "//shop:pricing"]),
    ],
)
def test_selection(shop, arguments, names):
    assert [node["name"] for node in drawn(shop, *arguments)["nodes"]] == names


def test_edges_between_the_last_nodes_are_drawn(shop):
    assert len(drawn(shop, "//shop:cart", "--depth", "1")["edges"]) == 3


def test_by_package_counts_the_deps(shop):
    assert drawn(shop, "--by", "package") == {
        "version": 1,
        "by": "package",
        "nodes": [
            {"name": "//bank", "kind": "package"},
            {"name": "//shop", "kind": "package"},
            {"name": "@pypi//stubs", "kind": "external"},
        ],
        "edges": [
            {"user": "//shop", "dep": "//bank", "deps": 2, "type_only": False},
            {"user": "//shop", "dep": "@pypi//stubs", "deps": 1, "type_only": True},
        ],
    }


def test_mermaid(shop):
    assert shop.run("graph", "--by", "package", "--format", "mermaid").stdout.splitlines() == [
        "flowchart LR",
        '  n0["//bank"]',
        '  n1["//shop"]',
        '  n2(["#64;pypi//stubs"])',
        "  n1 -->|2| n0",
        "  n1 -.-> n2",
    ]


def test_names_stay_text_in_mermaid(shop):
    shop.write({"odd/BUILD": build_file(rule(ODD_NAME, srcs=[]), rule("__x__", srcs=[]))})
    assert shop.run("graph", "odd", "--format", "mermaid").stdout.splitlines()[1:] == [
        '  n0["//odd:#95;#95;x#95;#95;"]',
        '  n1["//odd:a#34;#93;#59;b#38;lt#59;#60;i#62;#35;1#92;N#96;"]',
    ]


def test_graphviz_draws_names_as_they_are(shop):
    if not shutil.which("dot"):
        pytest.skip("dot is not on PATH")
    shop.write({"odd/BUILD": build_file(rule(ODD_NAME, "//shop:pricing", srcs=[]))})
    text = shop.run("graph", "odd").stdout
    done = subprocess.run(["dot", "-Tsvg"], input=text, text=True, capture_output=True, check=True)
    picture = ElementTree.fromstring(done.stdout)
    texts = [element.text for element in picture.findall(".//{*}text")]
    assert f"//odd:{ODD_NAME}" in texts
    assert (len(texts), len(picture.findall(".//*[@class='edge']"))) == (5, 4)


@pytest.mark.parametrize("word", ["nowhere", "//nowhere/...", "//shop:crat"])
def test_an_empty_selection_is_status_2(shop, word):
    assert shop.run("graph", word).exit_code == 2
