"""The py_library macro."""

load(":typed.bzl", "with_type_inputs")

def py_library(**attrs):
    native.py_library(**with_type_inputs(attrs))
