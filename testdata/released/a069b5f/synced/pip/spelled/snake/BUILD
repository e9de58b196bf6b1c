load("@rules_python//python:defs.bzl", "py_library")

py_library(
    name = "use",
    srcs = ["use.py"],
    deps = ["@pypi//:typing_extensions"],
)
