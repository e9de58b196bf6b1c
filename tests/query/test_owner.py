import json

import pytest
from support.workspace import MODULE, build_file, rule

HUB = """
pip = use_extension("@rules_python//python/extensions:pip.bzl", "pip")
pip.parse(hub_name = "pypi", requirements_lock = "//:requirements.txt")
"""


@pytest.fixture
def shop(workspace):
    return workspace.write(
        {
            "MODULE.bazel": MODULE + HUB,
            "requirements.txt": "PyYAML==6.0\n",
            "buildgen.toml": '[resolve]\n"numpy" = "//third_party/numpy"\n',
            "shop/BUILD": build_file(
                rule("cart", data=["prices.csv"], imports=["."]),
                rule("tool", kind="py_binary", srcs=["cart.py", "gone.py"]),
            ),
            "shop/cart.py": "",
            "shop/prices.csv": "",
            "shop/stray.py": "",
        }
    )


@pytest.mark.parametrize(
    ("word", "labels"),
    [
        ("shop/cart.py", ["//shop:cart", "//shop:tool"]),
        ("shop.cart", ["//shop:cart", "//shop:tool"]),
        ("shop/prices.csv", ["//shop:cart"]),
        ("shop/gone.py", ["//shop:tool"]),
        ("yaml", ["@pypi//pyyaml:pyyaml"]),
        ("numpy.linalg", ["//third_party/numpy:numpy"]),
    ],
)
def test_only_labels_are_printed(shop, word, labels):
    result = shop.run("owner", word)
    assert (result.exit_code, result.stdout.split()) == (0, labels)


@pytest.mark.parametrize(
    ("word", "note"),
    [
        ("shop/stray.py", "no target lists shop/stray.py"),
        ("shop.stray", "shop.stray is shop/stray.py, which no target owns"),
        ("json", "standard library"),
        ("nowhere", "nothing provides nowhere"),
    ],
)
def test_no_owner_is_status_1_and_a_reason(shop, word, note):
    result = shop.run("owner", word)
    assert (result.exit_code, result.stdout) == (1, "")
    assert note in result.stderr


@pytest.mark.parametrize("word", ["shop/typo.py", "typo.py", "../outside.py", "//shop:cart"])
def test_a_file_that_is_not_there_is_status_2(shop, word):
    assert shop.run("owner", word).exit_code == 2


def test_a_file_counts_from_the_current_folder(shop):
    assert shop.run("-C", "shop", "owner", "prices.csv").stdout == "//shop:cart\n"


def test_the_json_names_the_policy_line(shop):
    assert json.loads(shop.run("owner", "numpy", "--format", "json").stdout) == {
        "version": 1,
        "subject": "numpy",
        "files": [],
        "owners": [{"label": "//third_party/numpy:numpy", "way": "policy"}],
        "note": "",
        "policy": {"path": "buildgen.toml", "line": 2, "key": "numpy"},
    }
