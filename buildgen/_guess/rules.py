"""What the name of a rule or macro suggests that it does."""

import re
from collections.abc import Callable
from functools import cache
from typing import Literal


def _named(pattern: str) -> Callable[[str], bool]:
    return cache(lambda symbol: re.search(pattern, symbol) is not None)


is_about_python = _named(r"(^|_)py(thon|type|test)?\d?(_|$)")
may_be_about_python = _named(r"(?<![a-z])py")
wraps_stock_rule = _named(r"py_(library|binary|test)$")
is_library = _named(r"library$")
is_test = _named(r"_test$")
may_be_test = _named(r"test")
may_hold_deps = _named(r"(^|_)dep(s|endencies)(_|$)")
holds_labels = _named(r"(^|_)(deps|data|tests|srcs?|tools|actual|protos|main)$")
names_outputs = _named(r"(^|_)(outs?|outputs?|generated)(_|$)")
promises_strict_deps = _named(r"strict")
imitates = _named(r"(^|_)(mock|fake|stub|dummy|shim)s?(_|$)")
holds_no_product = _named(
    r"^_?(bench|ci$|demo|dev|doc|example|fuzz|misc|perf|profil|sample|script|test|tool)"
)
"""For a file or folder at the top of a project."""
is_about_protos = _named(r"(^|_)(protos?|grpc)(_|$)")
switches_services = _named(r"(^|_)(services?|grpc)(_|$)")
is_cc_rule = _named(r"^cc_")
is_compiled_kind = _named(r"^(cc_|(go|java|kt|objc|rust|swift)_|(?!.*py)(.*_)?cc_)")
builds_extension = _named(r"(py|nanobind).*extension|py_wrap_cc")
bundles_files = _named(
    r"^(sh|cc|js|pkg)_|(^|_)(filegroup|genrule|files?|copy|symlinks?|tar|zip|archive|docs?|sphinx"
    r"|(py)?lint|format|black|ruff|flake8|isort|mypy|template|run_binary)(_|$)"
)
"""It only copies, packs or checks its sources, and so owns none of them."""
generates_files = _named(r"(^|_)(gen|generated?|generator|\w*codegen|\w*bindgen|swig|stamp)(_|$)")
generates_no_source = _named(
    r"^(cc|sh|pkg|oci|container|pip)_|pip_|"
    r"(^|_)(test|suite|binary|image|layer|wheel|package|venv|filegroup|alias|gazelle)$"
)
is_plain_rule = _named(r"^((py|cc|sh|java)_(library|binary|test)|proto_library)$")
names_after_call = _named(r"(_library|_binary|_test|_extension|_files?|_flag|_setting|^filegroup)$")
"""Whatever it declares has the name of the call in its own."""
_has_no_python_sources = _named(r"proto|grpc|extension|wrap|toolchain|runtime|wheel|package")


def is_python_target(symbol: str) -> bool:
    """Whether it is a Python library, binary or test, even with no Python file in its `srcs`."""
    is_target = is_about_python(symbol) and symbol.endswith(("library", "binary", "test"))
    return is_target and not _has_no_python_sources(symbol)


def role_by_name(symbol: str) -> Literal["library", "binary", "test"]:
    words = symbol.split("_")
    if words[-1] in ("library", "lib"):
        return "library"
    if {"test", "tests", "pytest", "unittest", "doctest"} & set(words):
        return "test"
    return "binary" if {"binary", "bin"} & set(words) else "library"
