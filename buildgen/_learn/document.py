"""A policy file in the making: TOML in which each line says its evidence."""

import json
import re

from buildgen._report.result import printable

_TABLE_ORDER = ("", "generate", "visibility", "resolve", "umbrellas")
_LONGEST_LINE = 100


def share(part: int, whole: int, noun: str) -> str:
    return f"{part:,} of {whole:,} {noun}"


def toml_value(value: object) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{_key(k)} = {toml_value(v)}" for k, v in value.items()) + " }"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(toml_value, value))}]"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def _key(key: str) -> str:
    return key if re.fullmatch(r"[a-z_]+", key) else toml_value(key)


def _commented(line: str, evidence: str) -> str:
    return f"{line}  # {printable(evidence)}" if evidence else line


class Table:
    def __init__(self, header: str) -> None:
        self.header = header
        self.lines: list[str] = []

    def set(self, key: str, value: object, evidence: str = "") -> None:
        name = toml_value(key) if self.header.endswith(("resolve]", "modules]")) else _key(key)
        line = f"{name} = {toml_value(value)}"
        if any(earlier.startswith(f"{name} = ") for earlier in self.lines):
            return  # two kinds of evidence may speak of one key, and the first stands
        self.lines = [x for x in self.lines if not x.startswith(f"# {name} = ")]
        if isinstance(value, list) and len(line) > _LONGEST_LINE:
            self.list(key, [(item, "") for item in value], evidence)
        else:
            self.lines.append(_commented(line, evidence))

    def list(self, key: str, items: list[tuple[object, str]], evidence: str = "") -> None:
        """A list whose items each have evidence of their own. A second call adds to it."""
        head = _commented(f"{_key(key)} = [", evidence)
        if items and head not in self.lines:
            self.lines += [head, "]"]
        for item, why in items:
            end = self.lines.index("]", self.lines.index(head))
            self.lines.insert(end, _commented(f"    {toml_value(item)},", why))

    def suggest(self, key: str, value: object, evidence: str) -> None:
        """A guess that is too weak to act on."""
        self.note(f"{toml_value(key)} = {toml_value(value)}  # {evidence}")

    def note(self, text: str) -> None:
        self.lines.append(f"# {printable(text)}")


class Document:
    def __init__(self) -> None:
        self._tables = {name: Table(f"[{name}]" if name else "") for name in _TABLE_ORDER}
        self._entries: list[Table] = []

    def table(self, name: str = "", *, folder: str = "") -> Table:
        full = ".".join(filter(None, (folder and f"subtree.{toml_value(folder)}", name)))
        return self._tables.setdefault(full, Table(f"[{full}]"))

    def entry(self, header: str) -> Table:
        """A table that may come many times, such as `[[macros]]`."""
        self._entries.append(Table(header))
        return self._entries[-1]

    def text(self) -> str:
        shared = [self._tables[name] for name in _TABLE_ORDER]
        by_folder = [
            table for name, table in sorted(self._tables.items()) if name not in _TABLE_ORDER
        ]
        tables = [table for table in (*shared, *self._entries, *by_folder) if table.lines]
        return "\n\n".join("\n".join(filter(None, (t.header, *t.lines))) for t in tables) + "\n"
