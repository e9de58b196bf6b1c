load("@protobuf//bazel:proto_library.bzl", "proto_library")
load("@protobuf//bazel:py_proto_library.bzl", "py_proto_library")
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
    name = "money",
    srcs = ["money.py"],
)

py_library(
    name = "plugin",
    srcs = ["plugin.py"],
)

py_library(
    name = "rates",
    srcs = ["rates.py"],
)

py_library(
    name = "types",
    srcs = ["types.py"],
)

py_library(
    name = "ledger",
    srcs = ["ledger.py"],
    deps = [":money"],
)

proto_library(
    name = "order_proto",
    srcs = ["order.proto"],
)

py_proto_library(
    name = "order_py",
    deps = [":order_proto"],
)
