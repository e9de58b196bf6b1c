# buildgen: managed

load("@rules_python//python:defs.bzl", "py_library")

py_library(
    name = "whole_package",
    srcs = [
        "a.py",
        "b.py",
    ],
)
