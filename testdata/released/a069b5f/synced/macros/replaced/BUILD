load("@house//:defs.bzl", "module")

module(
    name = "use",
    srcs = ["use.py"],
)
