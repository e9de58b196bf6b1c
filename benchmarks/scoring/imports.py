"""What the imports of a target prove about a dep: that it is needed, that it is not, or neither."""

import ast
import posixpath
import sys
import warnings
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property
from itertools import accumulate
from pathlib import PurePosixPath
from typing import NamedTuple

from scoring.build_files import Rule, Workspace, strings

_RUN_UNASKED = ("__init__.py", "conftest.py")
_WHEEL_ENDINGS = ("//{0}:{0}", "_{0}//:pkg", "//:{0}")


class _Imported(NamedTuple):
    certain: set[str]
    """The files that are each the only meaning of some import."""
    possible: set[str]
    outside: set[str]
    """The top-level names of the imports that nothing in the workspace has."""
    is_complete: bool


class Evidence:
    """Every import statement counts, wherever in its file it stands."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._of_file = cache(self._read)
        self._used_by = cache(self._find_used)

    def served_files(self, target: Rule, dep: str) -> set[str]:
        """The files of a dep that the target imports."""
        library = self._workspace.targets.get(dep)
        files = library.sources - target.sources if library else frozenset()
        return {x for path in target.sources for x in self._of_file(path).certain & files}

    def outside_names(self, target: Rule) -> set[str]:
        return {name for path in target.sources for name in self._of_file(path).outside}

    def is_needed(self, target: Rule, dep: str) -> bool:
        """It holds a file that is imported, or is a wheel with the very name of an import."""
        if dep.startswith("@"):
            names = self.outside_names(target)
            return any(dep.endswith(end.format(name)) for name in names for end in _WHEEL_ENDINGS)
        return bool(self.served_files(target, dep))

    def is_unused(self, target: Rule, dep: str) -> bool:
        """All its files are known, and none may be imported, or runs without an import."""
        library = self._workspace.targets.get(dep)
        if not (library and library.is_complete and target.is_complete):
            return False
        used = self._used_by(target.sources)
        return used is not None and library.sources.isdisjoint(used)

    def _find_used(self, sources: frozenset[str]) -> frozenset[str] | None:
        """None if a source cannot be read."""
        imported = list(map(self._of_file, sources))
        used = sources.union(*(x.possible for x in imported))
        folders = {above for path in used for above in PurePosixPath(path).parents}
        unasked = {str(folder / name) for folder in folders for name in _RUN_UNASKED}
        return used | unasked if all(x.is_complete for x in imported) else None

    def lacks(self, target: Rule, dep: str, other: Workspace, label: str) -> bool:
        """Whether a needed dep has no equal among the deps of `label` in another reading."""
        deps = other.deps(label)
        if dep in deps or not self.is_needed(target, dep):
            return False
        files = self.served_files(target, dep)
        return not files or any(other.owners[x].isdisjoint({label, *deps}) for x in files)

    @cached_property
    def _modules(self) -> dict[str, set[str]]:
        """Roots are the workspace's, each literal `imports`, and the folder above each package."""
        files = self._workspace.python_files
        packages = {posixpath.dirname(x) for x in files if posixpath.basename(x) == "__init__.py"}
        roots = {posixpath.dirname(folder) for folder in packages} - packages
        for rule in self._workspace.rules.values():
            entries = strings(rule.attrs.get("imports"))
            roots.update(posixpath.normpath(posixpath.join(rule.package, x)) for x in entries)
        modules = defaultdict(set)
        for path in files:
            parts = path.removesuffix(".py").removesuffix("/__init__").split("/")
            for depth in range(len(parts)):
                if not depth or "/".join(parts[:depth]) in roots:
                    modules[".".join(parts[depth:])].add(path)
        return dict(modules)

    @cached_property
    def _top_names(self) -> set[str]:
        return {module.partition(".")[0] for module in self._modules}

    def _read(self, path: str) -> _Imported:
        found = _Imported(set(), set(), set(), is_complete=True)
        try:
            with warnings.catch_warnings(action="ignore"):
                tree = ast.parse((self._workspace.root / path).read_bytes())
        except (OSError, SyntaxError, ValueError):
            return found._replace(is_complete=False)
        folder = posixpath.dirname(path)
        for names in _imports(tree, folder):
            if (top := names[0].partition(".")[0]) in sys.stdlib_module_names:
                continue
            files = next((self._modules[x] for x in names if x in self._modules), set())
            found.certain.update(files if len(files) == 1 else ())
            found.outside.update(() if top in self._top_names else [top.lower()])
            siblings = (posixpath.join(folder, x.replace(".", "/") + ".py") for x in names)
            prefixes = accumulate(names[0].split("."), "{}.{}".format)
            found.possible.update(siblings, *(self._modules.get(x, ()) for x in prefixes))
        return found


def _statements(parent: ast.AST) -> Iterator[ast.AST]:
    """Several times quicker than `ast.walk`, as it enters no expression."""
    for block in ("body", "orelse", "finalbody", "handlers", "cases"):
        for node in getattr(parent, block, ()):
            yield node
            yield from _statements(node)


def _imports(tree: ast.Module, folder: str) -> Iterator[list[str]]:
    """For each imported name, the modules that it may mean, the longer first."""
    for node in _statements(tree):
        if isinstance(node, ast.Import):
            yield from ([alias.name] for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            parts = folder.split("/")
            base = parts[: len(parts) + 1 - node.level] if node.level else []
            module = ".".join(filter(None, [*base, node.module]))
            yield from ([f"{module}.{alias.name}".lstrip("."), module] for alias in node.names)
