load("@rules_python//python:defs.bzl", "py_library")

py_library(
    name = "cart",
    srcs = ["cart.py"],
)

py_library(
    name = "money",
    srcs = ["money.py"],
)

py_library(
    name = "pricing",
    srcs = ["pricing.py"],
    deps = [":cart"],
)
