load("@rules_python//python:defs.bzl", "py_library")

py_library(
    name = "coupons",
    srcs = ["coupons.py"],
)

py_library(
    name = "pricing",
    srcs = ["pricing.py"],
)

py_library(
    name = "cart",
    srcs = ["cart.py"],
    deps = [
        ":coupons",
        ":pricing",  # Prices include tax.
    ],
)
