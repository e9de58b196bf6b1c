"""Tells whether a label is named after an outside library."""

import re
from functools import cache

from buildgen._pip.known import NAMESPACES


def library_name(module: str) -> str:
    """`numpy` for `numpy.linalg`, but `protobuf` for `google.protobuf.text_format`."""
    parts = module.split(".")
    depth = 0
    while depth + 1 < len(parts) and ".".join(parts[: depth + 1]) in NAMESPACES:
        depth += 1
    return parts[depth].lower()


def bears_name(label: str, name: str) -> bool:
    return _words(name) in _words(label) and bool(name.strip("_"))


@cache
def _words(text: str) -> str:
    return f" {' '.join(re.findall('[a-z0-9]+', text.lower()))} "
