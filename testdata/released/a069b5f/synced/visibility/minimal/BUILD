load("@rules_python//python:defs.bzl", "py_library")

package(default_visibility = ["//visibility:public"])

py_library(
    name = "new",
    srcs = ["new.py"],
    visibility = ["//app:__pkg__"],
)
