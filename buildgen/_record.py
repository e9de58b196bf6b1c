"""The base of values that a run makes by the ten thousand."""

from msgspec import Struct


class Record(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    """Several times quicker to make and to read than a named tuple. It must hold no cycle."""
