load("@rules_python//python:defs.bzl", "py_library")
load("@house//:defs.bzl", "fake_library", "house_proto", "op_wrapper", "py_bundle_library")

package(default_visibility = ["//visibility:public"])

house_proto(
    name = "api",
    srcs = ["order.proto"],
)

op_wrapper(
    name = "math_gen",
)

fake_library(
    name = "fake",
    srcs = ["fake.py"],
)

py_bundle_library(
    name = "bundle",
    srcs = ["packed.py"],
)

py_library(
    name = "packed",
    srcs = ["packed.py"],
)
