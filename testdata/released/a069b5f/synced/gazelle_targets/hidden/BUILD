# gazelle:python_default_visibility NONE

load("@rules_python//python:defs.bzl", "py_library")

py_library(
    name = "hidden",
    srcs = ["a.py"],
)
