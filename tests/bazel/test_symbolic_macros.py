"""Bazel 7 has no `macro()`, so the expectations here are fixed. Bazel 9.0.0 agrees with them."""

import pytest
from support.reading import read_package

from buildgen._bazel.label import absolute

WORKSPACE = {
    "tools/rules.bzl": """
        def _nothing(ctx):
            return []

        py_library = rule(
            _nothing,
            attrs = {"srcs": attr.label_list(allow_files = True), "deps": attr.label_list()},
        )
    """,
    "tools/defs.bzl": """
        load(":rules.bzl", "py_library")

        def _plain(name, visibility, srcs, needs):
            py_library(name = name, srcs = srcs, deps = needs + ["//base"], visibility = visibility)

        _ATTRS = {"srcs": attr.label_list(), "needs": attr.label_list()}
        plain = macro(implementation = _plain, attrs = _ATTRS)

        def _needing(**options):
            return _ATTRS | {"needs": attr.label_list(**options)}

        defaulted = macro(implementation = _plain, attrs = _needing(default = [":log"]))
        demanding = macro(implementation = _plain, attrs = _needing(mandatory = True))

        def _inheriting(name, deps, **kwargs):
            py_library(name = name, deps = (deps or []) + ["//base"], **kwargs)

        inheriting = macro(implementation = _inheriting, inherit_attrs = py_library)

        def _closed(name, **kwargs):
            py_library(name = name, deps = ["//base"], **kwargs)

        closed = macro(implementation = _closed, inherit_attrs = py_library, attrs = {"deps": None})

        def _single(name, visibility, src, traced, testonly, **kwargs):
            deps = ["//base:tracing"] if traced else []
            py_library(name = name, srcs = [src.name], deps = deps, visibility = visibility)

        single = macro(
            implementation = _single,
            inherit_attrs = "common",
            attrs = {
                "src": attr.label(configurable = False),
                "traced": attr.bool(configurable = False),
            },
        )

        def _inner(name, visibility, srcs, needs):
            py_library(name = name, srcs = srcs, deps = needs, visibility = None)

        inner = macro(implementation = _inner, attrs = _ATTRS)

        def _shared(name, visibility, srcs, needs):
            viewers = visibility + ["//y:all"]
            py_library(name = name, srcs = srcs, deps = needs, visibility = viewers)

        shared = macro(implementation = _shared, attrs = _ATTRS)

        def _outer(name, visibility, srcs, needs):
            plain(name = name, srcs = srcs, needs = needs + ["//base:log"], visibility = visibility)

        outer = macro(implementation = _outer, attrs = _ATTRS)

        def legacy(name, deps = []):
            plain(name = name, srcs = [name + ".py"], needs = deps)
    """,
}
SRCS = "srcs = ['a.py']"
BASE = "//base:base"
DEFAULT = "package(default_visibility = ['//d:__pkg__'])"

DEPS = [
    ("plain", f"{SRCS}, needs = [':b']", "needs", {"//pkg:b", BASE}),
    ("plain", SRCS, "needs", {BASE}),
    (
        "plain",
        f"{SRCS}, needs = select({{'//conditions:default': [':b']}})",
        "needs",
        {"//pkg:b", BASE},
    ),
    ("defaulted", SRCS, "", {"//tools:log", BASE}),
    ("defaulted", f"{SRCS}, needs = [':b']", "needs", {"//pkg:b", BASE}),
    ("inheriting", SRCS, "deps", {BASE}),
    ("inheriting", f"{SRCS}, deps = ['//x']", "deps", {"//x:x", BASE}),
    ("closed", SRCS, "", {BASE}),
    ("single", "src = 'a.py'", "", set()),
    ("single", "src = 'a.py', traced = True, tags = ['x']", "", {"//base:tracing"}),
    ("shared", SRCS, "needs", set()),
    ("outer", SRCS, "needs", {"//base:log", BASE}),
    ("legacy", "", "deps", {BASE}),
]
VISIBILITY = [
    ("plain", SRCS, "", set()),
    ("plain", SRCS, DEFAULT, {"//d:__pkg__"}),
    ("plain", f"{SRCS}, visibility = ['//x:__pkg__']", DEFAULT, {"//x:__pkg__"}),
    ("inheriting", f"{SRCS}, visibility = [':friends']", "", {"//pkg:friends"}),
    ("inner", f"{SRCS}, visibility = ['//x:__pkg__']", DEFAULT, set()),
    ("shared", SRCS, "", {"//y:all"}),
    ("shared", SRCS, DEFAULT, {"//d:__pkg__", "//y:all"}),
    ("outer", SRCS, DEFAULT, {"//d:__pkg__"}),
    ("legacy", "", DEFAULT, {"//d:__pkg__"}),
]
REFUSED = [
    ("plain", f"{SRCS}, deps = [':b']"),
    ("demanding", SRCS),
    ("closed", f"{SRCS}, deps = [':b']"),
]


def build_file(symbol, arguments, before=""):
    return f"load('//tools:defs.bzl', '{symbol}')\n{before}\n{symbol}(name = 'a', {arguments})\n"


def package_of(*call):
    return read_package(build_file(*call), ["a.py"], WORKSPACE)


def labels(texts):
    return {absolute(text, "pkg") for text in texts}


@pytest.mark.parametrize(("symbol", "arguments", "deps_attr", "deps"), DEPS)
def test_sources_and_deps(symbol, arguments, deps_attr, deps):
    (rule,) = package_of(symbol, arguments).rules
    found = rule.expansion
    assert (found.symbol, found.deps_attr, found.is_whole) == ("py_library", deps_attr, True)
    assert labels(rule.values("srcs")) == {"//pkg:a.py"}
    assert labels(rule.values(deps_attr) + found.implicit_deps) == deps


@pytest.mark.parametrize(("symbol", "arguments", "before", "viewers"), VISIBILITY)
def test_who_sees_the_target_beside_its_own_and_the_macros_package(
    symbol, arguments, before, viewers
):
    package = package_of(symbol, arguments, before)
    held = package.rules[0].attrs.get("visibility") or package.default_visibility
    assert held is None or held.complete
    assert labels(held.values if held else ()) - {"//tools:__pkg__", "//pkg:__pkg__"} == viewers


def test_the_package_of_the_macro_sees_what_the_macro_keeps_to_itself():
    assert package_of("inner", SRCS).rules[0].values("visibility") == ("//tools:__pkg__",)


@pytest.mark.parametrize(("symbol", "arguments"), REFUSED)
def test_a_call_that_bazel_refuses(symbol, arguments):
    assert package_of(symbol, arguments).rules[0].expansion.fails


def test_the_arguments_that_a_macro_takes():
    plain, closed = (package_of(symbol, SRCS).rules[0] for symbol in ("plain", "closed"))
    assert plain.expansion.parameters == ("name", "needs", "srcs", "visibility")
    assert (closed.takes("testonly"), closed.takes("deps")) == (True, False)
