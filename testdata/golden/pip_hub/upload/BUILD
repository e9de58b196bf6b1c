load("@pypi//:requirements.bzl", "requirement")
load("@rules_python//python:defs.bzl", "py_library")

py_library(
    name = "client",
    srcs = ["client.py"],
    deps = [requirement("requests")],
)

py_library(
    name = "scrape",
    srcs = ["scrape.py"],
)
