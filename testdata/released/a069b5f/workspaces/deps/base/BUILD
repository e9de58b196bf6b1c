load("@rules_python//python:defs.bzl", "py_library")

package(default_visibility = ["//visibility:public"])

py_library(
    name = "clock",
    srcs = ["clock.py"],
)

py_library(
    name = "money",
    srcs = ["money.py"],
)

py_library(
    name = "plugin",
    srcs = ["plugin.py"],
)

py_library(
    name = "left",
    srcs = ["left.py"],
)

py_library(
    name = "right",
    srcs = ["right.py"],
)

py_library(
    name = "ledger",
    srcs = ["ledger.py"],
    deps = [":money"],
)

py_library(
    name = "accepted",
    deps = [
        ":clock",
        ":left",
    ],
)

py_library(
    name = "preferred",
    deps = [":right"],
)
