load("@rules_python//python:defs.bzl", "py_library", "py_test")

py_library(
    name = "old",
    srcs = ["old.py"],
)

py_test(
    name = "old_test",
    srcs = ["old_test.py"],
)
