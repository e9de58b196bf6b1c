load("@rules_python//python:defs.bzl", "py_library")

py_library(
    name = "kept",
    srcs = ["kept.py"],
    deps = ["//base:plugin"],
)

py_library(
    name = "loading",
    srcs = ["loading.py"],
    deps = ["//base:money"],
)

py_library(
    name = "old_python",
    srcs = ["old_python.py"],
)

py_library(
    name = "resolved",
    srcs = ["resolved.py"],
    deps = [
        "//third_party:math",
        "//third_party:slow",
        "@api//shop/v1:order_py_proto",
    ],
)

py_library(
    name = "resolved_already",
    srcs = ["resolved_already.py"],
    deps = ["//third_party:quick"],
)

py_library(
    name = "rooted",
    srcs = ["rooted.py"],
    deps = ["//lib/units:metric"],
)

py_library(
    name = "umbrellas",
    srcs = ["umbrellas.py"],
    deps = [
        "//base:accepted",
        "//base:preferred",
    ],
)
