"""Finds few import lines whose removal breaks an import cycle.

Put the files in any order: the lines that import a later file are such a cut. The best order gives
the least cut. Finding it is NP-hard, so large cycles get a good order instead.
"""

import heapq
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from buildgen._graph.acyclic import Acyclic

MOST_FILES_FOR_EXACT = 12
_STEPS_FOR_RESTORING = 3_000_000


class Line(NamedTuple):
    """One import line: edges from a file that can only be removed together."""

    path: str
    line: int
    imported: tuple[str, ...]
    """The other files of the cycle that it imports."""
    is_lazy: bool


class Cut(NamedTuple):
    lines: list[Line]
    is_least: bool


def cut_cycle(files: Sequence[str], lines: Sequence[Line]) -> Cut:
    if len(files) <= MOST_FILES_FOR_EXACT:
        return Cut(_forward_lines(_best_order(files, lines), lines), True)
    cut = _without_needless(files, _forward_lines(_good_order(files, lines), lines), lines)
    return Cut(cut, len(cut) == 1)


def _forward_lines(order: list[str], lines: Sequence[Line]) -> list[Line]:
    position = {path: number for number, path in enumerate(order)}
    return [x for x in lines if any(position[path] > position[x.path] for path in x.imported)]


def _best_order(files: Sequence[str], lines: Sequence[Line]) -> list[str]:
    """Dynamic programming over the sets of files that come first, held as bits."""
    bit = {path: 1 << number for number, path in enumerate(files)}
    costs: dict[str, Counter[int]] = {path: Counter() for path in files}
    for line in lines:
        # Between cuts of one size, the one with more lazy imports wins.
        cost = len(lines) + (0 if line.is_lazy else 1)
        costs[line.path][sum(bit[path] for path in line.imported)] += cost
    best = [(0, "")]  # for each set, its least cost and the file that then comes last
    for placed in range(1, 1 << len(files)):
        options = []
        for path in files:
            if placed & bit[path]:
                own = sum(cost for imported, cost in costs[path].items() if imported & ~placed)
                options.append((best[placed ^ bit[path]][0] + own, path))
        best.append(min(options))
    order, placed = [], len(best) - 1
    while placed:
        order.append(best[placed][1])
        placed ^= bit[order[-1]]
    return order[::-1]


def _good_order(files: Sequence[str], lines: Sequence[Line]) -> list[str]:
    """The greedy method of Eades, Lin and Smyth."""
    peeling = _Peeling(files, lines)
    first: list[str] = []
    last: list[str] = []
    while peeling.remaining:
        path, imports_none = peeling.take()
        (first if imports_none else last).append(path)
    return first + last[::-1]


class _Peeling:
    """Takes files away one by one: those in no cycle first, else the one that imports the most."""

    def __init__(self, files: Sequence[str], lines: Sequence[Line]) -> None:
        self.remaining = set(files)
        self._imported: dict[str, list[str]] = {path: [] for path in files}
        self._importers: dict[str, list[str]] = {path: [] for path in files}
        for line in lines:
            for path in line.imported:
                self._imported[line.path].append(path)
                self._importers[path].append(line.path)
        self._out = {path: len(self._imported[path]) for path in files}
        self._in = {path: len(self._importers[path]) for path in files}
        self._queue = sorted(map(self._rank, files))

    def take(self) -> tuple[str, bool]:
        """A file, and whether it imports none of those that remain."""
        while True:
            rank = heapq.heappop(self._queue)
            path = rank[2]
            if path in self.remaining and rank == self._rank(path):
                break
        self.remaining.remove(path)
        for neighbours, degrees in ((self._imported, self._in), (self._importers, self._out)):
            for other in neighbours[path]:
                if other in self.remaining:
                    degrees[other] -= 1
                    heapq.heappush(self._queue, self._rank(other))
        return path, not self._out[path]

    def _rank(self, path: str) -> tuple[bool, int, str]:
        may_be_in_cycle = bool(self._in[path] and self._out[path])
        return may_be_in_cycle, self._in[path] - self._out[path], path


def _without_needless(files: Sequence[str], cut: list[Line], lines: Sequence[Line]) -> list[Line]:
    """Put back the lines that close no cycle after all, as far as a fixed effort goes."""
    edges: dict[str, list[str]] = {path: [] for path in files}
    for line in sorted(set(lines).difference(cut)):
        edges[line.path] += line.imported
    searches = _STEPS_FOR_RESTORING // sum(len(line.imported) for line in lines)
    graph, in_turn = Acyclic(edges), sorted(cut, key=lambda line: line.is_lazy)[:searches]
    restored = {line for line in in_turn if graph.try_to_add(line.path, *line.imported)}
    return [line for line in cut if line not in restored]
