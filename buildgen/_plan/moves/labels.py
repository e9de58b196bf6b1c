"""Finds the labels in the text of a statement, and spells them anew."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property, partial

from buildgen._bazel.edits import Replacement
from buildgen._bazel.label import (
    VISIBILITY_NAMES,
    absolute,
    is_external,
    name_of,
    package_of,
    path_of,
    short,
    without_own_name,
)
from buildgen._bazel.outline import Statement, Token
from buildgen._guess.rules import holds_labels
from buildgen._plan.draft import Draft
from buildgen._plan.moves.arguments import WORD_OR_EXPANSION, followed_word
from buildgen._regex import regex
from buildgen._workspace.paths import is_within, join, parent, relative

Follow = Callable[[Token, str], str]
"""Gives the label that one has become, or the same; or nothing, for one that should go."""

_EXPANSION = regex(r"(\$\((?:location|execpath|rootpath|rlocationpath)s? +)([^\s)]+)\)")
_WHOLE_LABEL = regex(r"(?:@{0,2}[\w.+~-]*//|:)(?:\S*|.*\.\w+)")
_HOLDS_TEXT = (
    *("name", "tags", "args", "imports", "env", "cmd", "outs", "out", "packages"),
    *("doc", "deprecation", "description"),
)


def replacing(token: Token, string: str) -> Replacement:
    return Replacement(token.start, token.text, token.with_string(string))


class Respelling:
    """For the statements of one package, which stay there or go to `destination`."""

    def __init__(self, draft: Draft, package: str, destination: str, follow: Follow) -> None:
        self._draft, self._index = draft, draft.base
        self._package, self._destination = package, destination
        self._follow = follow
        self._moved, self._packages = draft.moved_files, draft.carried.moved_packages
        self.changed: list[tuple[Token, str, str]] = []
        """Each label that is spelled anew, as it was and as it is."""
        self.labels: list[str] = []
        """All that the statements come to name in this workspace."""

    def of(self, statement: Statement) -> list[Replacement]:
        new: dict[Token, str] = {}
        elements: list[Token] = []
        for token in statement.tokens:
            if not (string := token.string):
                continue
            if token.function == "glob" and "*" in string:
                new[token] = self._pattern(token, string)
            elif self._is_label(statement, token, string):
                new[token] = self.label(token, string)
                elements += [token] if token.list_start and token.is_whole else []
            else:
                new[token] = _EXPANSION.sub(partial(self._expansion, token), string)
                if token.attr == "args":
                    follow = partial(self._word, statement, token)
                    new[token] = WORD_OR_EXPANSION.sub(follow, new[token])
        for token in list(self._needless(statement, elements, new)):
            # A stale entry of a visibility does no harm, so it stays for the sake of its comment.
            if name_of(new[token]) in VISIBILITY_NAMES and self._has_comment(token):
                del new[token]
                self.changed = [x for x in self.changed if x[0] != token]
            else:
                new[token] = ""
        return [
            Replacement(x.start, x.text, text and x.text.replace(x.string or "", text, 1))
            for x, text in new.items()
            if text != x.string
        ]

    def _needless(
        self, statement: Statement, elements: list[Token], new: dict[Token, str]
    ) -> Iterator[Token]:
        """Bazel refuses a label that has come to stand twice, or to name the rule itself."""
        alike: dict[tuple[str, str], list[Token]] = {}
        for token in (x for x in elements if new[x]):
            alike.setdefault((token.attr, absolute(new[token], self._destination)), []).append(
                token
            )
        own = f"//{self._package}:{statement.name}"
        for (_, label), tokens in alike.items():
            if all(new[token] == token.string for token in tokens):
                continue
            # What a plain list has, no branch of a `select` may have too.
            tokens.sort(
                key=lambda x: (x.function == "select", new[x] != x.string, not self._has_comment(x))
            )
            is_plain, seen = tokens[0].function != "select", set[int]()
            for token in tokens:
                if label == own or token.list_start in seen or (is_plain and seen):
                    yield token
                seen.add(token.list_start)

    def _has_comment(self, token: Token) -> bool:
        return self._draft.outline(self._package).has_comment(token)

    def _expansion(self, token: Token, found: re.Match[str]) -> str:
        return f"{found[1]}{self.label(token, found[2]) or found[2]})"

    def _word(self, statement: Statement, token: Token, found: re.Match[str]) -> str:
        old = found[0]
        new = followed_word(self._draft, statement, self._package, self._destination, old)
        if new == old:
            return old
        self.changed.append((token, old, new))
        return token.with_string(new)[1:-1]

    def _pattern(self, token: Token, pattern: str) -> str:
        """A glob follows a folder that has moved whole."""
        tree, folder = self._index.tree, parent(pattern.partition("*")[0])
        old = join(self._package, folder)
        if not folder or tree.folders.get(old):
            return pattern
        moves = ((x, y) for x, y in self._index.change.moves.items() if is_within(x, old))
        new, *others = {y.removesuffix(f"/{relative(x, old)}") for x, y in moves} or {old}
        if (
            others
            or new == old
            or tree.enclosing_package(new) != tree.enclosing_package(self._destination)
        ):
            return pattern
        if new not in tree.folders or not is_within(new, self._destination):
            return pattern
        self.changed.append((token, old, new))
        return join(relative(new, self._destination), relative(pattern, folder))

    def _is_label(self, statement: Statement, token: Token, string: str) -> bool:
        if token.attr in _HOLDS_TEXT or "$(" in string:
            return False
        if _WHOLE_LABEL.fullmatch(string):
            return True
        if statement.function in ("load", "package", "licenses") or not token.is_whole:
            return False
        path = path_of(absolute(string, self._package))
        is_file = self._index.tree.has_file(path) or path in self._moved
        if token.function == "glob":
            return is_file and self._package == self._destination
        if statement.variables:
            return string in self._used_as_labels
        # A bare word may be the name of a rule only where labels are expected.
        return is_file or (
            token.function in ("select", statement.function) and holds_labels(token.attr)
        )

    @cached_property
    def _used_as_labels(self) -> set[str]:
        """Only its use tells whether a bare word in a variable is a label."""
        package = self._index.packages.get(self._package)
        attrs = (x for rule in (package.rules if package else ()) for x in rule.attrs.items())
        return {text for attr, held in attrs if holds_labels(attr) for text in held.values}

    def label(self, token: Token, text: str) -> str:
        """The new spelling of one that stands at a token, without quotes."""
        written = without_own_name(absolute(text, self._package), self._index.facts.own_prefixes)
        if is_external(written) or text in (":__pkg__", ":__subpackages__"):
            return text
        if not (label := self._follow(token, written)):
            return ""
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
