load("@rules_python//python:defs.bzl", "py_test")

def device_test(name, additional_deps = [], **kwargs):
    py_test(name = name, deps = additional_deps + ["//tools:harness"], **kwargs)
