"""Finds the files, rules or wheels that an import could mean."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, cached_property
from itertools import chain, repeat
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from buildgen._bazel.label import absolute
from buildgen._policy.patterns import ModulePatterns, dotted_prefixes
from buildgen._policy.schema import Policy
from buildgen._python.source import DEFERRED, TYPE_ONLY, Import
from buildgen._record import Record
from buildgen._resolve.environment import standard_library
from buildgen._resolve.overrides import Overrides
from buildgen._workspace.paths import ancestors, is_within, join, parent, relative

if TYPE_CHECKING:
    from buildgen._resolve.index import Index
    from buildgen._resolve.summary import Part

HELPER_PREFIX = "@buildgen_helper//"
"""With `FUNCTION:ARGUMENT` after it, this stands for whatever labels a helper gives."""


class Resolution(Record, frozen=True, eq=False):
    """What an import means. Like imports mostly share one, so it is compared by identity."""

    module: str
    files: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()
    """Rules that generate it."""
    wheels: tuple[str, ...] = ()
    chosen: tuple[str, ...] = ()
    """What policy says, which comes before all else."""
    pattern: str = ""
    """The policy key that says so."""
    root: str = ""

    @property
    def is_unresolved(self) -> bool:
        return not (self.files or self.labels or self.wheels or self.chosen)


_BUILT_INTO_TOOLS = ("_typeshed", "pytester")
_SHARE_A_PACKAGE = frozenset({"extend_path", "declare_namespace"})


class _Context:
    """All that an absolute import depends on, shared by the folders that agree in it."""

    def __init__(
        self,
        folder: str,
        policy: Policy,
        patterns: Overrides,
        near: tuple[str, ...],
        versions: tuple[str, ...],
        resolve: Callable[..., Resolution | None],
    ) -> None:
        self.folder = folder
        self.near = near
        self.has_siblings = policy.sibling_imports
        self.patterns = patterns
        self.ignored = ModulePatterns(dict.fromkeys(policy.ignore_imports, ""))
        self.helpers = {
            module: f"{HELPER_PREFIX}{helper.name}:{argument}"
            for helper in policy.helpers
            for module, argument in helper.modules.items()
        }
        self.stdlib = standard_library(versions)
        self.resolve = cache(lambda module, name: resolve(module, name, self))


class Resolver:
    """Resolves the imports of each file, once."""

    def __init__(self, index: "Index") -> None:
        self._index = index
        self._tree, self._targets, self._sources = index.tree, index.targets, index.sources
        self._roots, self._wheels = index.roots, index.wheels
        self._contexts: dict[object, _Context] = {}
        self._holders: dict[str, list[str]] = {}
        self._resolved = cache(self._resolve_source)

    def imports_of(self, path: str) -> list[tuple[Import, Resolution]]:
        """The imports of a file that need something, which the standard library's do not."""
        flat = self._resolved(path)
        return list(zip(flat[::2], flat[1::2], strict=True))

    def forget(self) -> None:
        self._resolved.cache_clear()
        for context in self._contexts.values():
            context.resolve.cache_clear()
        vars(self).pop("_importers", None)

    def files_imported_by(self, path: str) -> list[str]:
        found = self.imports_of(path) if path in self._sources else ()
        return [file for _, resolution in found for file in resolution.files]

    def importers(self, file: str) -> Iterator[tuple[str, Resolution]]:
        """The sources that import the module in a file, each with what its import means."""
        part = self._index.part
        table = self._by_imported(self._may_import(part, file)) if part else self._importers
        for resolution, paths in table.get(file, ()):
            yield from zip(paths, repeat(resolution))

    def _may_import(self, part: "Part", file: str) -> list[str]:
        owners, targets = self._targets.owners.get(file) or (file,), self._targets.by_label
        users = {*part.focus, *owners, *(user for owner in owners for user in part.users(owner))}
        paths = {path for x in users for path in (targets[x].sources if x in targets else (x,))}
        return sorted(filter(self._sources.__contains__, paths))

    @cached_property
    def _importers(self) -> dict[str, list[tuple[Resolution, list[str]]]]:
        return self._by_imported(self._sources)

    def _by_imported(self, sources: Iterable[str]) -> dict[str, list[tuple[Resolution, list[str]]]]:
        by_meaning, by_file = defaultdict(list), defaultdict(list)
        for path in sources:
            for _, resolution in self.imports_of(path):
                by_meaning[resolution].append(path)
        for resolution, paths in by_meaning.items():
            for file in resolution.files:
                by_file[file].append((resolution, paths))
        return by_file

    def _resolve_source(self, path: str) -> tuple[Any, ...]:
        """Imports and their resolutions in turn: pairs would take thrice the memory."""
        source = self._sources[path]
        pairs = self.as_made_in(path, source.imports)
        if "__getattr__" in source.names:
            pairs = [(_as_exported(path, item, found), found) for item, found in pairs]
        return tuple(chain.from_iterable(pairs))

    def as_made_in(self, path: str, imports: Iterable[Import]) -> list[tuple[Import, Resolution]]:
        """The file need not exist."""
        folder, is_init = parent(path), path.endswith("__init__.py")
        context, pairs = self._context(folder), []
        resolve, has_siblings = context.resolve, context.has_siblings
        for item in imports:
            found = (
                self._relative(item, folder, context)
                if item.level
                else resolve(item.module, item.name)
            )
            if is_init and found and self._asks_itself(path, item, found):
                found = self._unresolved(f"{found.module}.{item.name}", [found.root])
            if found is not None:
                if has_siblings and not (found.files and "." in item.module):
                    found = self._sibling(path, item, found, context) or found
                pairs.append((item, found))
        return pairs

    def _sibling(
        self, path: str, item: Import, found: Resolution, context: _Context
    ) -> Resolution | None:
        """A script's own folder comes first on Python's path."""
        folder, is_far = parent(path), found.files and not (found.chosen or item.level)
        sibling = join(folder, f"{item.module}.py")
        is_hidden = sibling in self._tree.python_files and sibling not in (path, *found.files)
        is_meant = found.is_unresolved or (is_far and is_hidden)
        return self._exact(item.module, item.name, [folder], context) if is_meant else None

    def _asks_itself(self, path: str, item: Import, resolution: Resolution) -> bool:
        """`from . import x` puts the name in an `__init__.py`, but cannot be what supplies it."""
        if resolution.files != (path,) or resolution.chosen or item.kind & DEFERRED:
            return False
        is_member = item.name not in ("", "*") and not item.name.startswith("__")
        return is_member and path in self._sources and "*" not in self._sources[path].names

    def resolve(self, module: str, folder: str = "") -> Resolution | None:
        return self._absolute(module, "", self._context(folder))

    def _context(self, folder: str) -> _Context:
        if folder not in self._contexts:
            policy = self._index.policies.at(folder)
            near = self._roots.above(folder)
            versions = self._index.conditions.versions(folder)
            key = (policy, near, versions, self._wheels.manifest_folder(folder))
            if key not in self._contexts:
                patterns = Overrides(self._index, policy)
                self._contexts[key] = _Context(
                    folder, policy, patterns, near, versions, self._absolute
                )
            self._contexts[folder] = self._contexts[key]
        return self._contexts[folder]

    def _relative(self, item: Import, folder: str, context: _Context) -> Resolution | None:
        above = ancestors(folder)
        if item.level > len(above):
            return Resolution("." * item.level + (item.module or item.name))
        base = above[item.level - 1]
        root = next((r for r in self._roots.above(base) if r != base), "")
        if "." in relative(base, root):
            root = base
        module = ".".join(filter(None, (relative(base, root).replace("/", "."), item.module)))
        full = _full_name(module, item.name)
        if self._is_ignored(full, context):
            return None
        found = self._exact(module, item.name, [root], context)
        found = found or self._enclosing(module, [root], context)
        return found or self._unresolved(full, [root])

    def _absolute(self, module: str, name: str, context: _Context) -> Resolution | None:
        full = _full_name(module, name)
        top = module.partition(".")[0]
        if self._is_ignored(full, context):
            return None
        if top in context.stdlib.certain:
            # Only a package at the top of the workspace can take a name of the standard library.
            found = self._exact(module, name, [""] if top in self._tree.folders else [], context)
            return found if found and (found.chosen or "." in found.module) else None
        if found := self._exact(module, name, context.near, context):
            return found
        found = self._elsewhere(module, name, context)
        roots = [] if found else list(dict.fromkeys([*context.near, *self._roots.offering(top)]))
        found = found or self._enclosing(module, roots, context)
        if found and not found.chosen and found.root in context.near:
            return found
        inits = (self._sources.get(join(root, f"{top}/__init__.py")) for root in context.near)
        is_own = any(init and _SHARE_A_PACKAGE.isdisjoint(init.names) for init in inits)
        wheels = () if is_own else self._wheels.owners(full, context.folder)
        if found and (found.chosen or not wheels or self._is_offered(found)):
            return replace(found, wheels=wheels)
        if helped := next((p for p in dotted_prefixes(full) if p in context.helpers), None):
            return Resolution(
                full, wheels=wheels, chosen=(context.helpers[helped],), pattern=helped
            )
        if wheels:
            return Resolution(full, wheels=wheels)
        if (top in context.stdlib.possible or top in _BUILT_INTO_TOOLS) and not is_own:
            return None
        return self._unresolved(full, roots)

    def _is_ignored(self, module: str, context: _Context) -> bool:
        return context.ignored.may_cover(module) and any(
            map(context.ignored.match, dotted_prefixes(module))
        )

    def _exact(
        self, module: str, name: str, roots: Sequence[str], context: _Context
    ) -> Resolution | None:
        """`from a import b` means module `a.b` if there is one, else module `a`."""
        full = _full_name(module, name)
        for candidate, attribute in ((full, ""), (module, name))[: 1 + (full != module)]:
            found = None
            for root in roots:
                found = found or self._at(root, candidate, attribute)
            if match := context.patterns.match(candidate):
                wheels = () if found else self._wheels.owners(full, context.folder)
                found = found or Resolution(candidate, wheels=wheels)
                return replace(found, chosen=_full_labels(match.labels), pattern=match.pattern)
            if found:
                return found
        return None

    def _elsewhere(self, module: str, name: str, context: _Context) -> Resolution | None:
        """Under roots that do not contain the importer, none comes before another."""
        roots = [root for root in self._roots_with(module) if root not in context.near]
        hits = [hit for root in roots if (hit := self._exact(module, name, [root], context))]
        hits = [hit for hit in hits if self._is_offered(hit)] or hits
        if not hits:
            return None
        files = tuple(path for hit in hits for path in hit.files)
        return replace(hits[0], files=files, labels=tuple(x for hit in hits for x in hit.labels))

    def _roots_with(self, module: str) -> list[str]:
        """Where it may be a module or folder. Hundreds of roots may share its namespace package."""
        roots = self._roots.offering(module.partition(".")[0])
        for prefix in reversed(dotted_prefixes(module)) if len(roots) > 1 else ():
            if prefix not in self._holders:
                self._holders[prefix] = [root for root in roots if self._may_hold(root, prefix)]
            roots = self._holders[prefix]
        return roots

    def _may_hold(self, root: str, module: str) -> bool:
        folder = join(root, module.replace(".", "/"))
        if folder in self._roots.folders or self._at(root, module, ""):
            return True
        return self._index.generated.on_demand_package(folder) is not None

    def _is_offered(self, found: Resolution) -> bool:
        """Whether depending on the module's owner brings its root along."""
        owners = (owner for path in found.files for owner in self._targets.owning(path))
        return (
            found.root in self._roots.shared
            or not found.files
            or any(found.root in owner.roots for owner in owners)
        )

    def _enclosing(self, module: str, roots: Sequence[str], context: _Context) -> Resolution | None:
        """A policy entry, or a module that is no package, also serves the names below it."""
        for prefix in dotted_prefixes(module):
            if match := context.patterns.match(prefix):
                return Resolution(module, chosen=_full_labels(match.labels), pattern=match.pattern)
            folders = [join(root, prefix.replace(".", "/")) for root in roots]
            if any(x in self._tree.folders and not self._is_extension(x) for x in folders):
                break
            if found := next(filter(None, (self._at(root, prefix, "") for root in roots)), None):
                return found
        return None

    def _is_extension(self, folder: str) -> bool:
        """A compiled `__init__` can make submodules that no file shows."""
        init = join(folder, "__init__")
        return f"{init}.py" not in self._tree.python_files and bool(
            self._index.generated.labels(init)
        )

    def _at(self, root: str, module: str, attribute: str) -> Resolution | None:
        stem = join(root, module.replace(".", "/"))
        files: tuple[str, ...] = ()
        for path in (join(stem, "__init__.py"), f"{stem}.py"):
            if path in self._tree.python_files or path in self._targets.owners:
                if not self._could_supply(path, attribute):
                    return None
                files = (path,)
                break
        is_owned = bool(files) and files[0] in self._targets.owners
        labels = () if is_owned else self._index.generated.labels(stem)
        return Resolution(module, files, labels, root=root) if files or labels else None

    def _could_supply(self, path: str, name: str) -> bool:
        if name in ("", "*") or not path.endswith("__init__.py") or path not in self._sources:
            return True
        names = self._sources[path].names
        return name in names or "*" in names or name.startswith("__")

    def _unresolved(self, module: str, roots: Sequence[str]) -> Resolution | None:
        """A folder of Python files is a namespace package, which needs no dep."""
        folders = (join(root, module.replace(".", "/")) for root in roots)
        is_namespace = any(folder in self._tree.python_folders for folder in folders)
        return None if is_namespace else Resolution(module)


def _as_exported(init: str, item: Import, resolution: Resolution) -> Import:
    """A package's `__getattr__` imports on demand the members that it shows a type checker."""
    if item.kind & TYPE_ONLY and any(is_within(file, parent(init)) for file in resolution.files):
        return replace(item, kind=item.kind & ~TYPE_ONLY | DEFERRED)
    return item


def _full_name(module: str, name: str) -> str:
    return module if name in ("", "*") else f"{module}.{name}".lstrip(".")


def _full_labels(labels: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(absolute(label, "") for label in labels)
