"""Syncs an intact workspace, and looks for damage."""

import ast
import io
import re
import shutil
import subprocess
import tokenize
from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from scoring.build_files import Workspace, parsed
from scoring.imports import Evidence
from scoring.tool import Tool

_LINE_END = re.compile(rb"\r?\n")


class Harm(NamedTuple):
    added: int
    removed: int
    """How many deps. With none of either, it says little that nothing is damaged."""
    damage: list[tuple[str, str]]
    """Kind and place."""


def harm(root: Path, tool: Tool) -> Harm:
    before = Workspace(root)
    tool.set_up(root)
    tool.sync(root)
    after = Workspace(root)
    added, removed = _edges(after) - _edges(before), _edges(before) - _edges(after)
    damage = [*_to_deps(before, after, added, removed), *_to_text(before, after)]
    tool.sync(root)
    unstable = Workspace(root).texts.items() ^ after.texts.items()
    damage += (("second sync", path) for path in {path for path, _ in unstable})
    return Harm(len(added), len(removed), sorted(damage))


def _edges(workspace: Workspace) -> set[tuple[str, str]]:
    return {(label, dep) for label in workspace.rules for dep in workspace.deps(label)}


def _to_deps(
    before: Workspace, after: Workspace, added: set[tuple[str, str]], removed: set[tuple[str, str]]
) -> Iterator[tuple[str, str]]:
    old, new, deps = Evidence(before), Evidence(after), cache(after.deps)

    @cache
    def reached(start: str) -> set[str]:
        seen, waiting = {start}, [start]
        while waiting:
            fresh = deps(waiting.pop()) - seen
            seen |= fresh
            waiting += fresh
        return seen

    for label, dep in removed:
        if label in before.targets and old.lacks(before.targets[label], dep, after, label):
            yield "lost dep", f"{label} -> {dep}"
    for label, dep in added:
        if label in after.targets and new.is_unused(after.targets[label], dep):
            yield "needless dep", f"{label} -> {dep}"
        if label in reached(dep):
            yield "cycle", f"{label} -> {dep}"


def _to_text(before: Workspace, after: Workspace) -> Iterator[tuple[str, str]]:
    for path, new in after.texts.items():
        old = before.texts.get(path, b"")
        if new == old or not parsed(old):
            continue
        if not parsed(new):
            yield "broken file", path
            continue
        if old and set(_LINE_END.findall(new)) != set(_LINE_END.findall(old)):
            yield "line ends", path
        if shutil.which("buildifier") and _is_formatted(old) and not _is_formatted(new):
            yield "format", path
    for package, path in before.build_files.items():
        old, new = before.texts[path], after.texts.get(path, b"")
        if new != old and parsed(old) and parsed(new):
            free = _lines_of_removed_deps(before, after, package)
            due = Counter(text for line, text in _comments(old) if line not in free)
            for text in due - Counter(text for _, text in _comments(new)):
                yield "lost comment", f"{path}: {text}"


def _lines_of_removed_deps(before: Workspace, after: Workspace, package: str) -> set[int]:
    """A comment at the end of one is about that dep, and may go with it."""
    nodes: list[ast.expr] = []
    for rule in (x for x in before.rules.values() if x.package == package):
        kept = after.deps(rule.label)
        nodes += (node for node, dep in rule.deps.items() if before.actual(dep) not in kept)
    return {node.lineno for node in nodes}


def _comments(text: bytes) -> Iterator[tuple[int, str]]:
    for token in tokenize.tokenize(io.BytesIO(text).readline):
        if token.type == tokenize.COMMENT:
            yield token.start[0], token.string.rstrip()


def _is_formatted(text: bytes) -> bool:
    """Apart from its line ends, which are judged on their own."""
    text = text.replace(b"\r\n", b"\n")
    done = subprocess.run(["buildifier", "-type=build"], input=text, capture_output=True)
    return done.stdout == text
