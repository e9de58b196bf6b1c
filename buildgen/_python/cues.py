"""Plain signs in a file's bytes that it is worth a full parse for some purpose."""

from buildgen._regex import regex

LOOKS_UP = 1  # it may find files, or installed metadata
IMPORTS_BY_NAME = 2  # it may import a module whose name it computes
TESTS_VERSION = 4
ASKS_FOR_METADATA = 8

_COMPUTED_IMPORT = regex(rb"""(?:import_module|__import__)\((?!\s*+["'][\w.]*+["']\s*+[,)])""")
# Each search is a pass over the file, so names that have letters in common share one.
_SPECIAL_NAME = regex(rb"__(?=(file|path|import)__)")
_PACKAGE_TOOL = regex(rb"kg(?<=pkg)(?:util|_resources)")


def cues_in(data: bytes) -> int:
    has_importlib = b"importlib" in data
    special = _SPECIAL_NAME.findall(data)
    has_tool = bool(_PACKAGE_TOOL.search(data))
    asks = has_tool or (has_importlib and b"metadata" in data)
    looks_up = asks or b"file" in special or b"path" in special
    looks_up = looks_up or (has_importlib and b"resources" in data)
    by_name = (has_importlib or b"import" in special) and bool(_COMPUTED_IMPORT.search(data))
    cues = LOOKS_UP * looks_up | IMPORTS_BY_NAME * by_name | ASKS_FOR_METADATA * asks
    return cues | TESTS_VERSION * (b"version_info" in data)
