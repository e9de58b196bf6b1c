load("@rules_python//python:defs.bzl", "py_library")

py_library(
    name = "has_it",
    srcs = ["has_it.py"],
    deps = ["//lib:units"],
)

py_library(
    name = "lacks_it",
    srcs = ["lacks_it.py"],
)

py_library(
    name = "dropped_it",
    srcs = ["dropped_it.py"],
    deps = ["//lib:units"],
)
