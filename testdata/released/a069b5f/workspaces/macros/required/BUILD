load("@rules_python//python:defs.bzl", "py_test")

py_test(
    name = "it_test",
    srcs = ["it_test.py"],
)
