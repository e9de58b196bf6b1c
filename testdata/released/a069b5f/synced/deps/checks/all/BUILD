load("@rules_python//python:defs.bzl", "py_library", "py_test")

py_library(
    name = "conftest",
    srcs = ["conftest.py"],
    testonly = True,
)

py_test(
    name = "it_test",
    srcs = ["it_test.py"],
    deps = [
        ":conftest",
        "//checks:conftest",
    ],
)
