"""The limits of reading Starlark, all well above real use, and the budget that enforces them."""

MAX_FILE_BYTES = 16 * 2**20
MAX_FILE_TOKENS = 2_000_000
"""Names, literals and punctuation in one file. The syntax tree's memory grows with them."""
MAX_NESTING = 100
"""Levels of expressions, blocks, calls and loads in progress, or of containers in one value."""
MAX_STEPS = 4_000_000
"""Work for one BUILD file, with all that it loads. A step is about one expression."""
MAX_LENGTH = 1_000_000
"""Characters in a computed string, or elements in a computed list."""
MAX_INTEGER_BITS = 128

# Work that Python does in bulk is cheap in time, so these rates are set by the memory it takes.
_ELEMENTS_PER_STEP = 4
_CHARACTERS_PER_STEP = 32


class StarlarkError(Exception):
    """A file cannot be read. `line` is 0 where only the caller can tell it."""

    def __init__(self, reason: str, line: int = 0) -> None:
        super().__init__(reason)
        self.reason = reason
        self.line = line


class LimitError(StarlarkError):
    """Evaluation went past a limit."""


class Budget:
    """What one evaluation has left. Work is paid for before it is done."""

    __slots__ = ("steps",)

    def __init__(self) -> None:
        self.steps = MAX_STEPS

    def spend(self, steps: int) -> None:
        self.steps -= steps
        if self.steps < 0:
            raise LimitError(f"evaluation takes more than {MAX_STEPS:,} steps")

    def make_list(self, length: int) -> None:
        check_length(length)
        self.spend(length // _ELEMENTS_PER_STEP)

    def make_text(self, length: int) -> None:
        check_length(length)
        self.spend(length // _CHARACTERS_PER_STEP)

    def scan(self, length: int) -> None:
        self.spend(length // _CHARACTERS_PER_STEP)


def check_length(length: int) -> None:
    if length > MAX_LENGTH:
        raise LimitError(f"a value has more than {MAX_LENGTH:,} elements or characters")


def check_nesting(depth: int) -> None:
    if depth > MAX_NESTING:
        raise LimitError(f"nesting is deeper than {MAX_NESTING} levels")


def check_integer(number: int) -> int:
    if number.bit_length() > MAX_INTEGER_BITS:
        raise LimitError(f"an integer has more than {MAX_INTEGER_BITS} bits")
    return number
