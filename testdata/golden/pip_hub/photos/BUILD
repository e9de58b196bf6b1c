load("@rules_python//python:defs.bzl", "py_library")

py_library(
    name = "resize",
    srcs = ["resize.py"],
    deps = [
        "@pypi//numpy",
        "@pypi//requests",
    ],
)
