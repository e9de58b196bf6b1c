"""What the macros of macros.bzl share."""

load("@rules_python//python:defs.bzl", "py_binary", "py_library", "py_test")

library = py_library
stock = struct(binary = py_binary, library = py_library, test = py_test)

DEVICES = ["small", "large"] + {"remote": None}.keys()
_WHEELS = {"arrays": ["@pypi//arrays"], "plots": ["@pypi//plots", "@pypi//arrays"]}

def anchored(text):
    return str(Label(text))

def wheels(names):
    names = names if type(names) == type([]) else [names]
    return {label: None for name in names for label in _WHEELS[name]}.keys()

def if_fast(then, otherwise = []):
    return select({anchored("//base:fast"): then, "//conditions:default": otherwise})

def extended(attrs, key, more):
    return attrs | {key: (attrs.get(key) or []) + more}

def _nothing(_ctx):
    return []

render = rule(_nothing, attrs = {"src": attr.label(allow_files = True), "out": attr.output()})

typed_py_library = rule(
    _nothing,
    attrs = {"srcs": attr.label_list(allow_files = True), "deps": attr.label_list()},
)

stamp = rule(_nothing, attrs = {"deps": attr.label_list()})
