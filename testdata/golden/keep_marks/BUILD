load("@rules_python//python:defs.bzl", "py_library")

[py_library(
    name = name,
    srcs = [name + ".py"],
) for name in [
    "plugin",
    "stale",
]]

py_library(
    name = "on_value",
    srcs = ["on_value.py"],
    deps = [
        ":plugin",  # buildcleaner: keep
        ":stale",
    ],
)

py_library(
    name = "on_attribute",
    srcs = ["on_attribute.py"],
    # keep
    deps = [":plugin"],
)

# keep
py_library(
    name = "on_rule",
    srcs = ["on_rule.py"],
    deps = [":plugin"],
)

py_library(
    name = "only_sorted",
    srcs = ["only_sorted.py"],
    deps = [
        # keep sorted
        ":plugin",
        ":stale",
    ],
)
