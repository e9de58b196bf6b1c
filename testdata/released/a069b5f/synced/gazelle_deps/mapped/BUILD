# gazelle:map_kind py_library module @house//:defs.bzl

load("@house//:defs.bzl", "module")

module(
    name = "use",
    srcs = ["use.py"],
)
