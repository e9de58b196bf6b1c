load("@rules_python//python:defs.bzl", "py_library")

py_library(
    name = "bridge",
    srcs = ["bridge.py"],
)

py_library(
    name = "legacy",
    srcs = ["legacy.py"],
)

py_library(
    name = "pure",
    srcs = ["pure.py"],
)
