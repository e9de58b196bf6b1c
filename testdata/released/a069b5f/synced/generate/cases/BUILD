# buildgen: managed

load("@rules_python//python:defs.bzl", "py_test")

py_test(
    name = "check_cart_case",
    srcs = ["check_cart.py"],
    main = "check_cart.py",
)
