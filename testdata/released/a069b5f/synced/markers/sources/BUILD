load("@rules_python//python:defs.bzl", "py_library", "py_test")

py_library(
    name = "annotated",
    srcs = ["annotated.py"],
    deps = [
        "//base:csv",
        "//base:json",
    ],
)

py_library(
    name = "conftest",
    srcs = ["conftest.py"],
    testonly = True,
)

py_library(
    name = "ignoring",
    srcs = ["ignoring.py"],
    deps = ["//base:money"],
)

py_library(
    name = "needing",
    srcs = ["needing.py"],
    deps = [
        "//base:clock",
        "//base:csv",
        "//base:json",
    ],
)

py_test(
    name = "alone_test",
    srcs = ["alone_test.py"],
)
