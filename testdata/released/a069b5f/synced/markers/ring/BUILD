# buildgen: managed

load("@rules_python//python:defs.bzl", "py_library")

py_library(
    name = "a",
    srcs = [
        "a.py",
        "b.py",
    ],
)

py_library(
    name = "shown",
    srcs = ["shown.py"],
    visibility = [
        "//keep:__pkg__",  # keep
    ],
)
