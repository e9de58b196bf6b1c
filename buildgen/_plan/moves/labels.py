"""Finds the labels in the text of a statement, and spells them anew."""

import re
from collections.abc import Callable, Iterator

from buildgen._bazel.edits import Replacement
from buildgen._bazel.label import absolute, is_external, name_of, package_of, path_of, short
from buildgen._bazel.outline import Statement, Token
from buildgen._plan.draft import Draft

Follow = Callable[[Token, str], str]
"""Gives the label that one has become, or the same."""

_EXPANSION = re.compile(r"\$\((?:location|execpath|rootpath|rlocationpath)s? +([^\s)]+)\)")
_WHOLE_LABEL = re.compile(r"(?:@{0,2}[\w.+~-]*//|:).*")
# There a bare word may be the name of a rule. Elsewhere only the name of a file counts.
_HOLDS_LABELS = re.compile(r"(^|_)(deps|data|tests|srcs|tools|actual|protos)$")
_HOLDS_TEXT = ("name", "tags", "args", "imports", "env", "cmd", "size", "timeout", "outs", "out")


class Respelling:
    """For the statements of one package, which stay there or go to `destination`."""

    def __init__(self, draft: Draft, package: str, destination: str, follow: Follow) -> None:
        self._index = draft.base
        self._package, self._destination = package, destination
        self._follow = follow
        self.changed: list[tuple[Token, str, str]] = []
        """Each label that is spelled anew, as it was and as it is."""
        self.labels: list[str] = []
        """All that the statements come to name in this workspace."""

    def of(self, statement: Statement) -> Iterator[Replacement]:
        for token in statement.tokens:
            if (string := token.string) and (new := self._respelled(statement, token, string)):
                yield Replacement(token.start, token.text, token.text.replace(string, new, 1))

    def _respelled(self, statement: Statement, token: Token, string: str) -> str:
        if self._is_label(statement, token, string):
            new = self._label(token, string)
        else:
            new = _EXPANSION.sub(
                lambda x: x[0].replace(f"{x[1]})", self._label(token, x[1]) + ")"), string
            )
        return "" if new == string else new

    def _is_label(self, statement: Statement, token: Token, string: str) -> bool:
        if token.attr == "packages" or token.attr in _HOLDS_TEXT or "$(" in string:
            return False
        if _WHOLE_LABEL.fullmatch(string):
            return True
        if statement.function in ("load", "package", "licenses"):
            return False
        label, change = absolute(string, self._package), self._index.change
        is_file = self._index.tree.has_file(path_of(label)) or path_of(label) in change.deleted
        if token.function == "glob":
            return is_file and self._package == self._destination
        takes_labels = _HOLDS_LABELS.search(token.attr) and token.function in (
            "select",
            statement.function,
        )
        return is_file or bool(takes_labels and "*" not in string)

    def _label(self, token: Token, text: str) -> str:
        written = absolute(text, self._package)
        if written.startswith(self._index.facts.own_prefixes):
            written = written[written.index("//") :]
        if is_external(written) or (text[0] == ":" and name_of(written).startswith("__")):
            return text
        label, is_relative = self._follow(token, written), "//" not in text
        self.labels.append(label)
        is_here = package_of(label) == self._destination
        has_moved = self._package != self._destination and (is_relative or is_here)
        if (label == written and not has_moved) or (token.function == "glob" and not is_here):
            return text
        self.changed.append((token, written, label))
        return self._spelled(text, label, is_here=is_here).replace(
            token.text[0], f"\\{token.text[0]}"
        )

    def _spelled(self, text: str, label: str, *, is_here: bool) -> str:
        name = name_of(label)
        was_in_full = "//" in text and package_of(absolute(text, "")) == self._package
        if (name.startswith("__") and "." not in name) or not is_here or was_in_full:
            return text[: max(text.find("//"), 0)] + short(label)
        is_bare = self._index.tree.has_file(path_of(label)) if "//" in text else text[0] != ":"
        return name if is_bare and not name.startswith("@") else f":{name}"
