load("@house//:defs.bzl", "program")
load("@rules_python//python:defs.bzl", "py_library", "py_test")

py_library(
    name = "old",
    srcs = ["old.py"],
)

py_test(
    name = "old_test",
    srcs = ["old_test.py"],
)

py_library(
    name = "new",
    srcs = ["new.py"],
)

program(
    name = "tool",
    srcs = ["tool.py"],
)

py_test(
    name = "new_test",
    srcs = ["new_test.py"],
)
