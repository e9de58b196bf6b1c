import gc

import pytest
from msgspec.structs import astuple
from support.reading import read_attribute, read_package, reader_of

from buildgen._bazel.rules import Unexpanded

DEFS = "//tools:defs.bzl"
RULES = "@rules_python//python:defs.bzl"
WORKSPACE = {
    "tools/base.bzl": """
        BASE = [Label(":base")]
        generator = rule(implementation = None, attrs = {"src": attr.label()})
    """,
    "tools/defs.bzl": """
        load("@rules_python//python:defs.bzl", _library = "py_library")
        load("@other//:x.bzl", "OTHER")
        load(":base.bzl", "BASE", "generator")
        load(":absent.bzl", "absent")

        COMMON = BASE + ["//common"]
        _WHEELS = {"np": ["@pypi//numpy"], "odd": OTHER}
        library = _library
        test = native.py_test
        py = struct(library = _library)

        def wheels(names):
            return [label for name in names for label in _WHEELS[name]]

        def checked_test(name, deps = [], **kwargs):
            kwargs.pop("strict", None)
            test(name = name, srcs = [name + ".py"], deps = deps + ["//testing"], **kwargs)

        def py_suite():
            for src in native.glob(["*_test.py"]):
                checked_test(src.removesuffix(".py"))

        def generated(name):
            generator(name = name + "_gen")
            library(name = name, srcs = [name + "_gen"])

        def py_lost(name):
            absent(name = name)

        def lost(name):
            absent(name = name)

        alias_of_checked = checked_test
    """,
}


def package_with(call, files):
    names = "'checked_test', 'py_suite', 'py_lost', 'lost'"
    text = f"load('{DEFS}', {names})\nload('@x//:x.bzl', 'OTHER', 'far')\n{call}"
    return read_package(text, files, WORKSPACE)


@pytest.mark.parametrize("label", [DEFS, f"@{DEFS}", f"@@{DEFS}"])
def test_constants_and_functions_are_loaded(label):
    before = f"load('{label}', 'COMMON', 'wheels')"
    found = read_attribute("COMMON + wheels(['np'])", before, workspace=WORKSPACE)
    assert (found.values, found.complete) == (("//tools:base", "//common", "@pypi//numpy"), True)
    assert [call[:2] for call in found.calls] == [("wheels", ("np",))]


@pytest.mark.parametrize("source", [None, "X = [", "Y = []", "X = X", "X = ['a']\nimport os"])
def test_a_missing_or_broken_file_makes_its_values_opaque(source):
    workspace = {"pkg/x.bzl": source} if source else {}
    found = read_attribute("[':a'] + X", "load(':x.bzl', 'X')", workspace=workspace)
    assert (found.values, found.complete) == ((":a",), False)


def test_a_file_that_changes_its_globals_runs_in_order():
    source = "X = ['a']\nY = X + []\ndef add(x):\n  X.append(x)\nadd('b')\nadd('b')"
    found = read_attribute("X + Y", "load(':x.bzl', 'X', 'Y')", workspace={"pkg/x.bzl": source})
    assert found.values == ("a", "b", "b", "a")


@pytest.mark.parametrize(
    "label", ["//..:x.bzl", ":../../x.bzl", "///etc:x.bzl", "//:/x.bzl", "@r//:x.bzl", ":secret"]
)
def test_only_bzl_files_inside_the_workspace_are_opened(label):
    opened = []
    text = f"load('{label}', 'X')\nf(name = 'a', deps = X)"
    package = reader_of({}, opened).package("pkg", "pkg/BUILD", text.encode(), [])
    assert not package.rules[0].attrs["deps"].complete
    assert opened == []


def test_a_file_is_opened_once_and_only_for_a_value_or_an_expansion():
    opened = []
    reader = reader_of(WORKSPACE, opened)
    load = f"load('{DEFS}', 'checked_test', 'wheels')\n"
    call = f"{load}checked_test(name = 'a')".encode()
    reader.package("a", "a/BUILD", call, [], Unexpanded(always=("checked_test",)))
    assert opened == []
    reader.package("a", "a/BUILD", call, [])
    for name in "bc":
        reader.package(name, f"{name}/BUILD", f"{load}x = wheels(['np'])".encode(), [])
    assert opened == ["tools/defs.bzl"]


def test_one_package_cannot_change_what_another_loads():
    reader = reader_of(WORKSPACE)
    load = f"load('{DEFS}', 'COMMON')\n"
    data = f"{load}f(name = 'a', deps = COMMON)".encode()
    before = reader.package("a", "a/BUILD", data, [])
    reader.package("b", "b/BUILD", f"{load}x = COMMON.append('y')".encode(), [])
    assert reader.package("a", "a/BUILD", data, []) == before


def test_a_load_cycle_is_a_problem():
    workspace = {
        "pkg/a.bzl": "load(':b.bzl', 'B')\nA = B\nC = []",
        "pkg/b.bzl": "load(':a.bzl', 'C')\nB = C",
    }
    problem = read_package("load(':a.bzl', 'A')\nx = A", workspace=workspace).problem
    assert problem == (2, "load cycle: //pkg:b.bzl loads //pkg:a.bzl, which leads back to it")


@pytest.mark.parametrize("other", ["", "f(name = 'b', data = [':a.py'])"])
def test_a_call_has_the_sources_that_its_macro_gives(other):
    package = package_with(f"checked_test(name = 'a')\n{other}", ["a.py"])
    rule = package.rules[0]
    assert (rule.name, rule.expansion.symbol, rule.values("srcs")) == ("a", "py_test", ("a.py",))
    assert (rule.editable, rule.attrs["srcs"].extendable) == (True, False)
    assert (rule.arguments, package.hidden_rules) == (set(), ())


def test_a_macro_gets_its_arguments_as_they_were_at_the_call():
    package = package_with("N = 'a'\nchecked_test(name = N)\nN = 'b'", ["a.py"])
    assert [(rule.name, rule.values("srcs")) for rule in package.rules] == [("a", ("a.py",))]


def test_a_nameless_macro_may_glob():
    package = package_with("py_suite()", ["a_test.py", "b_test.py"])
    assert [rule.name for rule in package.hidden_rules] == ["a_test", "b_test"]
    assert (package.rules, package.globs) == ((), ((("*_test.py",), ()),))


@pytest.mark.parametrize(
    ("call", "unknown"),
    [
        ("py_library(name = 'a', srcs = OTHER)", True),
        ("far(name = 'a', srcs = ['b.py'] + OTHER)", True),
        ("far(srcs = ['a.py'])", True),
        ("[far(name = x) for x in OTHER]", True),
        ("py_lost(name = 'a')", True),
        ("lost(name = 'a')", False),
        ("checked_test(name = 'b')", False),
        ("copy_files(name = 'a', srcs = OTHER)", False),
        ("my_cc_test(name = 'a', srcs = OTHER)", False),
    ],
)
def test_unknown_sources(call, unknown):
    assert package_with(call, ["a.py"]).has_unknown_sources == unknown


def package_calling(symbol, arguments="", load=DEFS):
    text = f"load('{load}', '{symbol.partition('.')[0]}')\n{symbol}(name = 't', {arguments})"
    return read_package(text, workspace=WORKSPACE)


def test_an_expansion_tells_the_deps_of_the_call_from_those_of_the_macro():
    (rule,) = package_calling("checked_test", "deps = [':a'], strict = True").rules
    found = rule.expansion
    assert (found.load, found.symbol, found.deps_attr) == ("", "py_test", "deps")
    assert (rule.values("deps"), found.implicit_deps) == ((":a",), ("//testing:testing",))


def test_the_other_rules_of_a_macro_are_hidden():
    package = package_calling("generated")
    assert [(r.name, r.expansion.load, r.expansion.symbol) for r in package.rules] == [
        ("t", RULES, "py_library")
    ]
    assert [(r.name, r.load, r.symbol, r.editable) for r in package.hidden_rules] == [
        ("t_gen", "//tools:base.bzl", "generator", False)
    ]


@pytest.mark.parametrize("symbol", ["lost", "nothing", "COMMON"])
def test_a_macro_that_cannot_be_followed_may_declare_anything(symbol):
    package = package_calling(symbol)
    found = package.rules[0].expansion
    assert (found.symbol, found.is_whole) == ("", False)
    assert (package.hidden_rules, package.has_unknown_names) == ((), True)


def test_a_macro_of_another_repository_is_not_expanded():
    assert package_calling("py_test", load=RULES).rules[0].expansion is None


def test_a_method_of_an_opaque_value_declares_nothing():
    macro = """
        load("@other//:x.bzl", "MORE")
        def sorted_test(name, deps):
            outer = [dep for dep in deps + MORE if dep.startswith("@")]
            native.py_test(name = name, srcs = ["a.py"], deps = (depset(outer) or MORE).to_list())
    """
    text = "load(':m.bzl', 'sorted_test')\nsorted_test(name = 'a', deps = ['@x//:y'])"
    package = read_package(text, ["a.py"], {"pkg/m.bzl": macro})
    assert (package.rules[0].expansion.is_whole, package.has_unknown_names) == (True, False)


@pytest.mark.parametrize(
    ("beside", "is_skipped"),
    [
        ("native.filegroup(name = name + '_headers', srcs = [name + '.h'])", True),
        ("native.genrule(name = name + '_gen', outs = [name + '.py'])", False),
        ("native.py_library(name = name + '_py')", False),
        ("nanobind_extension(name = name + '_ext')", False),
        ("native.alias(name = name + '_too', actual = name)", False),
        ("native.exports_files([name + '.txt'])", False),
        ("absent(name = name)", False),
    ],
)
def test_a_quick_reading_expands_a_macro_for_compiled_code_only_once(beside, is_skipped):
    macro = f"""
        load("@other//:x.bzl", "nanobind_extension")
        load(":absent.bzl", "absent")
        def kernel(name):
            native.cc_library(name = name + "_impl")
            {beside}
    """
    text = b"load(':m.bzl', 'kernel')\nkernel(name = 'a')\nkernel(name = 'b')"
    reader = reader_of({"pkg/m.bzl": macro})
    quick, full = (reader.package("pkg", "pkg/BUILD", text, [], x) for x in (Unexpanded(), None))
    assert [rule.expansion is None for rule in quick.rules] == [False, is_skipped]
    assert "b_impl" in [rule.name for rule in full.hidden_rules]


def test_a_reading_leaves_nothing_for_the_collector():
    reader = reader_of(WORKSPACE)
    text = f"load('{DEFS}', 'wheels')\npy_test(name = 'a', deps = wheels(['np']))".encode()
    reader.package("pkg", "pkg/BUILD", text, [])
    gc.collect()
    assert reader.package("pkg", "pkg/BUILD", text, []).rules[0].values("deps") == ("@pypi//numpy",)
    assert gc.collect() == 0


def test_call():
    reader = reader_of(WORKSPACE)
    assert reader.call(DEFS, "wheels", ["np"]) == ("@pypi//numpy",)
    assert reader.call(DEFS, "wheels", []) == ()
    assert reader.call(DEFS, "wheels", ["np", "odd"]) is None
    assert reader.call(DEFS, "wheels", ["absent"]) is None


@pytest.mark.parametrize(
    ("symbol", "origin", "is_reexport"),
    [
        ("library", (RULES, "py_library"), True),
        ("py.library", (RULES, "py_library"), True),
        ("test", ("", "py_test"), True),
        ("alias_of_checked", ("", "py_test"), False),
        ("nothing", ("", ""), False),
    ],
)
def test_the_rule_behind_another_name(symbol, origin, is_reexport):
    found = package_calling(symbol).rules[0].expansion
    assert ((found.load, found.symbol), found.is_reexport) == (origin, is_reexport)


def test_declarations_of_a_module():
    included = """
        include("//deps:pip.MODULE.bazel")
        wheels = use_extension("@rules_python//python/extensions:pip.bzl", "pip")
        [wheels.parse(hub_name = "pypi", locks = {"//:%s.txt" % v: "linux"}) for v in ("a", "b")]
    """
    data = b"bazel_dep(name = 'rules_python')\ninclude('//deps:pip.MODULE.bazel')"
    rules = reader_of({"deps/pip.MODULE.bazel": included}).declarations("MODULE.bazel", data)
    assert astuple(rules[0])[:4] == ("rules_python", "bazel_dep", "", "bazel_dep")
    assert astuple(rules[-1])[:4] == (
        "",
        "wheels.parse",
        "@rules_python//python/extensions:pip.bzl",
        "pip.parse",
    )
    assert [rule.values("locks") for rule in rules[3:]] == [
        ("//:a.txt", "linux"),
        ("//:b.txt", "linux"),
    ]


def test_declarations_of_a_workspace():
    macro = """
        load("@rules_python//python:pip.bzl", "pip_parse")
        def setup():
            if not native.existing_rule("pypi"):
                pip_parse(name = "pypi", requirements_lock = Label(":lock.txt"))
    """
    data = b"workspace(name = 'w')\nload('//deps:setup.bzl', 'setup')\nsetup()"
    reader = reader_of({"deps/setup.bzl": macro})
    rules = reader.declarations("WORKSPACE", data)
    assert [rule.kind for rule in rules] == ["workspace", "setup", "pip_parse"]
    assert rules[2].text("requirements_lock") == "//deps:lock.txt"
    assert reader.declarations("WORKSPACE", b"broken(") == ()
