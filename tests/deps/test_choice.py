"""Which dep an import gets, where its owner is hidden, optional, a fake or one of several."""

import pytest
from support.workspace import build_file, rule

PUBLIC = ["//visibility:public"]
GUARDED = "try:\n    import lib.tax\nexcept ImportError:\n    pass\n"
LIBRARY = {"lib/BUILD": build_file(rule("tax")), "lib/tax.py": "RATE = 1"}
LAX = {"buildgen.toml": "strict_deps = false"}


def app(source, *deps, **attrs):
    return {"app/BUILD": build_file(rule("main", *deps, **attrs)), "app/main.py": source}


def test_a_hidden_owner_is_reached_through_its_umbrella(workspace):
    umbrella = rule("api", ":tax", srcs=[], visibility=PUBLIC)
    files = {"lib/BUILD": build_file(rule("tax"), umbrella, public=False)}
    workspace.write(LIBRARY | files | app("import lib.tax")).sync()
    assert workspace.deps("//app:main") == ["//lib:api"]


@pytest.mark.parametrize(("policy", "deps"), [(LAX, ["//lib:api"]), ({}, [])])
def test_a_facade_that_reaches_it_indirectly_does_only_for_lax_targets(workspace, policy, deps):
    facade = rule("api", ":cart", srcs=["__init__.py"], visibility=PUBLIC)
    files = {
        "lib/BUILD": build_file(rule("tax"), rule("cart", ":tax"), facade, public=False),
        "lib/cart.py": "import lib.tax",
        "lib/__init__.py": "import lib.cart",
    }
    workspace.write(LIBRARY | files | policy | app("import lib.tax")).sync(status=int(not deps))
    assert workspace.deps("//app:main") == deps


def test_a_library_with_code_of_its_own_is_no_facade(workspace):
    cart = rule("cart", ":tax", visibility=PUBLIC)
    files = {"lib/BUILD": build_file(rule("tax"), cart, public=False)}
    workspace.write(LIBRARY | files | LAX | app("import lib.tax"))
    workspace.write({"lib/cart.py": "import lib.tax"}).sync(status=1)
    assert workspace.codes() == ["not-visible"]


def test_the_owner_that_holds_just_the_file_is_taken(workspace):
    rules = rule("all", srcs=["tax.py", "cart.py"]), rule("small", srcs=["tax.py"])
    files = {"lib/BUILD": build_file(*rules), "lib/cart.py": ""}
    workspace.write(LIBRARY | files | app("import lib.tax")).sync()
    assert workspace.deps("//app:main") == ["//lib:small"]


def test_a_dep_under_one_branch_brings_no_import_along(workspace):
    main = 'py_library(name = "main", srcs = ["main.py"], deps = select({":x": ["//cart"]}))'
    cart = {"cart/BUILD": build_file(rule("cart", "//lib:tax")), "cart/cart.py": "import lib.tax"}
    workspace.write(LIBRARY | LAX | cart | app("import lib.tax", "//cart"))
    assert workspace.codes() == []
    assert workspace.write({"app/BUILD": build_file(main)}).codes() == ["missing-dep"]


@pytest.mark.parametrize(("policy", "deps"), [("", ["//lib:tax"]), ("guarded_imports = false", [])])
def test_policy_says_whether_a_guarded_import_gets_a_dep(workspace, policy, deps):
    workspace.write(LIBRARY | app(GUARDED) | {"buildgen.toml": policy}).sync()
    assert workspace.deps("//app:main") == deps


def test_a_guarded_import_keeps_its_dep_under_either_policy(workspace):
    policy = {"buildgen.toml": "guarded_imports = false"}
    workspace.write(LIBRARY | app(GUARDED, "//lib:tax") | policy).sync()
    assert workspace.deps("//app:main") == ["//lib:tax"]


def test_a_guarded_import_of_a_hidden_library_is_no_finding(workspace):
    workspace.write(LIBRARY | app(GUARDED) | {"lib/BUILD": build_file(rule("tax"), public=False)})
    assert workspace.findings() == []


def test_a_fake_of_a_library_serves_only_those_who_ask_for_it(workspace):
    fake = rule("cloud", srcs=["fakes/cloud.py"], imports=["fakes"], testonly=True)
    workspace.write({"kit/BUILD": build_file(fake), "kit/fakes/cloud.py": ""})
    workspace.write(app("import cloud", kind="py_test")).sync(status=1)
    assert (workspace.deps("//app:main"), workspace.codes()) == ([], ["unresolved-import"])
    workspace.write(app("import cloud", "//kit:cloud", kind="py_test")).sync()
    assert workspace.deps("//app:main") == ["//kit:cloud"]


def test_libraries_depend_on_the_nearest_init_unless_carved_out_of_it(workspace):
    package = rule("package", srcs=["__init__.py", "small.py"])
    files = {f"lib/{name}.py": "" for name in ("__init__", "small", "tax")}
    files["lib/BUILD"] = build_file(package, rule("small"), rule("tax"))
    workspace.write(files | {"buildgen.toml": 'parent_inits = "nearest"'}).sync()
    assert (workspace.deps("//lib:tax"), workspace.deps("//lib:small")) == ([":package"], [])


def test_a_dep_stays_that_brings_what_a_hidden_import_needs(workspace):
    files = {
        "kit/BUILD": build_file(rule("tool", "//lib:tax"), public=False),
        "kit/tool.py": "import lib.tax",
    }
    workspace.write(LIBRARY | files | app("import kit.tool", "//lib:tax")).sync(status=1)
    assert workspace.deps("//app:main") == ["//lib:tax"]


def test_a_dep_that_serves_by_its_name_alone_is_called_a_guess(workspace):
    workspace.write(app("import fancy.core", "@fancy_archive//:lib")).sync()
    assert [(x["code"], x["severity"]) for x in workspace.findings()] == [
        ("guessed-dep", "warning")
    ]
    policy = '[resolve]\nfancy = "@fancy_archive//:lib"'
    assert workspace.write({"buildgen.toml": policy}).findings() == []
