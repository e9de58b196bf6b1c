load("//tensorflow:pytype.default.bzl", "pytype_strict_library")
load("//tensorflow:tensorflow.bzl", "tf_gen_op_wrapper_private_py", "tf_gen_op_wrapper_py")

tf_gen_op_wrapper_py(
    name = "decode_wrappers",
    out = "gen_decode_ops.py",
    extra_py_deps = [":filters"],
    py_lib_rule = pytype_strict_library,
    deps = [":decode_kernels"],
)

tf_gen_op_wrapper_py(
    name = "resample_ops",
    deps = [":decode_kernels"],
)

tf_gen_op_wrapper_private_py(name = "mixer_ops_gen")

cc_library(
    name = "decode_kernels",
    srcs = ["decode.cc"],
)

pytype_strict_library(
    name = "filters",
    srcs = ["filters.py"],
)

pytype_strict_library(
    name = "audio_ops",
    srcs = ["audio_ops.py"],
    deps = [":filters"],
)
