"""An imported `.proto` file gets its Python targets."""

import pytest
from support.workspace import MODULE, build_file, rule

PROTOBUF = MODULE + 'bazel_dep(name = "protobuf", version = "29.3", repo_name = "pb")\n'
GRPC = PROTOBUF + 'bazel_dep(name = "grpc", version = "1.70.1")\n'
PAIR = """
load("@grpc//bazel:python_rules.bzl", "py_proto_library")

proto_library(
    name = "order_proto",
    srcs = ["order.proto"],
    deps = ["@pb//:any_proto"],
)

py_proto_library(
    name = "order_py",
    tags = ["api"],
    deps = [":order_proto"],
)
"""
HOUSE = """
load("@pb//bazel:py_proto_library.bzl", "py_proto_library")
load("@grpc//bazel:python_rules.bzl", "py_grpc_library")

def house_proto(name, srcs, deps = [], has_services = False, visibility = None):
    native.proto_library(name = name + "_proto", srcs = srcs)
    py_proto_library(name = name + "_py", deps = [name + "_proto"], visibility = visibility)
    if has_services:
        py_grpc_library(name = name + "_grpc", srcs = [name + "_proto"], visibility = visibility)
"""


def importing(module, proto=""):
    user = {"app/BUILD": build_file(rule("main"), public=False)}
    user["app/main.py"] = f"from api import {module}\n"
    return user | {"MODULE.bazel": GRPC, "api/refund.proto": proto}


def test_as_its_neighbour_does_with_the_files_that_it_imports(workspace):
    proto = """
        import "api/order.proto";
        import public "api/reason.proto";
        // import "api/gone.proto";
        import "google/protobuf/timestamp.proto";
    """
    files = {"api/BUILD": PAIR, "api/order.proto": "", "api/reason.proto": ""}
    workspace.write(importing("refund_pb2", proto) | files).sync()
    rules = workspace.rules("api")
    assert list(rules)[2:] == ["reason_proto", "refund_proto", "refund_py"]
    deps = [":order_proto", ":reason_proto", "@pb//:timestamp_proto"]
    assert workspace.deps("//api:refund_proto") == deps
    assert (rules["refund_py"]["tags"], rules["refund_py"]["deps"]) == (["api"], [":refund_proto"])
    assert rules["refund_py"]["visibility"] == ["//app:__pkg__"]
    assert workspace.deps("//app:main") == ["//api:refund_py"]


@pytest.mark.parametrize(
    ("module", "load"),
    [(PROTOBUF, "@pb//bazel:py_proto_library.bzl"), (MODULE, "@rules_python//python:proto.bzl")],
)
def test_else_with_the_stock_rules(workspace, module, load):
    workspace.write(importing("refund_pb2") | {"MODULE.bazel": module}).sync()
    assert f'load("{load}", "py_proto_library")' in workspace.read("api/BUILD")
    assert workspace.deps("//api:refund_py_pb2") == [":refund_proto"]
    assert workspace.deps("//app:main") == ["//api:refund_py_pb2"]


def test_services_on_a_proto_library_that_is_there(workspace):
    build = {"api/BUILD": 'proto_library(name = "api", srcs = ["refund.proto"])\n'}
    workspace.write(importing("refund_pb2, refund_pb2_grpc") | build).sync()
    assert list(workspace.rules("api")) == ["api", "refund_py_pb2", "refund_py_pb2_grpc"]
    services = workspace.rules("api")["refund_py_pb2_grpc"]
    assert (services["srcs"], services["deps"]) == ([":api"], [":refund_py_pb2"])
    assert len(workspace.deps("//app:main")) == 2


def house(folder, **attrs):
    call = rule("protos", kind="house_proto", srcs=["order.proto"], **attrs)
    files = {f"{folder}/BUILD": 'load("//:m.bzl", "house_proto")\n\n' + call}
    return files | {f"{folder}/order.proto": "", "m.bzl": HOUSE, "BUILD": ""}


def test_it_joins_the_one_target_of_its_package(workspace):
    workspace.write(importing("refund_pb2") | house("api", visibility=["//app:__pkg__"])).sync()
    assert workspace.attr("//api:protos", "srcs") == ["order.proto", "refund.proto"]
    assert workspace.deps("//app:main") == ["//api:protos_py"]


@pytest.mark.parametrize(("module", "dep"), [("refund_pb2", "py"), ("refund_pb2_grpc", "grpc")])
def test_a_macro_of_another_package(workspace, module, dep):
    workspace.write(importing(module) | house("orders", has_services=True)).sync()
    assert ("has_services" in workspace.rules("api")["protos"]) == (dep == "grpc")
    assert workspace.attr("//api:protos", "visibility") == ["//app:__pkg__"]
    assert workspace.deps("//app:main") == [f"//api:protos_{dep}"]


@pytest.mark.parametrize(
    "files",
    [
        {"api/refund.proto": 'import "google/api/annotations.proto";'},
        {
            "api/BUILD": 'load("@r//:r.bzl", "all_languages")\n'
            + rule("r", kind="all_languages", srcs=["refund.proto"])
        },
        {"buildgen.toml": 'generate.mode = "off"'},
    ],
)
def test_what_may_not_build_or_may_be_built_gets_none(workspace, files):
    before = workspace.write(importing("refund_pb2") | files).contents()
    assert "api/refund.proto" in workspace.sync(status=1).stdout
    assert workspace.contents() == before


def test_one_that_nothing_imports_gets_none(workspace):
    assert workspace.write(importing("refund_pb2") | {"app/main.py": ""}).findings() == []


def test_the_deps_of_an_old_style_rule_are_not_its_modules(workspace):
    rules = rule("a_py", kind="py_proto_library", srcs=["refund.proto"])
    rules += rule("b_py", ":a_py", kind="py_proto_library", srcs=["b.proto"])
    workspace.write(importing("refund_pb2") | {"api/BUILD": build_file(rules), "api/b.proto": ""})
    workspace.sync()
    assert workspace.deps("//app:main") == ["//api:a_py"]


def test_its_rules_move_with_it(repository):
    files = {"api/BUILD": PAIR, "api/order.proto": "message Order {}\n", "v2/BUILD": ""}
    repository.commit(importing("order_pb2") | files).run("sync")
    repository.move("api/order.proto", "v2/purchase.proto")
    repository.write({"app/main.py": "from v2 import purchase_pb2\n"}).sync()
    assert repository.deps("//v2:purchase_py") == [":purchase_proto"]
    assert repository.deps("//v2:purchase_proto") == ["@pb//:any_proto"]
    assert repository.deps("//app:main") == ["//v2:purchase_py"]


BILLING = PAIR.replace("order_", "billing_")


def test_a_name_that_is_about_the_model_is_not_taken(workspace):
    files = {"proto/BUILD": BILLING, "proto/order.proto": ""}
    workspace.write(importing("refund_pb2") | files).sync()
    assert list(workspace.rules("api")) == ["refund_proto", "refund_py"]


def test_it_does_not_join_a_rule_that_it_would_need(workspace):
    other = rule("q", "//api:billing_proto", kind="proto_library", srcs=["q.proto"])
    files = {"api/BUILD": BILLING, "api/order.proto": "", "q/BUILD": build_file(other)}
    workspace.write(importing("refund_pb2", 'import "q/q.proto";') | files | {"q/q.proto": ""})
    workspace.sync()
    assert workspace.deps("//api:refund_billing_proto") == ["//q"]
    assert workspace.deps("//app:main") == ["//api:refund_billing_py"]


@pytest.mark.parametrize("others", [{}, house("orders")])
def test_its_rules_go_with_it(repository, others):
    repository.commit(importing("refund_pb2") | others).sync()
    repository.commit().write({"api/refund.proto": None})
    assert "app/main.py imports api.refund_pb2" in repository.sync(status=1).stdout
    repository.write({"app/main.py": ""}).sync()
    assert "api/BUILD" not in repository.contents()
    assert repository.deps("//app:main") == []


def test_one_of_several_leaves_their_rule(repository):
    repository.commit(importing("refund_pb2") | house("api", visibility=["//app:__pkg__"])).sync()
    repository.commit().write({"api/order.proto": None}).sync()
    assert repository.attr("//api:protos", "srcs") == ["refund.proto"]


def proto(name, *deps, srcs=None):
    return rule(name, *deps, kind="proto_library", srcs=srcs or [f"{name}.proto"])


def test_its_rules_stay_while_another_proto_imports_it(repository):
    files = {"api/BUILD": proto("a") + proto("b", ":a"), "api/b.proto": 'import "api/a.proto";'}
    repository.commit(files | {"api/a.proto": ""}).write({"api/a.proto": None})
    assert "api/b.proto imports api/a.proto" in repository.sync(status=1).stdout
    assert repository.read("api/BUILD") == files["api/BUILD"]


def test_a_rule_goes_with_all_of_its_several(repository):
    rules = proto("p", srcs=["a.proto", "b.proto"]) + rule("p_py", ":p", kind="py_proto_library")
    files = {"api/a.proto": "", "api/b.proto": ""}
    repository.commit(files | {"api/BUILD": rules.replace('    srcs = ["p_py.py"],\n', "")})
    repository.write(dict.fromkeys(files)).sync()
    assert "api/BUILD" not in repository.contents()


def test_a_genrule_holds_a_deleted_one(repository):
    text = rule("g", kind="genrule", srcs=["a.proto", "gen.sh"], outs=["o"], cmd="make")
    repository.commit({"api/BUILD": text, "api/a.proto": "", "api/gen.sh": ""})
    assert "//api:g refers to it" in repository.write({"api/a.proto": None}).sync(status=1).stdout
    assert repository.read("api/BUILD") == text


def test_one_that_moves_again_before_any_commit(repository):
    files = {"api/BUILD": PAIR, "api/order.proto": "message Order {}\n"}
    files["buildgen.toml"] = 'visibility.on_violation = "widen"'
    repository.commit(importing("order_pb2") | files).sync()
    repository.commit()
    for old, new in ("order", "sale"), ("sale", "purchase"):
        repository.move(f"api/{old}.proto", f"api/{new}.proto")
        repository.write({"app/main.py": f"from api import {new}_pb2\n"}).sync()
    assert list(repository.rules("api")) == ["purchase_proto", "purchase_py"]
    assert repository.deps("//app:main") == ["//api:purchase_py"]


@pytest.mark.parametrize(("kind", "attr"), [("py_proto_compile", "protos"), ("api", "srcs")])
def test_a_deleted_one_leaves_any_list_of_them(repository, kind, attr):
    text = f'load("@x//:d.bzl", "{kind}")\n\n{kind}(name = "p", {attr} = ["a.proto", "b.proto"])\n'
    repository.commit({"api/BUILD": text, "api/a.proto": "", "api/b.proto": ""})
    repository.write({"api/a.proto": None}).sync()
    assert repository.attr("//api:p", attr) == ["b.proto"]


@pytest.mark.parametrize(
    "text", ['import "acme/api/a.proto";', 'option o = "x/*";\nimport "api/a.proto";\n/* c */']
)
def test_an_importer_is_seen_behind_a_prefix_or_a_string(repository, text):
    rules = rule("a", kind="proto_library", srcs=["a.proto"], import_prefix="acme") + proto("b")
    repository.commit({"api/BUILD": rules, "api/a.proto": "", "api/b.proto": text})
    assert "api/b.proto imports" in repository.write({"api/a.proto": None}).sync(status=1).stdout


def test_an_importer_of_its_namesake_does_not_hold_it(repository):
    files = {"v1/BUILD": proto("a"), "v1/a.proto": "", "v2/BUILD": proto("a") + proto("b", ":a")}
    repository.commit(files | {"v2/a.proto": "", "v2/b.proto": 'import "a.proto";'})
    repository.write({"v1/a.proto": None}).sync()
    assert "v1/BUILD" not in repository.contents()


def test_a_distant_namesake_does_not_stand_in_for_it(repository):
    rules = rule("a", kind="proto_library", srcs=["a.proto"], strip_import_prefix="/v1")
    files = {"v1/BUILD": rules + proto("b"), "v1/a.proto": "", "v1/b.proto": 'import "a.proto";'}
    repository.commit(files | {"v2/BUILD": proto("a"), "v2/a.proto": ""})
    assert "v1/b.proto imports" in repository.write({"v1/a.proto": None}).sync(status=1).stdout


def test_a_deleted_one_stays_in_a_list_whose_order_may_matter(repository):
    call = 'compare(name = "p", pair = ["a.proto", "b.proto"])\n'
    text = 'load("@x//:d.bzl", "compare")\n\n' + call
    repository.commit({"api/BUILD": text, "api/a.proto": "", "api/b.proto": ""})
    repository.write({"api/a.proto": None}).sync(status=1)
    assert repository.read("api/BUILD") == text
