load("@rules_python//python:defs.bzl", "py_library")
load("//helped:wheels.bzl", "wheels")

py_library(
    name = "use",
    srcs = ["use.py"],
    deps = wheels(["pytables"]),
)
