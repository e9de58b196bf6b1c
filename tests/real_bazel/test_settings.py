"""buildgen and Bazel agree on what `.bazelrc` and REPO.bazel do to the packages."""

import re

import pytest
from support.workspace import LOAD, build_file, rule

BAZELRC = r"""
build --deleted_packages=a,b  # don't forget --deleted_packages=kept1
build --keep_going --deleted_packages c
common "--deleted_packages=//d"
  always --deleted_packages=@//e,\
f
build --deleted_packages=
build --deleted_packages=j,  # an empty name is the root
# build --deleted_packages=kept2
# a comment goes on \
build --deleted_packages=kept3
test --deleted_packages=kept4
query --deleted_packages=kept5
build:other --deleted_packages=kept6
build --deleted_packages=@other//kept7
build --config usual
build:usual --config=inner
common:inner --deleted_packages=g
import %workspace%/tools/first.rc
try-import %workspace%/absent.rc
"""
IMPORTED = {
    "tools/first.rc": "build --deleted_packages=h\ntry-import '%workspace%/tools/second.rc'\n",
    "tools/second.rc": "build --deleted_packages=i",
}


def test_which_packages_are_deleted(workspace, bazel):
    kept = ["a/below", *(f"kept{number}" for number in range(1, 8))]
    for name in [*"abcdefghij", ".", *kept]:
        workspace.write({f"{name}/BUILD": 'filegroup(name = "t")\n'})
    workspace.write({".bazelrc": BAZELRC, **IMPORTED})
    built = bazel.run("--bazelrc=.bazelrc", "build", "--show_result=99", "//...").stderr
    theirs = sorted(re.findall(r"Target (\S+) up-to-date", built))
    assert theirs == [f"//{name}:t" for name in kept], built
    assert workspace.run("affected", ".bazelrc").stdout.split() == theirs


def test_the_package_above_a_deleted_one_has_its_files(workspace, bazel):
    shop = LOAD + 'py_library(name = "shop", srcs = glob(["**/*.py"]))\n'
    workspace.write({"shop/BUILD": shop, "shop/old/BUILD": build_file(rule("tax"))})
    workspace.write({"shop/old/tax.py": "", "shop/cart.py": "import shop.old.tax\n"})
    workspace.write({".bazelrc": "common --deleted_packages=shop/old\n"}).sync()
    assert workspace.read("shop/BUILD") == shop
    listed = bazel.run("--bazelrc=.bazelrc", "query", "labels(srcs, //shop)")
    assert listed.stdout.split() == ["//shop:cart.py", "//shop:old/tax.py"], listed.stderr


@pytest.mark.parametrize("entry", [":__subpackages__", "//a:__pkg__", "//groups:b"])
def test_who_sees_a_target_by_the_default_of_the_repository(workspace, bazel, entry):
    openings = {
        "plain": "",
        "featured": 'package(features = ["x"])\n',
        "closed": "package(default_visibility = [])\n",
    }
    files = {"groups/BUILD": 'package_group(name = "b", packages = ["//b"])\n'}
    for name, opening in openings.items():
        files[f"{name}/BUILD"] = LOAD + opening + rule("m")
        files |= {f"{name}/m.py": "", **{f"{x}/{name}_user.py": f"import {name}.m\n" for x in "ab"}}
    users = build_file(*(rule(f"{name}_user", f"//{name}:m") for name in openings))
    workspace.write(files | {"a/BUILD": users, "b/BUILD": users})
    findings = workspace.write({"REPO.bazel": f'repo(default_visibility = ["{entry}"])'}).findings()
    analysis = bazel.run("build", "--nobuild", "--keep_going", "//...")
    refused = set(re.findall(r"is not visible from\s+target '@*([^']+)'", analysis.stderr))
    assert 0 < len(refused) < 6, analysis.stderr
    assert {x["target"] for x in findings if x["code"] == "not-visible"} == refused
