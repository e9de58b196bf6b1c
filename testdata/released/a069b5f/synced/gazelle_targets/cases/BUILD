# gazelle:python_test_file_pattern check_*.py

load("@rules_python//python:defs.bzl", "py_test")

py_test(
    name = "check_cart",
    srcs = ["check_cart.py"],
)
