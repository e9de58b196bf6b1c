"""Finds the labels in the text of a statement, and spells them anew."""

import re
from collections.abc import Callable, Iterator
from functools import partial

from buildgen._bazel.edits import Replacement
from buildgen._bazel.label import (
    VISIBILITY_NAMES,
    absolute,
    is_external,
    name_of,
    package_of,
    path_of,
    short,
)
from buildgen._bazel.outline import Statement, Token
from buildgen._plan.draft import Draft

Follow = Callable[[Token, str], str]
"""Gives the label that one has become, or the same."""

_EXPANSION = re.compile(r"(\$\((?:location|execpath|rootpath|rlocationpath)s? +)([^\s)]+)\)")
_WHOLE_LABEL = re.compile(r"(?:@{0,2}[\w.+~-]*//|:).*")
# There a bare word may be the name of a rule. Elsewhere only the name of a file counts.
_HOLDS_LABELS = re.compile(r"(^|_)(deps|data|tests|srcs|tools|actual|protos)$")
_HOLDS_TEXT = ("name", "tags", "args", "imports", "env", "cmd", "outs", "out", "packages")


class Respelling:
    """For the statements of one package, which stay there or go to `destination`."""

    def __init__(self, draft: Draft, package: str, destination: str, follow: Follow) -> None:
        self._index = draft.base
        self._package, self._destination = package, destination
        self._follow = follow
        self._moved, self._packages = draft.moved_files, draft.moved_packages
        self.changed: list[tuple[Token, str, str]] = []
        """Each label that is spelled anew, as it was and as it is."""
        self.labels: list[str] = []
        """All that the statements come to name in this workspace."""

    def of(self, statement: Statement) -> Iterator[Replacement]:
        for token in statement.tokens:
            if not (string := token.string):
                continue
            if self._is_label(statement, token, string):
                new = self._label(token, string)
            else:
                new = _EXPANSION.sub(partial(self._expansion, token), string)
            if new != string:
                yield Replacement(token.start, token.text, token.text.replace(string, new, 1))

    def _expansion(self, token: Token, found: re.Match[str]) -> str:
        return f"{found[1]}{self._label(token, found[2])})"

    def _is_label(self, statement: Statement, token: Token, string: str) -> bool:
        if token.attr in _HOLDS_TEXT or "$(" in string:
            return False
        if _WHOLE_LABEL.fullmatch(string):
            return True
        if statement.function in ("load", "package", "licenses"):
            return False
        path = path_of(absolute(string, self._package))
        is_file = (
            self._index.tree.has_file(path)
            or path in self._moved
            or path in self._index.change.deleted
        )
        if token.function == "glob":
            return is_file and self._package == self._destination
        is_in_a_list = token.function in ("select", statement.function)
        return is_file or bool(is_in_a_list and _HOLDS_LABELS.search(token.attr))

    def _label(self, token: Token, text: str) -> str:
        written = absolute(text, self._package)
        if written.startswith(self._index.facts.own_prefixes):
            written = written[written.index("//") :]
        if is_external(written) or text in (":__pkg__", ":__subpackages__"):
            return text
        label = self._follow(token, written)
        self.labels.append(label)
        is_here = package_of(label) == self._destination
        has_moved = self._package != self._destination and (is_here or "//" not in text)
        if (label == written and not has_moved) or (token.function == "glob" and not is_here):
            return text
        self.changed.append((token, written, label))
        return token.with_string(self._spelled(text, label))[1:-1]

    def _spelled(self, text: str, label: str) -> str:
        """In the form that the old label had, as far as the new one allows."""
        name, is_in_full = name_of(label), "//" in text
        old_package = package_of(absolute(text, self._package))
        was_in_full = is_in_full and self._packages.get(old_package, old_package) == self._package
        if package_of(label) != self._destination or was_in_full or name in VISIBILITY_NAMES:
            return text[: max(text.find("//"), 0)] + short(label)
        is_bare = self._index.tree.has_file(path_of(label)) if is_in_full else text[0] != ":"
        return name if is_bare and not name.startswith("@") else f":{name}"
