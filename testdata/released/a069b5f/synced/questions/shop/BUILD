load("@rules_python//python:defs.bzl", "py_binary", "py_library", "py_test")

py_library(
    name = "shop",
    srcs = ["__init__.py"],
)

filegroup(
    name = "prices",
    srcs = ["prices.csv"],
)

py_library(
    name = "cart",
    srcs = ["cart.py"],
    pyi_deps = ["//base:types"],
    deps = [
        ":shop",
        "//base:csv",
        "//base:ledger",
        "//base:plugin",
        "//base:rates",
        "@pypi//pyyaml",
    ],
)

py_library(
    name = "conftest",
    srcs = ["conftest.py"],
    testonly = True,
    deps = [":shop"],
)

py_binary(
    name = "tool",
    srcs = ["tool.py"],
    deps = [
        ":cart",
        ":shop",
    ],
)

py_test(
    name = "cart_test",
    srcs = ["cart_test.py"],
    deps = [
        ":cart",
        ":conftest",
        ":shop",
    ],
)

py_library(
    name = "lost",
    srcs = ["lost.py"],
    deps = [":shop"],
)

py_library(name = "priced", srcs = ["priced.py"], data = [":prices"], deps = [":shop"])
