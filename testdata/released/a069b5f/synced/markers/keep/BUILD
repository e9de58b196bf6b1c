load("@rules_python//python:defs.bzl", "py_library")

py_library(
    name = "after_value",
    srcs = ["after_value.py"],
    deps = [
        "//base:clock",  # keep
    ],
)

py_library(
    name = "above_value",
    srcs = ["above_value.py"],
    deps = [
        # keep
        "//base:clock",
    ],
)

py_library(
    name = "after_attribute",
    srcs = ["after_attribute.py"],
    deps = ["//base:clock"],  # keep
)

py_library(
    name = "above_attribute",
    srcs = ["above_attribute.py"],
    # keep
    deps = ["//base:clock"],
)

# keep
py_library(
    name = "above_rule",
    srcs = ["above_rule.py"],
    deps = ["//base:clock"],
)

py_library(
    name = "spellings",
    srcs = ["spellings.py"],
    deps = [
        "//base:clock",  # keep: loaded by name
        "//base:csv",  # fixdeps: keep
        "//base:json",  # build_cleaner: keep
        "//base:money",  #KEEP
    ],
)

py_library(
    name = "sorted_only",
    srcs = ["sorted_only.py"],
    deps = [
        # keep sorted
        "//base:money",
    ],
)

py_library(
    name = "after_rule",
    srcs = ["after_rule.py"],
    deps = ["//base:clock"],
)  # keep

py_library(
    name = "absent_source",
    srcs = [
        "absent.py",  # keep
        "present.py",
    ],
)
