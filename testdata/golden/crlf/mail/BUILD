load("@rules_python//python:defs.bzl", "py_library")

py_library(
    name = "address",
    srcs = ["address.py"],
)

py_library(
    name = "draft",
    srcs = ["draft.py"],
)

py_library(
    name = "sender",
    srcs = ["sender.py"],
    deps = [
        ":draft",
    ],
)
