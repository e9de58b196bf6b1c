# gazelle:map_kind py_library module @house//:defs.bzl

load("@rules_python//python:defs.bzl", "py_library")

py_library(
    name = "use",
    srcs = ["use.py"],
)
