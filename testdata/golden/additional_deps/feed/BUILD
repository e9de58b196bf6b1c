load("@rules_python//python:defs.bzl", "py_library")
load("//tools:testing.bzl", "device_test")

py_library(
    name = "batch",
    srcs = ["batch.py"],
)

py_library(
    name = "shard",
    srcs = ["shard.py"],
)

device_test(
    name = "batch_test",
    size = "small",
    srcs = ["batch_test.py"],
    additional_deps = [":shard"],
    tags = ["gpu"],
)

device_test(
    name = "shard_test",
    srcs = ["shard_test.py"],
)
