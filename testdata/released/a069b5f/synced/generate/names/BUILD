# buildgen: managed

load("@rules_python//python:defs.bzl", "py_binary", "py_library", "py_test")

py_library(
    name = "names_package",
    srcs = ["__init__.py"],
)

py_library(
    name = "cart_library",
    srcs = ["cart.py"],
    deps = [":names_package"],
)

py_library(
    name = "fake_bank_library",
    testonly = True,
    srcs = ["fake_bank.py"],
    deps = [":names_package"],
)

py_binary(
    name = "names_main",
    srcs = ["__main__.py"],
    main = "__main__.py",
    deps = [":names_package"],
)

py_binary(
    name = "tool_binary",
    srcs = ["tool.py"],
    main = "tool.py",
    deps = [":names_package"],
)

py_test(
    name = "names_suite",
    srcs = ["__test__.py"],
    main = "__test__.py",
    deps = [":names_package"],
)
