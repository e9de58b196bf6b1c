load("@rules_python//python:defs.bzl", "py_library")
load(":platforms.bzl", "unless_windows")

[py_library(
    name = name,
    srcs = [name + ".py"],
) for name in [
    "config",
    "epoll",
    "iocp",
    "signals",
    "timers",
]]

py_library(
    name = "loop",
    srcs = ["loop.py"],
    deps = [":timers"] + select({
        "@platforms//os:windows": [":iocp"],
        "//conditions:default": [":epoll"],
    }),
)

py_library(
    name = "daemon",
    srcs = ["daemon.py"],
    deps = unless_windows([":signals"]),
)
