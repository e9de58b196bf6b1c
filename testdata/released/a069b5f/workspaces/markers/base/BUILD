load("@rules_python//python:defs.bzl", "py_library")

package(default_visibility = ["//visibility:public"])

py_library(
    name = "clock",
    srcs = ["clock.py"],
)

py_library(
    name = "csv",
    srcs = ["csv.py"],
)

py_library(
    name = "json",
    srcs = ["json.py"],
)

py_library(
    name = "money",
    srcs = ["money.py"],
)
