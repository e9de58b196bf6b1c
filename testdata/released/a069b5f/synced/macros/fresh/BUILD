# buildgen: managed

load("@house//:defs.bzl", "program", "trial")
load("@rules_python//python:defs.bzl", "py_library")

py_library(
    name = "cart",
    srcs = ["cart.py"],
    tags = ["shared"],
)

program(
    name = "tool",
    srcs = ["tool.py"],
    tags = ["tool"],
)

trial(
    name = "cart_test",
    size = "small",
    timeout = "long",
    srcs = ["cart_test.py"],
    flaky = True,
    shard_count = 2,
    tags = ["house"],
    deps = [":cart"],
)
