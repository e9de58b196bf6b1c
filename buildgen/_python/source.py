"""What is known of one Python file."""

from typing import NamedTuple

from buildgen._record import Record

# Bits of `Import.kind`; 0 is a plain run-time import.
OPTIONAL = 1  # guarded against ImportError
TYPE_ONLY = 2  # reached only by a type checker
DEFERRED = 4  # inside a function
DYNAMIC = 8  # named by a string: import_module, __import__, pytest_plugins or a loader
_TRAITS = {TYPE_ONLY: "type-only", DEFERRED: "lazy", OPTIONAL: "optional", DYNAMIC: "dynamic"}


def traits(kind: int) -> list[str]:
    return [word for bit, word in _TRAITS.items() if kind & bit]


class Import(Record, frozen=True):
    """`from ..a import b` is ("a", "b", 2, ...), and `import a.b` is ("a.b", "", 0, ...)."""

    module: str
    name: str
    level: int
    line: int
    kind: int


class Problem(NamedTuple):
    """Why a Python file cannot be read."""

    line: int
    message: str


class Source(NamedTuple):
    """What the scan of a Python file shows."""

    imports: tuple[Import, ...] = ()
    has_main_guard: bool = False
    has_code: bool = False
    """False for a file of comments, a docstring and `__future__` imports alone."""
    names: tuple[str, ...] = ()
    """For an `__init__.py`, the names that it could supply; "*" stands for any."""
    extra_deps: tuple[tuple[str, int], ...] = ()
    """Labels that comments ask for, each with its line."""
    wants_conftest: bool | None = None
    problem: Problem | None = None
    """Why the file cannot be trusted. `imports` then holds what could still be read."""
    cues: int = 0
    """The bits of `cues.py`."""


class Audit(NamedTuple):
    """The closer look that a file gets before its target loses a dep."""

    problem: Problem | None
    mentions: dict[str, int]
    """Names in its strings that could be modules, as lazy loaders write them, each with a line."""
