load("@rules_python//python:defs.bzl", "py_library")

py_library(
    name = "draft",
    srcs = ["draft.py"]
    visibility = ["//visibility:public"],
)
