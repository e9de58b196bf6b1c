"""Which rules make each generated file. A rule may name its outputs in any attribute."""

from collections.abc import Container, Iterable, Iterator

from buildgen._bazel.label import absolute, package_of, path_of
from buildgen._bazel.rules import Rule
from buildgen._guess.rules import holds_labels, names_outputs
from buildgen._regex import regex
from buildgen._workspace.tree import Tree

_FILE_NAME = regex(r"\S*\.[A-Za-z][\w+-]*")


class Outputs:
    """Of the rules that name a file, those whose attribute says most plainly that they make it."""

    def __init__(self, tree: Tree, rules: Container[str]) -> None:
        self._tree = tree
        self._rules = rules
        self._declared: dict[str, list[str]] = {}
        self._likely: dict[str, list[str]] = {}
        self._possible: dict[str, list[str]] = {}
        self._used: set[str] = set()

    def add(self, label: str, rule: Rule, unread_outputs: Iterable[str]) -> None:
        """`unread_outputs` stand in the call, but perhaps not in `rule.attrs`."""
        package = package_of(label)

        def note(makers: dict[str, list[str]], texts: Iterable[str]) -> None:
            for text in texts:
                makers.setdefault(absolute(text, package), []).append(label)

        note(self._declared, rule.outputs)
        note(self._likely, unread_outputs)
        for attr, held in rule.attrs.items():
            if names_outputs(attr):
                note(self._likely, held.values)
            elif holds_labels(attr):
                self._used.update(absolute(text, package) for text in held.values)
            else:
                note(self._possible, (x for x in held.values if not x.startswith(("//", "@"))))
                self._used.update(absolute(x, package) for x in held.values if ":" in x)

    def makers(self) -> Iterator[tuple[list[str], str]]:
        """Labels of rules, with the path of the file that they may make."""
        for file, rules in (self._possible | self._likely | self._declared).items():
            if file in self._declared or self._may_be_generated(file):
                yield rules, path_of(file)

    def _may_be_generated(self, label: str) -> bool:
        """A word such as `small` is no file, unless some rule uses it as one."""
        path = path_of(label)
        is_there = label in self._rules or self._tree.has_file(path) or path in self._tree.folders
        return not is_there and (label in self._used or _FILE_NAME.fullmatch(path) is not None)
