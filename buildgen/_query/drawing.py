"""Writes a graph as DOT or Mermaid. Nodes get numbers, so that their names stay mere text."""

import re

from buildgen._bazel.label import short
from buildgen._query.graph import Edge, Graph
from buildgen._report.result import printable

_DOT_STYLES = {
    "binary": ', style="rounded,bold"',
    "test": ', style="rounded,filled", fillcolor="#e3f2e1"',
    "external": ', style="rounded,filled", fillcolor="#eeeeee"',
    "other": ', style="rounded,dotted"',
}
_DOT_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})
_SPECIAL_IN_MERMAID = re.compile(r"[^\w /:.-]|(?<![^\W_])_|_(?![^\W_])|(?<=fa):|(?<=fa\w):")


def dot(graph: Graph) -> list[str]:
    ids = _ids(graph)
    lines = [
        "digraph deps {",
        "  rankdir=LR;",
        '  node [shape=box, style=rounded, fontname="sans"];',
    ]
    for name, kind in graph.nodes:
        label = _shown(name).translate(_DOT_ESCAPES)
        lines.append(f'  {ids[name]} [label="{label}"{_DOT_STYLES.get(kind, "")}];')
    lines += [f"  {ids[e.user]} -> {ids[e.dep]}{_dot_attributes(e)};" for e in graph.edges]
    return [*lines, "}"]


def mermaid(graph: Graph) -> list[str]:
    ids = _ids(graph)
    lines = ["flowchart LR"]
    for name, kind in graph.nodes:
        label = _SPECIAL_IN_MERMAID.sub(lambda found: f"#{ord(found[0])};", _shown(name))
        box = f'(["{label}"])' if kind == "external" else f'["{label}"]'
        lines.append(f"  {ids[name]}{box}")
    for edge in graph.edges:
        arrow = "-.->" if edge.type_only else "-->"
        count = f"|{edge.deps}|" if edge.deps > 1 else ""
        lines.append(f"  {ids[edge.user]} {arrow}{count} {ids[edge.dep]}")
    return lines


def _dot_attributes(edge: Edge) -> str:
    attributes = [f"label={edge.deps}"] if edge.deps > 1 else []
    if edge.type_only:
        attributes.append("style=dashed")
    return f" [{', '.join(attributes)}]" if attributes else ""


def _ids(graph: Graph) -> dict[str, str]:
    return {node.name: f"n{number}" for number, node in enumerate(graph.nodes)}


def _shown(name: str) -> str:
    return printable(short(name))  # before escaping, as this writes backslashes
