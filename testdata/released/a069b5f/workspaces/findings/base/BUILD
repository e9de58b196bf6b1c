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
    name = "fake",
    srcs = ["fake.py"],
    testonly = True,
)

py_library(
    name = "hidden",
    srcs = ["hidden.py"],
    visibility = ["//visibility:private"],
)

py_library(
    name = "first",
    srcs = ["twice.py"],
)

py_library(
    name = "second",
    srcs = ["twice.py"],
)
