"""The hash of a line as GitHub's code scanning defines it, for `primaryLocationLineHash`.

GitHub's upload action computes it too, and warns of each result whose value differs.
"""

import re
from array import array
from collections import Counter
from collections.abc import Collection
from functools import reduce

_WINDOW = 100
_BASE = 37
_END_OF_FILE = "\uffff"


def line_hashes(content: bytes, wanted: Collection[int]) -> dict[int, str]:
    """For those of the `wanted` lines that exist. Equal hashes in one file are numbered."""
    lines = re.split(r"\r\n?|\n", content.decode(errors="replace"))
    lines = [line.replace(" ", "").replace("\t", "") for line in lines]
    units = _code_units("\n".join(lines) + _END_OF_FILE + "\0" * _WINDOW)
    repeats: Counter[tuple[int, ...]] = Counter()
    hashes, start = {}, 0
    for number, line in enumerate(lines[: max(wanted)], 1):
        window = tuple(units[start : start + _WINDOW])  # it runs on into the next lines
        repeats[window] += 1
        if number in wanted:
            value = reduce(lambda total, unit: total * _BASE + unit, window) % 2**64
            hashes[number] = f"{value:x}:{repeats[window]}"
        start += len(_code_units(line)) + 1
    return hashes


def _code_units(text: str) -> "array[int]":
    """The characters as JavaScript counts them, without the mark that the codec puts first."""
    return array("H", text.encode("utf-16"))[1:]
