# buildgen: managed

load("@rules_python//python:defs.bzl", "py_library")

py_library(
    name = "report",
    srcs = ["page.py"],
    imports = [".."],
    visibility = ["//lib:__subpackages__"],
    deps = ["//lib/units"],
)
