load("@rules_python//python:defs.bzl", "py_library", "py_test")

py_library(
    name = "deleted",
    srcs = [
        "deleted.py",
        "gone.py",
    ],
)

py_library(
    name = "missing",
    srcs = ["missing.py"],
)

py_library(
    name = "unused",
    srcs = ["unused.py"],
    deps = ["//base:clock"],
)

py_test(
    name = "attribute_test",
    srcs = ["attribute_test.py"],
)

py_test(
    name = "macro_test",
    srcs = ["macro_test.py"],
)
