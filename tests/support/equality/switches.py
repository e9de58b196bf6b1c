"""Small edits that can be made and taken back. `files` holds the text of each path.

A switch does nothing while its file or rule is absent or broken.
"""

import ast
import re
from typing import NamedTuple


def blocks(text):
    """The parts of a file between blank lines."""
    return [block for block in text.strip("\n").split("\n\n") if block]


def joined(parts):
    return "\n\n".join(parts) + "\n"


class Block(NamedTuple):
    """Some lines of a source, a policy or a lock file."""

    path: str
    text: str

    def is_on(self, files):
        return self.text in blocks(files.get(self.path, ""))

    def turn(self, files, on):
        if self.path in files and on != self.is_on(files):
            others = [x for x in blocks(files[self.path]) if x != self.text]
            files[self.path] = joined(others + [self.text] * on)


class Swap(NamedTuple):
    """One text in the place of another."""

    path: str
    on: str
    off: str

    def is_on(self, files):
        return self.on in files.get(self.path, "")

    def turn(self, files, on):
        if self.path in files:
            old, new = (self.off, self.on) if on else (self.on, self.off)
            files[self.path] = files[self.path].replace(old, new)


class Entry(NamedTuple):
    """A string in a list of a rule."""

    label: str
    value: str
    attr: str = "deps"

    def is_on(self, files):
        return f'"{self.value}"' in entries(files, self.label, self.attr)

    def turn(self, files, on):
        if on != self.is_on(files):
            held, text = entries(files, self.label, self.attr), f'"{self.value}"'
            changed = {x: held[x] for x in held if x != text} if text in held else held | {text: ""}
            set_entries(files, self.label, self.attr, changed)


class Without(NamedTuple):
    """On while another switch is off."""

    switch: Block | Entry

    def is_on(self, files):
        return not self.switch.is_on(files)

    def turn(self, files, on):
        self.switch.turn(files, not on)


def build_files(files):
    return {x.rpartition("/")[0]: x for x in files if re.search(r"(^|/)BUILD(\.bazel)?$", x)}


def calls(text):
    """The arguments of each top-level call, by its name."""
    try:
        values = [getattr(statement, "value", None) for statement in ast.parse(text).body]
    except SyntaxError:
        return {}
    found = ({x.arg: x.value for x in v.keywords} for v in values if isinstance(v, ast.Call))
    return {x["name"].value: x for x in found if isinstance(x.get("name"), ast.Constant)}


def _find(files, label, attr):
    """The BUILD file, the arguments of the call, and what the attribute starts with."""
    package, _, name = label[2:].partition(":")
    path = build_files(files).get(package)
    arguments = calls(files[path]).get(name) if path else None
    value = arguments and arguments.get(attr)
    while isinstance(value, ast.BinOp):
        value = value.left
    return path, arguments, value


def entries(files, label, attr):
    """The text of each element of a list, with the comment after it."""
    path, _, value = _find(files, label, attr)
    if not isinstance(value, ast.List):
        return {}
    lines = files[path].split("\n")
    return {
        lines[x.lineno - 1][x.col_offset : x.end_col_offset]: "".join(
            re.findall(r"  #.*", lines[x.lineno - 1])
        )
        for x in value.elts
    }


def set_entries(files, label, attr, elements):
    path, arguments, value = _find(files, label, attr)
    new = "[\n" + "".join(f"        {x},{comment}\n" for x, comment in elements.items()) + "    ]"
    if isinstance(value, ast.List):
        start, end = (value.lineno, value.col_offset), (value.end_lineno, value.end_col_offset)
    elif arguments and not value:
        last = [*arguments.values()][-1]
        start = end = last.end_lineno, last.end_col_offset
        new = f",\n    {attr} = {new}"
    else:
        return
    text = files[path]
    lines = text.splitlines(keepends=True)
    start, end = (sum(map(len, lines[: line - 1])) + column for line, column in (start, end))
    files[path] = (text[:start] + new + text[end:]).replace(f"    {attr} = [\n    ],\n", "")
