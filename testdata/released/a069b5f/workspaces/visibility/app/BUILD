load("@rules_python//python:defs.bzl", "py_library")

package(default_visibility = ["//visibility:public"])

py_library(
    name = "settings",
    srcs = ["settings.py"],
)

py_library(
    name = "use",
    srcs = ["use.py"],
)
