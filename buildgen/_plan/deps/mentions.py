"""Tells whether the strings in a target's sources could reach a dep, as lazy loaders do."""

import re
from collections.abc import Iterator, Mapping

from buildgen._findings import Place
from buildgen._policy.patterns import dotted_prefixes
from buildgen._python.source import Audit
from buildgen._resolve.index import Index
from buildgen._resolve.rule_clues import line_of
from buildgen._resolve.targets import Target
from buildgen._workspace.paths import is_within, parent


class Mentions:
    def __init__(self, index: Index, target: Target, audits: Mapping[str, Audit]) -> None:
        self._index = index
        self._target = target
        lines = ((path, *item) for path in target.sources for item in audits[path].mentions.items())
        found = [(name, Place(path, line)) for path, name, line in lines]
        for attr in ("args", "env"):
            words = re.findall(r"[\w.:]+", " ".join(target.rule.values(attr)))
            found += [
                (x, Place(target.build_file, line_of(target, attr))) for x in words if "." in x
            ]
        self._nearby = {(name, parent(at.path)): at for name, at in found}
        self._texts = {name.replace(":", "."): at for name, at in found}
        self._names = {x: at for text, at in self._texts.items() for x in dotted_prefixes(text)}
        self._beginnings = [text for text in self._texts if text.endswith(".") and text.strip(".")]

    def place_of(self, label: str, lost_import: str) -> Place | None:
        """A string that could lead to this dep, or to the module that it was there for."""
        owner = self._index.targets.by_label.get(label)
        if wheel := self._index.wheels.parse(label):
            modules = self._index.wheels.modules(wheel, self._target.package)
            named = (at for name, at in self._names.items() if name.lower() in modules)
            return next(named, None) or self._script()
        if not (owner and owner.sources + owner.generated):
            places = map(self._names.get, dotted_prefixes(lost_import)[:2])
            return next(filter(None, places), None) or self._script()
        paths = owner.sources + owner.generated
        return next((at for path in paths for at in self._naming(path)), None)

    def _script(self) -> Place | None:
        """A script that the target starts inherits its wheels, and may import any of them."""
        imports = (i for path in self._target.sources for i in self._index.sources[path].imports)
        starts = any(item.module in ("subprocess", "runpy") for item in imports)
        return next((at for x, at in self._texts.items() if starts and x.endswith(".py")), None)

    def _naming(self, path: str) -> Iterator[Place]:
        for module in self._index.roots.module_names(path):
            if module in self._names:
                yield self._names[module]
            yield from (self._texts[text] for text in self._beginnings if module.startswith(text))
            # As in `__import__("package", fromlist=["module"])`.
            if all(part in self._texts for part in module.rsplit(".", 1)):
                yield self._texts[module.rpartition(".")[2]]
        yield from (at for key, at in self._nearby.items() if _is_nearby_name(*key, path))


def _is_nearby_name(name: str, folder: str, path: str) -> bool:
    """By its file name, by a relative name, or by a bare name from a package that holds it."""
    if name.endswith(".py"):
        return f"/{path}".endswith(f"/{name.lstrip('./')}")
    stem = path.removesuffix(".py").removesuffix("/__init__")
    if name == ".":  # as in f".{name}"
        return parent(stem) == folder
    is_tail = f"/{stem}".endswith("/" + name.lstrip(".").replace(".", "/"))
    return is_tail and (name.startswith(".") or is_within(stem, folder))
