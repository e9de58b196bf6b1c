load("@rules_python//python:defs.bzl", "py_library")

py_library(
    name = "use",
    srcs = ["use.py"],
    deps = [
        "@pypi//acme_sdk",
        "@pypi//odd_wheel",
        "@pypi//pyyaml",
        "@pypi//sales_kit",
        "@tools//rich",
    ],
)
