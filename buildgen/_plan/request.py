"""What a run is asked to look at."""

from collections.abc import Sequence
from typing import NamedTuple


class Request(NamedTuple):
    """PATHS, and where the change starts."""

    paths: Sequence[str] = ()
    since: str | None = None
    commits: int = 0
    """How many commits before HEAD count as part of the change."""
