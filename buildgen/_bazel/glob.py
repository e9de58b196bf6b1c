"""Bazel's `glob`, over a list of paths. Matching never backtracks."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence


def glob(files: Iterable[str], include: Iterable[str], exclude: Iterable[str]) -> list[str]:
    """The files, sorted, that match a pattern of `include` and none of `exclude`."""
    return glob_sorted(sorted(files), include, exclude)


def glob_sorted(files: Sequence[str], include: Iterable[str], exclude: Iterable[str]) -> list[str]:
    """As `glob`, for files that are in order. It looks only at each pattern's `candidates`."""
    found = set()
    for pattern in include:
        # Only a folder can match what stands before a last `**`; `exclude` is less exact.
        found.update(_matching(files, f"{pattern}/*" if pattern.endswith("/**") else pattern))
    included = sorted(found)
    for pattern in exclude:
        found.difference_update(_excluded(included, pattern))
    return sorted(found)


def candidates(files: Sequence[str], pattern: str) -> Sequence[str]:
    """Those of the sorted files that start as the pattern does."""
    prefix, star, _ = pattern.partition("*")
    if pattern.startswith("**", len(prefix)):
        prefix = prefix.removesuffix("/")
    end = prefix + ("\U0010ffff" if star else "\0")
    return files[bisect_left(files, prefix) : bisect_left(files, end)]


def _matching(files: Sequence[str], pattern: str) -> list[str]:
    runs: list[list[list[str]]] = [[]]
    for segment in pattern.split("/"):
        if segment == "**":
            runs.append([])
        else:
            runs[-1].append(segment.split("*"))
    suffix = pattern.rpartition("*")[2].removeprefix("/")
    return [
        path
        for path in candidates(files, pattern)
        if path.endswith(suffix) and _path_matches(path.split("/"), runs)
    ]


def _excluded(files: Sequence[str], pattern: str) -> list[str]:
    # Bazel takes a short cut for `HEAD**/*TAIL`, which thus excludes dot files too.
    head, stars, tail = pattern.partition("**/*")
    if stars and "*" not in head + tail:
        return [p for p in candidates(files, pattern) if p.startswith(head) and p.endswith(tail)]
    return _matching(files, pattern)


def _path_matches(names: list[str], runs: list[list[list[str]]]) -> bool:
    """`runs` are the segments between each `**` and the next. The earliest fit is always best."""
    if len(runs) == 1:
        return len(names) == len(runs[0]) and _run_matches(names, 0, runs[0])
    start, end = len(runs[0]), len(names) - len(runs[-1])
    if start > end or not (_run_matches(names, 0, runs[0]) and _run_matches(names, end, runs[-1])):
        return False
    for run in runs[1:-1]:
        while start + len(run) <= end and not _run_matches(names, start, run):
            start += 1
        start += len(run)
        if start > end:
            return False
    return True


def _run_matches(names: list[str], start: int, run: list[list[str]]) -> bool:
    return all(map(_name_matches, names[start : start + len(run)], run))


def _name_matches(name: str, pieces: list[str]) -> bool:
    """`pieces` are the texts between each `*` and the next."""
    if len(pieces) == 1:
        return name == pieces[0]
    if name.startswith(".") and not pieces[0]:
        return pieces == ["", ""]
    start, end = len(pieces[0]), len(name) - len(pieces[-1])
    if start > end or not (name.startswith(pieces[0]) and name.endswith(pieces[-1])):
        return False
    for piece in pieces[1:-1]:
        start = name.find(piece, start, end)
        if start < 0:
            return False
        start += len(piece)
    return True
