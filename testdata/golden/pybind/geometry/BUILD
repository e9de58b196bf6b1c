load("@pybind11_bazel//:build_defs.bzl", "pybind_extension")
load("@rules_python//python:defs.bzl", "py_library")

cc_library(
    name = "hull_lib",
    srcs = ["hull.cc"],
)

pybind_extension(
    name = "_hull",
    srcs = ["hull_wrapper.cc"],
    deps = [
        ":hull_lib",
        "@eigen",
    ],
)

py_library(
    name = "hull",
    srcs = ["hull.py"],
    deps = [":hull_lib"],
)

py_library(
    name = "mesh",
    srcs = ["mesh.py"],
)
