load("@rules_python//python:defs.bzl", "py_library")

package(default_visibility = ["//visibility:public"])

py_library(
    name = "clock",
    srcs = ["clock.py"],
)

py_library(
    name = "merged",
    srcs = ["merged.py"],
    deps = [":clock"],
)

py_library(
    name = "sound",
    srcs = ["sound.py"],
    deps = ["//torn:draft"],
)
