"""The py_binary macro."""

load(":typed.bzl", "with_type_inputs")

def py_binary(**attrs):
    native.py_binary(**with_type_inputs(attrs))
