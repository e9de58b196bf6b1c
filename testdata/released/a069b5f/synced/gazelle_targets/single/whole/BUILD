# gazelle:python_generation_mode package

load("@rules_python//python:defs.bzl", "py_library")

py_library(
    name = "whole",
    srcs = [
        "a.py",
        "b.py",
    ],
    visibility = ["//:__subpackages__"],
)
