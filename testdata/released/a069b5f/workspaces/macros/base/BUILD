load("@rules_python//python:defs.bzl", "py_library")

package(default_visibility = ["//visibility:public"])

py_library(
    name = "money",
    srcs = ["money.py"],
)

py_library(
    name = "runner",
    srcs = ["runner.py"],
)

py_library(
    name = "ledger",
    srcs = ["ledger.py"],
    deps = [":money"],
)
