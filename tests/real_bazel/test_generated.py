"""Bazel and buildifier accept what buildgen generates, and what it makes of that later."""

import random
import shutil
import subprocess

import pytest
from support.projects import Project

SHOP = {
    "src/shop/__init__.py": "CURRENCY = 'EUR'\n",
    "src/shop/__main__.py": "from shop import cart\nprint(cart.total())\n",
    "src/shop/cart.py": "import shop.tax.rates\ndef total():\n    return shop.tax.rates.VAT\n",
    "src/shop/cart.pyi": "def total() -> int: ...\n",
    "src/shop/tax/rates.py": "VAT = 20\ndef gross():\n    import shop.cart\n",
    "src/shop/tax/rates.pyi": "VAT: int\n",
    "src/shop/shop.py": "import typing\nif typing.TYPE_CHECKING:\n    import shop.cart\n",
    "tests/conftest.py": "x = 1\n",
    "tests/util.py": "import shop.cart\nEXPECTED = 20\n",
    "tests/test_cart.py": """
        import shop.cart
        from tests import util
        assert (shop.CURRENCY, shop.cart.total()) == ("EUR", util.EXPECTED)
    """,
}


def assert_accepted(workspace, bazel, *command):
    result = bazel.run(*command)
    assert result.returncode == 0, result.stdout + result.stderr
    if (buildifier := shutil.which("buildifier")) is None:
        pytest.skip("buildifier is not on PATH")
    command = [buildifier, "-mode=check", "-lint=warn", "-warnings=load", "-r", workspace.root]
    result = subprocess.run(command, capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")


def test_a_plain_project_passes_its_tests(workspace, bazel):
    workspace.write(SHOP).sync()
    assert_accepted(workspace, bazel, "test", "//...")
    workspace.write({"src/shop/tax/rates.py": "VAT = 20\n"}).sync()
    assert_accepted(workspace, bazel, "test", "//...")


@pytest.mark.parametrize(("mode", "seed"), [("file", 3), ("package", 4)])
def test_a_changing_project(workspace, bazel, mode, seed):
    rng, project = random.Random(seed), Project()
    workspace.write({"buildgen.toml": f'generate.mode = "{mode}"\nvisibility.max_packages = 2\n'})
    for day in range(4):
        for _ in range(15 if day else 40):
            project.change(rng)
        project.write(workspace)
        workspace.sync()
        assert_accepted(workspace, bazel, "build", "--nobuild", "//...")
