"""`resolve_regexp`, as a directive and as a key of policy."""

import pytest
from support.gazelle import CODE, directives, synced
from support.workspace import build_file, rule


@pytest.mark.parametrize(
    ("entry", "module", "dep"),
    [
        (r"gen\..* @far//:all", "gen.a.b", "@far//:all"),
        (r"py _pb2$ @far//:all", "gen.a_pb2", "@far//:all"),
        (r"^gen\.(\w+)\.(\w+)_pb2$ @far//$1:${2}_py", "gen.a.b_pb2", "@far//a:b_py"),
        (r"^gen\.(?P<x>\w+)\.(?<y>\w+)\z @far//$x:${y}", "gen.a.b", "@far//a:b"),
        (r"^gen\.([[:lower:]]+)\pN$ @far//:$1", "gen.ab1", "@far//:ab"),
        (r"(?i)^\QGEN.\E(a)(z)?$ @far//:x$1$2$3$1_py", "gen.a", "@far//:xa"),
        (r"^gen\.(a) @far//$1", "gen.ab", "@far//ab"),
        (r"^gen\.(\w+)$ @far//:$1", "gen.a.deep", "@far//:a"),
        (r"(.*) @far//:$0", "gen", "@far//:gen"),
        (r"^gen\.(\w+)$ :${1}_lib", "gen.a", "//:a_lib"),
    ],
)
def test_patterns_and_expansion_are_those_of_go(workspace, entry, module, dep):
    synced(workspace, {"a/x.py": f"import {module}\n"}, f"resolve_regexp py {entry}")
    assert workspace.deps("//a:a") == [dep]


def test_resolve_comes_first_and_then_the_latest_and_deepest(workspace):
    text = "import gen.one, gen.two, gen.three\n"
    files = {"a/x.py": text, "b/c/x.py": text, "b/BUILD": directives("resolve_regexp py gen.t @b")}
    lines = ["resolve py gen.three @exact", "resolve_regexp py gen @first"]
    synced(workspace, files, *lines, "resolve_regexp py one @second")
    assert workspace.deps("//a:a") == ["@exact", "@first", "@second"]
    assert workspace.deps("//b/c:c") == ["@b", "@exact", "@second"]


def test_it_comes_before_the_workspaces_own_module(workspace):
    synced(workspace, {"a/x.py": "import b.y\n", "b/y.py": CODE}, "resolve_regexp py ^b @far")
    assert workspace.deps("//a:a") == ["@far"]
    assert "BUILD:1" in workspace.run("explain", "//a").stdout


def test_an_imported_member_is_kept_out_of_the_label(workspace):
    files = {"lib/BUILD": build_file(rule("cart")), "lib/cart.py": CODE}
    files["a/x.py"] = "from shop.cart import Cart\n"
    synced(workspace, files, r"resolve_regexp py ^shop\.(.*)$ //lib:$1")
    assert workspace.deps("//a:a") == ["//lib:cart"]


@pytest.mark.parametrize("entry", [r"(b)$ //c:$1", r"^(\w+_?)*\.$ //c"], ids=["no label", "slow"])
def test_what_gives_no_label_leaves_the_import_unresolved(workspace, entry):
    files = {"BUILD": directives(f"resolve_regexp py {entry}"), "a/x.py": f"import {'a' * 60}b\n"}
    workspace.write(files).sync(status=1)
    assert workspace.codes() == ["unresolved-import"]


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [("gen(", "missing ): gen("), ("(?!a)", "invalid perl operator"), (r"(a)\1", "invalid escape")],
)
def test_a_bad_pattern_is_explained(workspace, pattern, cause):
    synced(workspace, {}, f"resolve_regexp py {pattern} //c")
    (finding,) = workspace.findings()
    assert (finding["code"], finding["line"]) == ("unsupported-directive", 1)
    assert f"the pattern is not valid RE2: {cause}" in finding["message"]
    workspace.write({"buildgen.toml": f"[[resolve_regexp]]\npattern = '{pattern}'\nlabel = '//c'"})
    result = workspace.run("check")
    assert result.exit_code == 2
    assert f"resolve_regexp[0]: the pattern is not valid RE2: {cause}" in result.stderr


def test_policy_says_the_same_and_comes_later(workspace):
    policy = "[[resolve_regexp]]\npattern = '^gen\\.(a)$'\nlabel = '@near//:$1'\n"
    files = {"buildgen.toml": policy, "a/x.py": "import gen.a, gen.b\n"}
    synced(workspace, files, "resolve_regexp py gen @far")
    assert workspace.deps("//a:a") == ["@far", "@near//:a"]
