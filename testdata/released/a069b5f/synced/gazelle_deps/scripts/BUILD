# gazelle:python_resolve_sibling_imports true

load("@rules_python//python:defs.bzl", "py_library")

py_library(
    name = "helper",
    srcs = ["helper.py"],
)

py_library(
    name = "use",
    srcs = ["use.py"],
    deps = [":helper"],
)
