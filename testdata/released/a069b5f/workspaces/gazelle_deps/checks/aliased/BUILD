# gazelle:alias_kind component py_test

load("@house//:defs.bzl", "component")

component(
    name = "use",
    srcs = ["use.py"],
)
