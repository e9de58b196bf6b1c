load("@rules_python//python:defs.bzl", "py_library")

py_library(
    name = "auto",
    srcs = [
        "a.py",
        "b.py",
    ],
)
