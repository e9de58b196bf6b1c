load("@rules_python//python:defs.bzl", "py_binary", "py_library")

py_strict_binary = py_binary
py_strict_library = py_library
