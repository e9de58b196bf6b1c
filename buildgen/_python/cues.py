"""Plain signs in a file's bytes that it is worth a full parse for some purpose."""

import re

LOOKS_UP = 1  # it may find files, or installed metadata
IMPORTS_BY_NAME = 2  # it may import a module whose name it computes
TESTS_VERSION = 4

_COMPUTED_IMPORT = re.compile(rb"""(?:import_module|__import__)\((?!\s*+["'][\w.]*+["']\s*+[,)])""")


def cues_in(data: bytes) -> int:
    has_importlib = b"importlib" in data
    looks_up = b"__file__" in data or b"__path__" in data
    looks_up = looks_up or (has_importlib and (b"resources" in data or b"metadata" in data))
    looks_up = looks_up or b"pkgutil" in data or b"pkg_resources" in data
    by_name = (has_importlib or b"__import__" in data) and bool(_COMPUTED_IMPORT.search(data))
    return (
        LOOKS_UP * looks_up | IMPORTS_BY_NAME * by_name | TESTS_VERSION * (b"version_info" in data)
    )
