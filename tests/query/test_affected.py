import json

import pytest
from support.git import commit, new_repository
from support.workspace import MODULE, build_file, rule

HUB = """
pip = use_extension("@rules_python//python/extensions:pip.bzl", "pip")
pip.parse(hub_name = "pypi", requirements_lock = "//:requirements.txt")
"""
CART, TAX = "//shop:cart_test", "//bank:tax_test"


def py_test(name, *deps, **attrs):
    return rule(name, *deps, kind="py_test", **attrs)


@pytest.fixture
def shop(workspace):
    return workspace.write(
        {
            "MODULE.bazel": MODULE + HUB,
            "BUILD": 'exports_files(["requirements.txt"])\n',
            "requirements.txt": "PyYAML==6.0\n",
            "README.md": "",
            "shop/BUILD": build_file(rule("cart", "@pypi//pyyaml"), py_test("cart_test", ":cart")),
            "shop/cart.py": "import yaml\n",
            "shop/cart_test.py": "import shop.cart\n",
            "bank/BUILD": build_file(rule("tax"), py_test("tax_test", ":tax")),
            "bank/tax.py": "",
            "bank/tax_test.py": "import bank.tax\n",
        }
    )


def affected_tests(workspace, *arguments):
    result = workspace.run("affected", "--tests", *arguments)
    assert result.exit_code == 0, result.output
    return result.stdout.split()


def let_tax_test_use(workspace, label, *rules):
    tax_test = py_test("tax_test", ":tax", data=[label])
    workspace.write({"bank/BUILD": build_file(rule("tax"), tax_test, *rules)})


def test_a_file_that_bazelrc_imports_affects_everything(shop):
    shop.write({".bazelrc": "import %workspace%/tools/ci.rc\n", "tools/ci.rc": ""})
    assert affected_tests(shop, "tools/ci.rc") == [TAX, CART]


def test_labels_go_to_stdout_and_limits_to_stderr(shop):
    result = shop.run("affected", "shop/cart.py", "README.md")
    assert result.stdout == "//shop:cart\n//shop:cart_test\n"
    assert "No target is known to use: README.md." in result.stderr
    assert "Not seen:" in result.stderr


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("bank/tax.py", [TAX]),
        ("bank", [TAX]),
        ("bank/BUILD", [TAX]),
        ("bank/conftest.py", [TAX]),
        ("bank/__init__.py", [TAX]),
        ("conftest.py", [TAX, CART]),
        ("requirements.txt", [CART]),
        ("MODULE.bazel", [TAX, CART]),
        (".bazelrc", [TAX, CART]),
        ("README.md", []),
    ],
)
def test_each_kind_of_file(shop, path, expected):
    assert affected_tests(shop, path) == expected


def test_an_import_counts_before_its_dep_is_written(shop):
    shop.write({"shop/cart.py": "import shop.stray\n", "shop/stray.py": "import bank.tax\n"})
    assert affected_tests(shop, "bank/tax.py") == [TAX, CART]


def test_a_deleted_file_affects_its_importers_and_its_glob(shop):
    shop.write({"shop/cart.py": "from bank import gone\n"})
    assert affected_tests(shop, "bank/gone.py") == [CART]
    let_tax_test_use(shop, ":rates", 'filegroup(name = "rates", srcs = glob(["rates/*.csv"]))')
    assert affected_tests(shop, "bank/rates/old.csv") == [TAX]


def test_a_deleted_package_affects_those_that_name_it(shop):
    let_tax_test_use(shop, "//gone:files")
    assert affected_tests(shop, "gone/BUILD") == [TAX]


def test_a_new_package_affects_the_glob_that_it_cuts(shop):
    let_tax_test_use(shop, ":rates", 'filegroup(name = "rates", srcs = glob(["**/*.csv"]))')
    shop.write({"bank/rates/BUILD": ""})
    assert affected_tests(shop, "bank/rates/BUILD") == [TAX]


def test_data_may_name_a_folder(shop):
    let_tax_test_use(shop, "rates")
    assert affected_tests(shop.write({"bank/rates/a/b.csv": ""}), "bank/rates/a/b.csv") == [TAX]


@pytest.mark.parametrize(
    ("label", "build"),
    [
        ("x", 'filegroup(name = "y", srcs = ["in.h"])\nalias(name = "x", actual = ":y")'),
        ("out.txt", 'genrule(name = "g", srcs = ["in.h"], outs = ["out.txt"], cmd = "")'),
        ("x_py", 'load("@r//:r.bzl", "proto")\nproto(name = "x", files = ["in.h"])'),
        ("x", 'D = [":y"]\ncc_binary(name = "x", deps = D)\ncc_library(name="y", hdrs=["in.h"])'),
        ("x", 'cc_library(name = "x", hdrs = glob(["*.h"]))'),
    ],
)
def test_rules_of_other_languages_are_followed(shop, label, build):
    shop.write({"native/BUILD": build, "native/in.h": ""})
    let_tax_test_use(shop, f"//native:{label}")
    assert affected_tests(shop, "native/in.h") == [TAX]


def test_macros_are_followed_through_their_loads_and_labels(shop):
    shop.write(
        {
            "tools/BUILD": 'exports_files(["run.sh", "other.sh"])',
            "tools/names.bzl": 'RUNNER = "//tools:run.sh"\nOTHER = "//tools:other.sh"\n',
            "tools/defs.bzl": """
                load(":names.bzl", "RUNNER")
                def shell_test(name):
                    native.sh_test(name = name, srcs = [RUNNER])
            """,
            "ops/BUILD": 'load("//tools:defs.bzl", "shell_test")\nshell_test(name = "smoke")\n',
        }
    )
    assert affected_tests(shop, "tools/names.bzl") == ["//ops:smoke"]
    assert affected_tests(shop, "tools/run.sh") == ["//ops:smoke"]
    assert affected_tests(shop, "tools/other.sh") == []


def test_what_sets_up_other_repositories_affects_everything(shop):
    shop.write({"WORKSPACE": 'load("//:repos.bzl", "repos")\nrepos(prefix = "bank")\n'})
    shop.write({"repos.bzl": 'def repos(prefix):\n    fetch(patch = "//:fix.patch")\n'})
    assert affected_tests(shop, "repos.bzl") == affected_tests(shop, "fix.patch") == [TAX, CART]
    assert affected_tests(shop, "bank/tax.py") == [TAX]


def test_manual_tests_and_unreadable_packages_are_named(shop):
    shop.write(
        {"bank/BUILD": build_file(py_test("tax_test", tags=["manual"])), "ops/BUILD": "py_("}
    )
    result = shop.run("affected", "--tests", "bank/tax_test.py")
    assert result.stdout == "//ops:all\n"
    assert f"tagged manual: {TAX}." in result.stderr
    assert "cannot be read: //ops:all." in result.stderr


def test_since_takes_committed_uncommitted_and_deleted_files(shop):
    new_repository(shop.root, {})
    assert affected_tests(shop, "--since", "HEAD") == []
    commit(shop.root, {"bank/tax.py": "RATE = 2\n"})
    assert affected_tests(shop, "--since", "HEAD~") == [TAX]
    shop.write({"shop/cart.py": None})
    answer = json.loads(shop.run("affected", "--since", "HEAD~", "--tests", "--json").stdout)
    assert answer["version"] == 1
    assert answer["changed"] == ["bank/tax.py", "shop/cart.py"]
    assert answer["targets"] == [TAX, CART]


def test_files_or_a_revision_are_required(shop):
    assert shop.run("affected").exit_code == 2


@pytest.mark.parametrize(
    ("call", "label"),
    [
        ('make(name = "g", src = "in.txt", output = "rates.txt")', "rates.txt"),
        ('make(name = "g", src = "in.txt", outputs = [":rates.txt"])', "rates.txt"),
        ('make(name = "g", src = "in.txt", header_out = "rates")', "rates"),
        ('make(name = "g", src = "in.txt", dest = "deep/rates.txt")', "deep/rates.txt"),
        ('make(name = "g", src = "in.txt", files = {"a": ["rates.txt"]})', "rates.txt"),
        ('make(name = "g", srcs = ["in.txt", "a.td"], tbl_outs = [([], "a.inc")])', "a.inc"),
        ('wrap(name = "g", src = "in.txt")', "rates.txt"),
        ('java_binary(name = "g", resources = ["in.txt"])', "g_deploy.jar"),
        ('cc_library(name = "g", srcs = ["in.txt"])', "libg.so"),
        ('make(name = "g", imports = ["in.txt"])', "g"),
        ('make(name = "g", packages = ["in.txt"])', "g"),
        ('make(name = "g", src = "@store//gen:in.txt")', "g"),
        ('by_default(name = "g")', "g"),
        ('by_label(name = "g")', "g"),
    ],
)
def test_each_way_in_which_a_rule_names_a_file(shop, call, label):
    rules = """
        make = rule(attrs = {"src": attr.label(), "dest": attr.output()})
        by_default = rule(attrs = {"_template": attr.label(default = "in.txt")})
        by_label = rule(attrs = {"_templates": attr.label_list(default = TEMPLATES)})
        TEMPLATES = [Label(":in.txt")]
        def wrap(name, src):
            make(name = "inner", src = src, dest = "rates.txt")
    """
    load = 'load("@store//gen:rules.bzl", "by_default", "by_label", "make", "wrap")\n'
    shop.write({"MODULE.bazel": 'module(name = "store")\n' + MODULE + HUB, "gen/rules.bzl": rules})
    shop.write({"gen/BUILD": load + call, "gen/in.txt": "", "gen/other.txt": ""})
    let_tax_test_use(shop, f"//gen:{label}")
    assert affected_tests(shop, "gen/in.txt") == [TAX]
    assert affected_tests(shop, "gen/other.txt") == []


@pytest.mark.parametrize("attr", ["data", "golden_output"])
@pytest.mark.parametrize("file", ["made.txt", "written.txt"])
def test_rules_that_read_one_file_do_not_affect_each_other(shop, attr, file):
    maker = 'genrule(name = "make", outs = ["made.txt"])\n'
    reader = f'compare(name = "read", src = "in.txt", {attr} = ["{file}"])\n'
    let_tax_test_use(shop, file, maker, reader)
    shop.write({"bank/in.txt": "", "bank/written.txt": ""})
    assert affected_tests(shop, "bank/in.txt") == []
