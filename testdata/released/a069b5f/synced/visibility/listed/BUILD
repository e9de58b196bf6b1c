# buildgen: managed

load("@rules_python//python:defs.bzl", "py_library")

py_library(
    name = "new",
    srcs = ["new.py"],
    visibility = [
        "//app:__pkg__",
        "//core:__pkg__",
    ],
)
