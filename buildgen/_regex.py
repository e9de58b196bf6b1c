"""Regular expressions that are compiled at their first use, as a run needs few of them."""

import re
from typing import Any, AnyStr, cast


class _Deferred:
    def __init__(self, pattern: str | bytes, flags: int) -> None:
        self.pattern = pattern
        self._flags = flags

    def __getattr__(self, name: str) -> Any:
        """Called once for each method. Later calls go straight to the compiled pattern."""
        found = getattr(re.compile(self.pattern, self._flags), name)
        setattr(self, name, found)
        return found


def regex(pattern: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    """As `re.compile`. Use the result by its methods: the functions of `re` do not take it."""
    return cast(re.Pattern[AnyStr], _Deferred(pattern, flags))
