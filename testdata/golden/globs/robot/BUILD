load("@rules_python//python:defs.bzl", "py_library", "py_test")

py_library(
    name = "motors",
    srcs = glob(
        ["python/motors/**/*.py"],
        exclude = ["**/*_test.py"],
    ),
)

py_library(
    name = "planner",
    srcs = [
        "python/planner/grid.py",
        "python/planner/route.py",
    ],
)

py_test(
    name = "servo_test",
    srcs = ["python/motors/servo_test.py"],
)
