load("@rules_python//python:defs.bzl", "py_library")

py_library(
    name = "units_impl",
    srcs = ["units.py"],
)

alias(
    name = "units",
    actual = ":units_impl",
    visibility = ["//visibility:public"],
)
