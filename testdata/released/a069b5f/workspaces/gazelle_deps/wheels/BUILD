# gazelle:python_manifest_file_name modules.yaml
# gazelle:python_label_convention :$distribution_name$
# gazelle:python_label_normalization pep503

load("@rules_python//python:defs.bzl", "py_library")

py_library(
    name = "use",
    srcs = ["use.py"],
)
