# buildgen: managed

load("//tensorflow:strict.default.bzl", "py_strict_library")

py_strict_library(
    name = "ops",
    srcs = ["ops.py"],
    deps = ["@absl_py//absl/flags"],
)
