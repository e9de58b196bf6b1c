# gazelle:python_experimental_allow_relative_imports true
# gazelle:python_generate_proto false
# gazelle:python_generation_mode_per_file_include_init false
# gazelle:python_generation_mode_per_package_require_test_entry_point true

load("@rules_python//python:defs.bzl", "py_library")

py_library(
    name = "helper",
    srcs = ["helper.py"],
)

py_library(
    name = "use",
    srcs = ["use.py"],
    deps = [":helper"],
)
