load("@rules_python//python:defs.bzl", "py_library")

py_library(
    name = "a",
    srcs = ["a.py"],
    deps = [":b"],
)

py_library(
    name = "b",
    srcs = ["b.py"],
)
