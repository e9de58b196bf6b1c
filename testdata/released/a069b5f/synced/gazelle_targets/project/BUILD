# gazelle:python_generation_mode project

load("@rules_python//python:defs.bzl", "py_library")

py_library(
    name = "project",
    srcs = [
        "a.py",
        "inner/b.py",
    ],
    visibility = ["//:__subpackages__"],
)
