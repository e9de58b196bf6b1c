"""BUILD files that the first release created are in step, and still managed."""

import pytest
from released.stored import FIRST

OPENED_CYCLE = {"shop/pricing.py": "VALUE = 1\n"}


@pytest.fixture
def managed(tmp_path):
    return FIRST.copy("managed", tmp_path)


def test_sync_changes_no_byte(managed):
    before = managed.contents()
    managed.sync()
    assert managed.contents() == before


def test_libraries_still_follow_the_imports(managed):
    managed.write(OPENED_CYCLE).sync()
    assert managed.attr("//shop:cart", "srcs") == ["cart.py"]
    assert managed.attr("//shop:pricing", "srcs") == ["pricing.py"]


def test_visibility_still_follows_the_importers(managed):
    managed.write({"shop/cart.py": "import bank.rates\nimport shop.pricing\n"}).sync()
    assert managed.attr("//bank:rates", "visibility") == ["//shop:__pkg__"]
    assert managed.attr("//bank:tax", "visibility") == []


def test_deleting_the_mark_takes_the_file_over(managed):
    taken_over = managed.read("shop/BUILD.bazel").replace("# buildgen: managed\n", "")
    managed.write(OPENED_CYCLE | {"shop/BUILD.bazel": taken_over}).sync()
    assert managed.attr("//shop:cart", "srcs") == ["cart.py", "pricing.py"]
