load("//tensorflow/core/platform:build_config.bzl", "tf_proto_library")

package(default_visibility = ["//visibility:public"])

tf_proto_library(
    name = "protos_all",
    srcs = ["framework/shape.proto"],
)
