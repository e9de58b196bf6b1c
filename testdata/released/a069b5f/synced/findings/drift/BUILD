load("@house//:defs.bzl", "trial")
load("@rules_python//python:defs.bzl", "py_library", "py_test")

py_library(
    name = "deleted",
    srcs = [
        "deleted.py",
    ],
)

py_library(
    name = "missing",
    srcs = ["missing.py"],
    deps = ["//base:money"],
)

py_library(
    name = "unused",
    srcs = ["unused.py"],
)

py_test(
    name = "attribute_test",
    size = "large",
    srcs = ["attribute_test.py"],
)

trial(
    name = "macro_test",
    srcs = ["macro_test.py"],
)

py_library(
    name = "new",
    srcs = ["new.py"],
)
