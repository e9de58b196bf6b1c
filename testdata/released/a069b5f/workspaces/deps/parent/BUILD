load("@rules_python//python:defs.bzl", "py_library")

py_library(
    name = "parent",
    srcs = ["__init__.py"],
)

py_library(
    name = "use",
    srcs = ["use.py"],
)
