load("@rules_python//python:defs.bzl", "py_library")

py_library(
    name = "money",
    srcs = ["money.py"],
)
