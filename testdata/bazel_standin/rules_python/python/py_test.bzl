"""The py_test macro."""

load(":typed.bzl", "with_type_inputs")

def py_test(**attrs):
    native.py_test(**with_type_inputs({"testonly": True} | attrs))
