# buildgen: managed

load("@rules_python//python:defs.bzl", "py_library")

py_library(
    name = "units",
    srcs = ["metric.py"],
    imports = [".."],
    visibility = ["//lib:__subpackages__"],
)
