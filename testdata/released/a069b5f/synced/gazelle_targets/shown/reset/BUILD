# gazelle:python_default_visibility DEFAULT

load("@rules_python//python:defs.bzl", "py_library")

py_library(
    name = "reset",
    srcs = ["a.py"],
    visibility = [
        "//:__subpackages__",
        "//cases:__pkg__",
    ],
)
