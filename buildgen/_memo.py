"""A cache for what is worked out for each target, and is seldom asked for again."""

from collections.abc import Callable
from functools import lru_cache
from typing import TypeVar

_Result = TypeVar("_Result")
_MOST_ENTRIES = 4000


def recent(function: Callable[..., _Result]) -> Callable[..., _Result]:
    """As `functools.cache`, but a very large workspace pays with time rather than memory."""
    return lru_cache(_MOST_ENTRIES)(function)
