load("@protobuf//bazel:proto_library.bzl", "proto_library")
load("@protobuf//bazel:py_proto_library.bzl", "py_proto_library")
load("//tensorflow:strict.default.bzl", "py_strict_library")
load("//tensorflow/core/platform:build_config.bzl", "tf_proto_library")

tf_proto_library(
    name = "span_proto",
    srcs = ["span.proto"],
)

proto_library(
    name = "clock_proto",
    srcs = ["clock.proto"],
)

py_proto_library(
    name = "clock_py_proto",
    deps = [":clock_proto"],
)

py_strict_library(
    name = "viewer",
    srcs = ["viewer.py"],
)
