"""Tells which deleted files have become which new ones.

Git's own search sees no untracked file, and takes short files with one licence header for alike.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import filterfalse, takewhile
from operator import eq
from posixpath import splitext

from buildgen._graph.search import by_tail
from buildgen._regex import regex
from buildgen._workspace.paths import ancestors, basename, join, parent, relative
from buildgen._workspace.tree import BUILD_NAMES

_ALIKE = 0.5
"""The share of their lines that two files have in common, as for git."""
_ALIKE_WITH_ONE_NAME = 0.25
_BOILERPLATE = 50
"""A line that more new files have says nothing of any."""
_COMMON_NAMES = ("__init__.py", "__main__.py", "conftest.py")
_COMMENT_SIGNS = {".py": ("#",), ".pyi": ("#",), ".bzl": ("#",), ".proto": ("//", "/*", "*")}
_USUAL_LINE = regex(r"from __future__|if __name__ ==|[\w.]*main\(\)$|pass$|import \w+$|[\W_]*$")

_Score = tuple[float, int, int]


def find_moves(deleted: Mapping[str, bytes], added: Mapping[str, bytes]) -> dict[str, str]:
    """The new path by the old. Where two candidates are equally good, neither is taken."""
    moves: dict[str, str] = {}
    taken: set[str] = set()
    ranked: dict[_Score, list[tuple[str, str]]] = {}
    for old, new, likeness in _alike(deleted, added):
        ranked.setdefault((likeness, *_shared_ends(old, new)), []).append((old, new))
    for score in sorted(ranked, reverse=True):
        pairs = [(old, new) for old, new in ranked[score] if taken.isdisjoint((old, new))]
        uses = Counter(path for pair in pairs for path in pair)
        moves |= {old: new for old, new in pairs if uses[old] == uses[new] == 1}
        taken.update(uses)
    rest = deleted.keys() - moves.keys(), added.keys() - set(moves.values())
    return dict(sorted((moves | _with_their_folders(*rest, moves)).items()))


def _alike(
    deleted: Mapping[str, bytes], added: Mapping[str, bytes]
) -> Iterator[tuple[str, str, float]]:
    lines = {
        # BUILD files are much alike, so only their folders tell where they went.
        path: set() if basename(path) in BUILD_NAMES else _telling_lines(path, data)
        for path, data in (*deleted.items(), *added.items())
    }
    holders = by_tail((line, path) for path in added for line in lines[path])
    for old in deleted:
        own = lines[old]
        rare = [line for line in own if len(holders.get(line, ())) <= _BOILERPLATE]
        for new in {path for line in rare for path in holders.get(line, ())}:
            has_one_name = basename(old) == basename(new) and basename(old) not in _COMMON_NAMES
            likeness = len(own & lines[new]) / max(len(own), len(lines[new]))
            least = _ALIKE_WITH_ONE_NAME if has_one_name else _ALIKE
            if likeness >= least and splitext(old)[1] == splitext(new)[1]:
                yield old, new, likeness


def _telling_lines(path: str, data: bytes) -> set[str]:
    """Its lines of code, without those that any file may have if it has others."""
    lines = map(str.strip, data.decode("utf-8-sig", "replace").splitlines())
    comment = _COMMENT_SIGNS.get(splitext(path)[1], ())
    code = {line for line in lines if line and not line.startswith(comment)}
    return set(filterfalse(_USUAL_LINE.match, code)) or ({"\n".join(sorted(code))} - {""})


def _shared_ends(old: str, new: str) -> tuple[int, int]:
    """How many parts two paths end with, and start with, alike."""
    one, other = old.split("/"), new.split("/")
    ends, starts = map(eq, one[::-1], other[::-1]), map(eq, one, other)
    return sum(takewhile(bool, ends)), sum(takewhile(bool, starts))


def _with_their_folders(
    deleted: set[str], added: set[str], moves: Mapping[str, str]
) -> dict[str, str]:
    """What has too little in it to tell, as most `__init__.py`, went where its neighbours did."""
    folders: dict[str, Counter[str]] = {}
    for old, new in moves.items():
        pairs = zip(ancestors(parent(old)), ancestors(parent(new)), strict=False)
        for source, destination in pairs:
            folders.setdefault(source, Counter())[destination] += 1
            if basename(source) != basename(destination):
                break
    found: dict[str, str] = {}
    for old in sorted(deleted):
        above = next((folder for folder in ancestors(parent(old)) if folder in folders), None)
        for folder, _ in folders[above].most_common() if above is not None else ():
            if (new := join(folder, relative(old, above or ""))) in added and old not in found:
                found[old] = new
                added.remove(new)
    return found
