"""All three macros in one file."""

load(":py_binary.bzl", binary = "py_binary")
load(":py_library.bzl", library = "py_library")
load(":py_test.bzl", test = "py_test")

py_binary = binary
py_library = library
py_test = test
