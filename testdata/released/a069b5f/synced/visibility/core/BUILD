load("@rules_python//python:defs.bzl", "py_library")

py_library(
    name = "bridge",
    srcs = ["bridge.py"],
    deps = ["//app:settings"],
)

py_library(
    name = "legacy",
    srcs = ["legacy.py"],
    deps = ["//app:settings"],
)

py_library(
    name = "pure",
    srcs = ["pure.py"],
)
