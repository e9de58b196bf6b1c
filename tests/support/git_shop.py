"""A small Bazel workspace that is in step, to commit and then to disturb."""

BUILD = """\
load("@rules_python//python:defs.bzl", "py_library")

py_library(
    name = "cart",
    srcs = ["cart.py"],
)

py_library(
    name = "pricing",
    srcs = ["pricing.py"],
)

py_library(
    name = "stock",
    srcs = [
        "shelf.py",
        "stock.py",
    ],
)
"""
SHOP = {
    "MODULE.bazel": "",
    "shop/BUILD": BUILD,
    "shop/cart.py": "",
    "shop/pricing.py": "",
    "shop/shelf.py": "",
    "shop/stock.py": "",
}
