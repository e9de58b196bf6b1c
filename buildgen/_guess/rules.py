"""What the name of a rule or macro suggests that it does."""

import re
from functools import cache
from typing import Literal

_ABOUT_PYTHON = r"(^|_)py(thon|type|test)?\d?(_|$)"
_NO_PYTHON_SOURCES = "proto|grpc|extension|wrap|toolchain|runtime|wheel|package"
_COMPILED = r"cc_|(?:go|java|kt|objc|rust|swift)_|(?!.*py)(?:.*_)?cc_"
_BUNDLES_FILES = (
    r"^(sh|cc|js|pkg)_|(^|_)(filegroup|genrule|files?|copy|symlinks?|tar|zip|archive|docs?|sphinx"
    r"|(py)?lint|format|black|ruff|flake8|isort|mypy|template|run_binary)(_|$)"
)
_GENERATES = r"(^|_)(gen|generated?|generator|\w*codegen|\w*bindgen|swig|stamp)(_|$)"
_ONLY_CONSUMES = (
    r"^(cc|sh|pkg|oci|container|pip)_|pip_|"
    r"(^|_)(test|suite|binary|image|layer|wheel|package|venv|filegroup|alias|gazelle)$"
)


@cache
def is_about_python(symbol: str) -> bool:
    return bool(re.search(_ABOUT_PYTHON, symbol))


def may_be_about_python(symbol: str) -> bool:
    return bool(re.search(r"(?<![a-z])py", symbol))


def is_python_target(symbol: str) -> bool:
    """Whether it is a Python library, binary or test, even with no Python file in its `srcs`."""
    is_target = is_about_python(symbol) and symbol.endswith(("library", "binary", "test"))
    return is_target and not re.search(_NO_PYTHON_SOURCES, symbol)


def wraps_stock_rule(symbol: str) -> bool:
    return symbol.endswith(("py_library", "py_binary", "py_test"))


def role_by_name(symbol: str) -> Literal["library", "binary", "test"]:
    words = symbol.split("_")
    if words[-1] in ("library", "lib"):
        return "library"
    if {"test", "tests", "pytest"} & set(words):
        return "test"
    return "binary" if {"binary", "bin"} & set(words) else "library"


def is_library(symbol: str) -> bool:
    return symbol.endswith("library")


def is_test(symbol: str) -> bool:
    return symbol.endswith("_test")


def promises_strict_deps(symbol: str) -> bool:
    return "strict" in symbol


def may_be_test(symbol: str) -> bool:
    return "test" in symbol


@cache
def is_compiled_kind(symbol: str) -> bool:
    """Whether it builds something other than Python."""
    return bool(re.match(_COMPILED, symbol))


def is_cc_rule(symbol: str) -> bool:
    return symbol.startswith("cc_")


@cache
def builds_extension(symbol: str) -> bool:
    return bool(re.search(r"(py|nanobind).*extension|py_wrap_cc", symbol))


def bundles_files(symbol: str) -> bool:
    """Whether it only copies, packs or checks its sources, and so owns none of them."""
    return bool(re.search(_BUNDLES_FILES, symbol))


def generates_files(symbol: str) -> bool:
    return bool(re.search(_GENERATES, symbol))


def generates_no_source(symbol: str) -> bool:
    return bool(re.search(_ONLY_CONSUMES, symbol))
