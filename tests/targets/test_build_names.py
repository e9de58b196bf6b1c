"""Where case is ignored, as on macOS and Windows, `BUILD` cannot stand beside `build`."""

import pytest
from support.workspace import build_file, rule

SHOP = {"shop/BUILD": build_file(rule("cart")), "shop/cart.py": "ITEMS = []\n"}
RENDER = {"site/render.py": "import shop.cart\n"}


def build_files(workspace, folder):
    return [x.name for x in (workspace.root / folder).glob("BUILD*") if x.is_file()]


@pytest.mark.parametrize(
    ("beside", "name"),
    [
        ({"site/builder/a.txt": ""}, "BUILD"),
        ({"site/build/a.txt": ""}, "BUILD.bazel"),
        ({"site/Build/a.txt": ""}, "BUILD.bazel"),
        ({"site/BUILD/a.txt": ""}, "BUILD.bazel"),
        ({"site/build": "#!/bin/sh\n"}, "BUILD.bazel"),
        ({"site/build/a.txt": "", ".bazelignore": "site/build\n"}, "BUILD.bazel"),
        ({"site/build/pyvenv.cfg": ""}, "BUILD.bazel"),
    ],
)
def test_a_new_package_takes_the_name_that_is_free(workspace, beside, name):
    workspace.write(SHOP | RENDER | beside).sync()
    assert build_files(workspace, "site") == [name]
    assert workspace.deps("//site:render") == ["//shop:cart"]


def test_a_build_file_that_follows_its_folder_does_too(repository):
    repository.write(SHOP | {"site/build/a.txt": ""}).commit()
    repository.write({"shop/cart.py": None, "site/cart.py": SHOP["shop/cart.py"]}).sync()
    assert build_files(repository, "shop") == []
    assert build_files(repository, "site") == ["BUILD.bazel"]
