"""A target keeps its data files, whichever of the two moves."""

import pytest
from support.moving_tax import MONEY, move_tax, shop, with_data


@pytest.mark.parametrize("goes_along", [True, False])
def test_a_glob_goes_along_with_its_files_or_becomes_a_filegroup(repository, goes_along):
    files = shop(data=["GLOB"]) | MONEY | {"shop/rates/a.csv": "20\n"}
    files["shop/BUILD"] = files["shop/BUILD"].replace('["GLOB"]', 'glob(["rates/*"])')
    move_tax(repository.commit(files))
    if goes_along:
        repository.move("shop/rates", "money/rates")
    repository.sync()
    expected = "glob(['rates/*'])" if goes_along else ["//shop:tax_data"]
    assert repository.attr("//money:tax", "data") == expected
    assert ("tax_data" in repository.rules("shop")) != goes_along


def test_a_data_file_that_moves_is_followed(repository):
    repository.commit(shop(data=["a.csv"]) | {"shop/a.csv": "20\n"})
    repository.move("shop/a.csv", "shop/rates/b.csv").sync()
    assert repository.attr("//shop:tax", "data") == ["rates/b.csv"]


@pytest.mark.parametrize(
    ("before", "data", "expected"),
    [
        ("", '["%s.txt" % x for x in ["p", "td/q"]]', ["//shop:p.txt", "//shop:td/q.txt"]),
        ('FILES = {"p": ["p.txt"], "tags": ["t"]}\n', 'FILES["p"]', "FILES['p']"),
        ('load(":m.bzl", "FILES")\n', "FILES", ["//shop:p.txt"]),
        ("", '["td"]', ["//shop:td"]),
    ],
)
def test_labels_that_are_computed_keep_their_meaning(repository, before, data, expected):
    files = with_data(data, before=before) | {"shop/m.bzl": 'FILES = ["p.txt"]\n'}
    move_tax(repository.commit(files)).sync()
    assert repository.attr("//money:tax", "data") == expected
    assert ('{"p": ["//shop:p.txt"], "tags": ["t"]}' in repository.read("money/BUILD")) == (
        "{" in before
    )
    assert '"//money:__pkg__"' in repository.read("shop/BUILD")


def test_a_variable_comes_with_all_that_makes_it(repository):
    before = 'DATA, UNUSED = ["group"], 1\n\nDATA.append(":other")\n'
    groups = 'filegroup(name = "group")\nfilegroup(name = "other")\n'
    move_tax(repository.commit(with_data("DATA", groups, before=before))).sync()
    moved = repository.read("money/BUILD")
    assert 'DATA, UNUSED = ["//shop:group"], 1\n\nDATA.append("//shop:other")\n' in moved


def test_an_export_still_lets_in_those_who_saw_the_file(repository):
    other = {"o/BUILD": 'filegroup(name = "g", srcs = ["//shop:p.txt"])'}
    move_tax(repository.commit(with_data('["p.txt"]') | other)).sync()
    assert '"//money:__pkg__",\n        "//o:__pkg__",' in repository.read("shop/BUILD")


def test_a_glob_that_is_split_has_both_parts(repository):
    move_tax(repository.commit(with_data('glob(["**/*.txt"])'))).move("shop/p.txt", "money/p.txt")
    repository.sync()
    assert repository.attr("//money:tax", "data") == "glob(['**/*.txt']) + ['//shop:tax_data']"


def test_a_glob_follows_a_renamed_folder(repository):
    repository.commit(with_data('glob(["td/*"])')).move("shop/td", "shop/samples").sync()
    assert repository.attr("//shop:tax", "data") == "glob(['samples/*'])"


def test_an_export_that_is_renamed_is_widened_for_a_new_user(repository):
    export = 'exports_files(["rates.csv"], visibility = ["//money:__pkg__"])\n'
    files = shop(export, data=["rates.csv"]) | {"shop/rates.csv": "books,7\nwine,20\n"}
    move_tax(repository.commit(files).move("shop/rates.csv", "shop/vat.csv"), "web/tax.py").sync()
    assert repository.attr("//web:tax", "data") == ["//shop:vat.csv"]
    text = "".join(repository.read("shop/BUILD").split())
    assert '["vat.csv"],visibility=["//money:__pkg__","//web:__pkg__",]' in text
    assert "rates.csv" not in text


RATES = shop(data=["rates.csv"]) | {"shop/rates.csv": "books,7\nwine,20\n"}


def test_data_that_moves_out_of_every_package_gets_one(repository):
    repository.commit(RATES).move("shop/rates.csv", "tables/rates.csv").sync()
    assert repository.attr("//shop:tax", "data") == ["//tables:rates.csv"]
    assert '["rates.csv"],\n    visibility = ["//shop:__pkg__"]' in repository.read("tables/BUILD")


def test_data_that_cannot_be_followed_is_not_dropped(repository):
    repository.commit(RATES | {"buildgen.toml": "generate.new_packages = false"})
    said = repository.move("shop/rates.csv", "tables/rates.csv").sync(status=1).stdout
    assert "cannot follow it to tables/rates.csv" in said
    assert repository.read("shop/BUILD") == RATES["shop/BUILD"]


@pytest.mark.parametrize(
    ("policy", "paths"), [('severity.moved-source = "off"', []), ("", ["web"])]
)
def test_no_package_is_made_for_a_label_that_stays(repository, policy, paths):
    repository.commit(RATES | {"buildgen.toml": policy, "web/BUILD": ""})
    result = repository.move("shop/rates.csv", "tables/rates.csv").run("sync", *paths)
    assert result.exit_code < 2
    assert "tables/BUILD" not in repository.contents()
