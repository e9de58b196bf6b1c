load("@rules_python//python:defs.bzl", "py_library", "py_test")

package(default_visibility = ["//visibility:public"])

py_library(
    name = "layout",
    srcs = [
        "hyphens.py",
        "layout.py",
    ],
    deps = [":wrap"],
)

py_library(
    name = "wrap",
    srcs = ["wrap.py"],
)

py_test(
    name = "wrap_test",
    srcs = ["wrap_test.py"],
    deps = [":wrap"],
)
