# buildgen: managed

load("@aspect_rules_py//py:defs.bzl", "py_binary", "py_library", "py_test")

py_library(
    name = "cart",
    srcs = ["cart.py"],
)

py_binary(
    name = "tool",
    srcs = ["tool.py"],
)

py_test(
    name = "cart_test",
    srcs = ["cart_test.py"],
    deps = [":cart"],
)
