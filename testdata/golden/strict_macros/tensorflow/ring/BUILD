load("//tensorflow:strict.default.bzl", "py_strict_library")
load("//tensorflow:tensorflow.default.bzl", "cuda_py_strict_test")

py_strict_library(
    name = "device",
    srcs = ["device.py"],
)

py_strict_library(
    name = "gather",
    srcs = ["gather.py"],
    deps = [":device"],
)

cuda_py_strict_test(
    name = "gather_test",
    srcs = ["gather_test.py"],
    deps = [":gather"],
)
