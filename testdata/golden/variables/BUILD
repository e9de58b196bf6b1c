load("@rules_python//python:defs.bzl", "py_library", "py_test")
load(":lists.bzl", "CODECS")

COMMON_DEPS = [":errors"]

PARSER_SRCS = [
    "lexer.py",
    "parser.py",
]

py_library(
    name = "errors",
    srcs = ["errors.py"],
)

py_library(
    name = "parser",
    srcs = PARSER_SRCS,
    deps = COMMON_DEPS,
)

py_library(
    name = "codecs",
    srcs = ["%s_codec.py" % codec for codec in CODECS],
    deps = COMMON_DEPS + [":parser"],
)

[py_test(
    name = "{}_test".format(codec),
    srcs = [codec + "_test.py"],
    deps = [":codecs"],
) for codec in CODECS]
