# gazelle:resolve_regexp py a.* //base:clock

load("@rules_python//python:defs.bzl", "py_library")

py_library(
    name = "ambiguous",
    srcs = ["ambiguous.py"],
)

py_library(
    name = "back",
    srcs = ["back.py"],
)

py_library(
    name = "broken",
    srcs = ["broken.py"],
)

py_library(
    name = "emptied",
    srcs = ["emptied.py"],
)

py_library(
    name = "forbidden",
    srcs = ["forbidden.py"],
)

py_library(
    name = "forth",
    srcs = ["forth.py"],
    deps = [
        ":back",
        ":lazy",
    ],
)

py_library(
    name = "lazy",
    srcs = ["lazy.py"],
)

py_library(
    name = "needy",
    srcs = ["needy.py"],
)

filegroup(
    name = "bundle",
    srcs = [":emptied"],
)

[py_library(
    name = name,
    srcs = [name + ".py"],
) for name in ["computed"]]
