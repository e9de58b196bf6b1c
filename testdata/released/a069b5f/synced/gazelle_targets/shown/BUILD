# gazelle:python_default_visibility //names:__pkg__
# gazelle:python_visibility //cases:__pkg__

load("@rules_python//python:defs.bzl", "py_library")

py_library(
    name = "shown",
    srcs = ["a.py"],
    visibility = [
        "//cases:__pkg__",
        "//names:__pkg__",
    ],
)
