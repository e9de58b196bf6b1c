"""Finds the targets that the words of a command line name."""

import difflib
from collections.abc import Iterable
from pathlib import Path

from buildgen._bazel.label import absolute, matches, name_of, package_of
from buildgen._errors import BuildgenError
from buildgen._query.declared import declared_edges
from buildgen._resolve.index import Index
from buildgen._workspace.paths import is_within
from buildgen._workspace.root import relative_paths

_PATTERN_ENDINGS = ("...", ":all", ":*")


class Naming:
    """Reads paths and labels. Relative ones count from the folder `start`."""

    def __init__(self, index: Index, start: Path) -> None:
        self._index = index
        self._start = start

    def target(self, word: str) -> str:
        """The canonical label for a label, or for a file that one target owns."""
        if not _is_label(word) and (owners := self._index.targets.owners.get(self._path(word))):
            if len(owners) > 1:
                raise BuildgenError(f"{word} is in several targets; name one: {', '.join(owners)}")
            return owners[0]
        written = self._label(word)
        label = self._index.canonical(written)
        if self._index.packages.rule(label) or label in self._index.targets.by_label:
            return label
        known = self._known(package_of(written))
        if label not in known:
            raise BuildgenError(f"there is no target {written}{_suggestion(written, known)}")
        return label

    def targets(self, word: str) -> list[str]:
        """The targets of a label, a pattern such as `//a/...`, a folder or a file."""
        python = self._index.targets.by_label
        if word.endswith(_PATTERN_ENDINGS):
            pattern = self._pattern(word)
            found = [label for label in python if matches(pattern, label)]
        elif _is_label(word):
            found = [self.target(word)]
        else:
            path = self._path(word)
            found = [
                label
                for label, target in python.items()
                if is_within(target.package, path)
                or path == target.build_file
                or any(is_within(source, path) for source in target.sources)
            ]
        if not found:
            raise BuildgenError(f"{word} holds no Python target")
        return found

    def _path(self, word: str) -> str:
        return relative_paths(Path(self._index.facts.files.root), self._start, [word])[0]

    def _label(self, word: str) -> str:
        if word.startswith(("//", "@")):
            return absolute(word.rstrip("/") or word, "")
        folder, colon, name = word.rpartition(":")
        path = self._path(folder if colon else word)
        if not colon and path in self._index.tree.build_files:
            return absolute(f"//{path}", "")
        package = self._path(folder)
        if not folder:
            package = self._index.tree.enclosing_package(package) or ""
        return f"//{package}:{name}"

    def _pattern(self, word: str) -> str:
        word = word.replace("...:all", "...")
        if word.startswith("//"):
            return word
        if word.endswith("..."):
            return f"//{self._path(word.removesuffix('...'))}/..."
        return self._label(word)

    def _known(self, package: str) -> set[str]:
        """With the labels that only deps and imports show: wheels, and what macros derive."""
        known = {f"//{package}:{name}" for name in self._index.packages.rules(package)}
        for label in self._index.targets.by_label:
            known.add(label)
            known.update(declared_edges(self._index, label))
            known.update(x for item in self._index.matches.of(label).unmet for x in item.owners)
        return known


def _is_label(word: str) -> bool:
    return word.startswith(("//", "@")) or ":" in word


def _suggestion(label: str, known: Iterable[str]) -> str:
    """A like name in the same package, else the same name elsewhere, else any like label."""
    labels = sorted(known)
    siblings = {name_of(x): x for x in labels if package_of(x) == package_of(label)}
    namesakes = [other for other in labels if name_of(other) == name_of(label)]
    nearest = (
        [siblings[name] for name in difflib.get_close_matches(name_of(label), siblings, n=1)]
        or difflib.get_close_matches(label, namesakes, n=1, cutoff=0)
        or difflib.get_close_matches(label, labels, n=1, cutoff=0.75)
    )
    return f"; did you mean {nearest[0]}?" if nearest else "; `buildgen owner FILE` finds labels"
