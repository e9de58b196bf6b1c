"""Tells whether the strings in a target's sources could reach a dep, as lazy loaders do."""

from collections.abc import Mapping

from buildgen._policy.patterns import dotted_prefixes
from buildgen._python.source import Audit
from buildgen._resolve.index import Index
from buildgen._resolve.targets import Target
from buildgen._workspace.paths import is_within, parent


class Mentions:
    def __init__(self, index: Index, target: Target, audits: Mapping[str, Audit]) -> None:
        self._index = index
        self._target = target
        self._found = {(name, parent(p)) for p in target.sources for name in audits[p].mentions}
        texts = self._texts = {name.replace(":", ".") for name, _ in self._found}
        self._names = {prefix for text in texts for prefix in dotted_prefixes(text)}
        self._beginnings = tuple(text for text in texts if text.endswith(".") and text.strip("."))

    def reach(self, label: str) -> bool:
        index = self._index
        if wheel := index.wheels.parse(label):
            modules = index.wheels.modules(wheel, self._target.package)
            return self._runs_a_script() or not modules.isdisjoint(map(str.lower, self._names))
        owner = index.targets.by_label[label]
        return any(map(self._names_file, owner.sources + owner.generated))

    def _runs_a_script(self) -> bool:
        """A script that the target starts inherits its wheels, and may import any of them."""
        imports = (i for path in self._target.sources for i in self._index.sources[path].imports)
        starts = any(item.module in ("subprocess", "runpy") for item in imports)
        return starts and any(name.endswith(".py") for name, _ in self._found)

    def _names_file(self, path: str) -> bool:
        modules = self._index.roots.module_names(path)
        if any(module in self._names or module.startswith(self._beginnings) for module in modules):
            return True
        # As in `__import__("package", fromlist=["module"])`.
        if any(self._texts.issuperset(module.rsplit(".", 1)) for module in modules):
            return True
        return any(_is_nearby_name(name, folder, path) for name, folder in self._found)


def _is_nearby_name(name: str, folder: str, path: str) -> bool:
    """By its file name, by a relative name, or by a bare name from a package that holds it."""
    if name.endswith(".py"):
        return f"/{path}".endswith(f"/{name.lstrip('./')}")
    stem = path.removesuffix(".py").removesuffix("/__init__")
    if name == ".":  # as in f".{name}"
        return parent(stem) == folder
    is_tail = f"/{stem}".endswith("/" + name.lstrip(".").replace(".", "/"))
    return is_tail and (name.startswith(".") or is_within(stem, folder))
