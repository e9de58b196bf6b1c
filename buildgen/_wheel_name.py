"""How the names of distributions are spelled."""

import re

NAME_PATTERN = r"[A-Za-z0-9](?:[A-Za-z0-9._-]*[A-Za-z0-9])?"
_SEPARATORS = re.compile(r"[-_.]+")


def normalize(name: str) -> str:
    """A distribution's name as labels spell it."""
    return _SEPARATORS.sub("_", name).lower()


def is_valid(name: str) -> bool:
    return re.fullmatch(NAME_PATTERN, name) is not None
