# gazelle:python_library_naming_convention $package_name$_library
# gazelle:python_binary_naming_convention $package_name$_main
# gazelle:python_test_naming_convention $package_name$_suite
# gazelle:python_ignore_files scratch.py
# gazelle:python_generate_pyi_srcs false

load("@rules_python//python:defs.bzl", "py_binary", "py_library", "py_test")

py_library(
    name = "names_library",
    srcs = ["cart.py"],
    visibility = ["//:__subpackages__"],
)

py_binary(
    name = "names_main",
    srcs = ["__main__.py"],
    main = "__main__.py",
    visibility = ["//:__subpackages__"],
)

py_test(
    name = "names_suite",
    srcs = ["__test__.py"],
    main = "__test__.py",
)
