load("@rules_python//python:defs.bzl", "py_library")
load("@house//:defs.bzl", "loose_library", "module", "program")

py_library(
    name = "faking",
    srcs = ["faking.py"],
)

py_library(
    name = "generated",
    srcs = ["generated.py"],
    deps = [
        "//made:api_py",
        "//made:math_gen",
    ],
)

loose_library(
    name = "loose",
    srcs = ["loose.py"],
    deps = ["//base:ledger"],
)

program(
    name = "tool",
    srcs = ["tool.py"],
    libraries = ["//base:money"],
)

module(
    name = "typed",
    srcs = ["typed.py"],
    pyi_deps = ["//base:money"],
)
