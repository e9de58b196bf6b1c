"""Deletes the deps of each half of the packages in turn, and counts those that come back."""

import ast
import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import accumulate
from pathlib import Path

from scoring.build_files import DEPS_ATTRS, Rule, Workspace, operands
from scoring.imports import Evidence
from scoring.tool import ScoringError, Tool, copy_of

_COMMA = re.compile(rb"\s*,|")
_REST_OF_LINE = re.compile(rb"[ \t]*(#.*)?\r?\n")


@dataclass
class Restored:
    """Each list holds pairs of a target and a dep."""

    back: list[tuple[str, str]] = field(default_factory=list)
    missed: list[tuple[str, str]] = field(default_factory=list)
    missed_but_unused: list[tuple[str, str]] = field(default_factory=list)
    extra: list[tuple[str, str]] = field(default_factory=list)
    extra_but_needed: list[tuple[str, str]] = field(default_factory=list)

    def count(self, target: Rule, deleted: set[str], written: set[str], evidence: Evidence) -> None:
        self.back += ((target.label, dep) for dep in sorted(deleted & written))
        for dep in sorted(deleted - written):
            tally = self.missed_but_unused if evidence.is_unused(target, dep) else self.missed
            tally.append((target.label, dep))
        for dep in sorted(written - deleted):
            tally = self.extra_but_needed if evidence.is_needed(target, dep) else self.extra
            tally.append((target.label, dep))

    def figures(self) -> dict[str, str]:
        back, right = len(self.back), len(self.back) + len(self.extra_but_needed)
        due, written = back + len(self.missed), right + len(self.extra)
        deleted = due + len(self.missed_but_unused)
        return {
            "deleted": str(deleted),
            "written": str(written),
            "recall": _percent(back, due),
            "precision": _percent(right, written),
            "raw recall": _percent(back, deleted),
            "raw precision": _percent(back, written),
        }


def restore(checkout: Path, tool: Tool, split: str) -> Restored:
    """The half that keeps its deps is all that the tool can learn habits from."""
    original, result = Workspace(checkout), Restored()
    if not any(map(_plain_deps, original.targets.values())):
        raise ScoringError(f"no Python target of {checkout} has literal deps")
    evidence = Evidence(original)
    for half in (0, 1):
        targets = [x for x in original.targets.values() if _half_of(x.package, split) == half]
        with copy_of(checkout) as root:
            _strip(original, targets, root)
            stripped = Workspace(root)
            tool.set_up(root)
            tool.sync(root)
            synced = Workspace(root)
        for target in targets:
            left = stripped.deps(target.label)
            deleted, written = (x.deps(target.label) - left for x in (original, synced))
            result.count(target, deleted, written, evidence)
    return result


def _strip(original: Workspace, targets: list[Rule], root: Path) -> None:
    for package in {target.package for target in targets}:
        nodes = [node for x in targets if x.package == package for node in _plain_deps(x)]
        path = original.build_files[package]
        (root / path).write_bytes(_without(original.texts[path], nodes))


def _half_of(package: str, split: str) -> int:
    return hashlib.sha256(f"{split}//{package}".encode()).digest()[0] % 2


def _plain_deps(target: Rule) -> list[ast.expr]:
    """Those outside any `select`."""
    parts = (part for attr in DEPS_ATTRS for part in operands(target.attrs.get(attr)))
    lists = (part for part in parts if isinstance(part, ast.List))
    return [node for each in lists for node in each.elts if node in target.deps]


def _without(text: bytes, nodes: Iterable[ast.expr]) -> bytes:
    """An element that has a line to itself takes that along, with its comment."""
    line_starts = [0, *accumulate(map(len, text.splitlines(keepends=True)))]
    for node in sorted(nodes, key=lambda x: (x.lineno, x.col_offset), reverse=True):
        line_start = line_starts[node.lineno - 1]
        start = line_start + node.col_offset
        end = _COMMA.match(text, line_starts[node.end_lineno - 1] + node.end_col_offset).end()
        if not text[line_start:start].strip() and (rest := _REST_OF_LINE.match(text, end)):
            start, end = line_start, rest.end()
        text = text[:start] + text[end:]
    return text


def _percent(part: int, whole: int) -> str:
    return f"{100 * part / whole:.1f}" if whole else "none"
