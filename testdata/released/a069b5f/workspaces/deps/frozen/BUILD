load("@rules_python//python:defs.bzl", "py_library")

# keep
py_library(
    name = "use",
    srcs = ["use.py"],
)
