"""What each file says, worked out once for each content."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from copy import copy
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, TypeVar

from msgspec import convert

from buildgen._bazel.load_graph import LoadGraph, loads_in
from buildgen._bazel.modules import Modules
from buildgen._bazel.rules import Package, RepoFile, Rule, Unexpanded
from buildgen._facts.repo_file import read_repo_file
from buildgen._facts.sharing import sharing_imports, sharing_rules
from buildgen._facts.tasks import Task, Worker, become_worker, run_as_worker
from buildgen._python.lookups import Lookups
from buildgen._python.source import Audit, Import, Source
from buildgen._workspace.cache import Table
from buildgen._workspace.encoding import decoded, encoded
from buildgen._workspace.files import Files, FormerFiles, Stamp, digest_of
from buildgen._workspace.root import own_prefixes
from buildgen._workspace.tree import Tree

if TYPE_CHECKING:
    from buildgen._bazel.reader import Reader
    from buildgen._workspace.pool import Pool

Fact = TypeVar("Fact")

# With fewer tasks than these, starting processes costs more than it saves.
_WORTH_A_POOL = {"package": 100, "source": 600, "audit": 30, "lookups": 30}
_WORTH_SPREADING = 4  # once the processes are there
_MANY_SOURCES = 10_000
_SIGNS_OF_PYTHON = (b".py", b"py_proto", b"py_grpc", b"py_library", b"gazelle:", b"buildgen:")


class Facts:
    """Reads BUILD files and sources through the cache."""

    def __init__(self, tree: Tree, files: Files, table: Table, jobs: int) -> None:
        self.tree = tree
        self.files = files
        self.loadable = frozenset(tree.ending_in(".bzl", ".MODULE.bazel"))
        self.folder_stamps: dict[str, str] = {}
        """The state of each folder of wheel metadata that was read."""
        self.loaders: tuple[str, ...] = ()
        self.audited: set[str] = set()
        """The sources of which more was read than their scan, and the BUILD files evaluated."""
        self.searches: dict[tuple[str, ...], set[str]] = {}
        """The sources that were searched in vain, by the words that were sought."""
        self.has_read_all = False
        """Whether every source and Python package was asked for."""
        self._packages: dict[object, dict[str, Package]] = {}
        self._table = table
        self._is_cold = table.is_empty
        self._jobs = jobs
        self.own_prefixes = own_prefixes(tree.has_file, files.text)
        self._worker = Worker(files, self.loadable, self.own_prefixes)
        self._pool: Pool | None = None
        self.load_graph = LoadGraph(self._loads_at, files.is_untracked, self.own_prefixes)

    def as_if(self, contents: Mapping[str, bytes | None]) -> "Facts":
        """The facts of the workspace if these files had these contents or, for None, were gone."""
        files = self.files.with_overlay(contents)
        return Facts(self.tree.with_changes(contents), files, self._table, jobs=1)

    def former(self, digests: Mapping[str, str]) -> "Facts":
        """The facts of when these sources and BUILD files had these digests, as far as cached."""
        other = copy(self)
        other.files, other._jobs = FormerFiles(self.files, digests), 1
        other._worker = Worker(other.files, self.loadable, self.own_prefixes)
        return other

    def close(self) -> None:
        """End the workers. Later work starts new ones."""
        if self._pool:
            self._pool.close()
            self._pool = None
            self._recheck_loadable()

    def _recheck_loadable(self) -> None:
        for path in self._bzl_digests:  # the workers read these on their own
            self.files.recheck(path)

    @cached_property
    def _bzl_digests(self) -> dict[str, str]:
        return {path: self.files.digest(path) for path in sorted(self.loadable)}

    @property
    def is_large(self) -> bool:
        """Whether it pays to spend time on saving memory."""
        return len(self.tree.python_files) >= _MANY_SOURCES

    @cached_property
    def repo_file(self) -> RepoFile:
        return read_repo_file(self.files, self._table)

    @cached_property
    def modules(self) -> Modules:
        if not self.tree.has_file(path := "MODULE.bazel"):
            return Modules({})
        key = ("modules", self.files.digest(path))
        return Modules(*self.evaluated(key, lambda _: Modules.of(self.declarations(path))))

    @cached_property
    def _bzl_state(self) -> str:
        return _digest((self._bzl_digests, self.own_prefixes, self.repo_file))

    def remember(self, key: object, compute: Callable[[], object]) -> Any:
        """`compute()` as plain lists and tables. It must depend on nothing but `key`."""
        digest = _digest(key)
        if (data := self._table.get(digest)) is None:
            self._table.put(digest, data := encoded(compute()))
        return decoded(data)

    def parsed(self, path: str, kind: str, parse: Callable[[bytes], object]) -> Any:
        key = (kind, path, self.files.digest(path))
        return self.remember(key, lambda: parse(self.files.read(path)))

    def searched(
        self, path: str, words: tuple[str, ...], find: Callable[[bytes], object], kind: type[Fact]
    ) -> list[Fact]:
        """What `find` sees in a source. It must see nothing in one that holds none of `words`."""
        try:
            found = self.parsed(path, " ".join((kind.__name__, *words)), find)
        except OSError:
            return []
        (self.audited if found else self.searches.setdefault(words, set())).add(path)
        return [convert(item, kind) for item in found]

    def examined(
        self, path: str, kind: type[Fact], read: Callable[..., Fact], *more: object
    ) -> Fact:
        """`read(content, *more)`. A file that cannot be read counts as empty."""

        def compute() -> object:
            try:
                return read(self.files.read(path), *more)
            except OSError:
                return read(b"", *more)

        self.audited.add(path)
        return convert(self.remember((read.__name__, self.files.digest(path), more), compute), kind)

    def evaluated(self, key: object, evaluate: Callable[["Reader"], object]) -> Any:
        """Like `remember`, for what also depends on `.bzl` files."""
        return self.remember((key, self._bzl_state), lambda: evaluate(self._worker.reader))

    def declarations(self, path: str) -> tuple[Rule, ...]:
        """The calls of a MODULE.bazel or WORKSPACE file."""
        return self._worker.reader.declarations(path, self.files.read(path))

    def trial(self, package: str, text: str, files: Sequence[str]) -> Package:
        """What a BUILD file with this text would declare."""
        data = text.encode(errors="surrogateescape")
        return self._worker.reader.package(package, "", data, files, repo=self.repo_file)

    def concerns_python(self, package: str) -> bool:
        path = self.tree.build_files[package]
        try:
            return bool(self.parsed(path, "python", _concerns_python))
        except OSError:
            return True

    def _loads_at(self, path: str) -> dict[str, int]:
        try:
            return dict(self.parsed(path, "loads", loads_in)) if self.tree.has_file(path) else {}
        except OSError:
            return {}

    def packages(self, names: Iterable[str], unexpanded: Unexpanded | None) -> Iterator[Package]:
        """Begins at once, so that the caller can do other work before it iterates.

        Each is stored with the `.bzl` files that it took, so that a change to others leaves it be.
        """
        tree, digests, shared = self.tree, self._bzl_digests, (unexpanded, self.repo_file)
        tasks = [
            Task("package", tree.build_files[name], (name, tree.package_files(name), *shared))
            for name in names
        ]

        def load_state(loaded: Iterable[str]) -> str:
            return "".join([digests.get(path, "-") for path in loaded])

        contexts = [_digest((task, self.own_prefixes)) for task in tasks]
        keys = [
            context + self.files.digest(x.path) for x, context in zip(tasks, contexts, strict=True)
        ]
        self.audited.update(task.path for task in tasks)
        loads = self._table.get_all([f"loads of {key}" for key in keys])
        states = (load_state(decoded(data) if data else ()) for data in loads)
        stored = self._table.get_all(list(map(str.__add__, keys, states)))
        fresh = self._run([task for task, data in zip(tasks, stored, strict=True) if data is None])

        def answers() -> Iterator[Package]:
            for task, key, known in zip(tasks, keys, stored, strict=True):
                stamp, data = (None, known) if known else next(fresh)
                package: Package = decoded(data, Package)
                if stamp:
                    self.files.record(task.path, stamp)
                    self._table.put(f"loads of {key}", encoded(package.loaded))
                    self._table.put(key + load_state(package.loaded), data)
                    self._unburden()
                yield self.load_graph.checked(package)

        return sharing_rules(answers()) if self.is_large and tasks[1:] else answers()

    def package(self, name: str, unexpanded: Unexpanded | None) -> Package:
        """One that is asked for by itself stays in memory, with the version before it."""
        digest = self.files.digest(self.tree.build_files[name])
        versions = self._packages.setdefault((name, unexpanded), {})
        if digest not in versions:
            versions[digest] = next(self.packages([name], unexpanded))
            for old in list(versions)[:-2]:
                del versions[old]
        self.audited.add(self.tree.build_files[name])
        return versions[digest]

    def sources(self, paths: Sequence[str], loaders: tuple[str, ...]) -> Iterator[Source]:
        self.loaders, found = loaders, self._start(*_scans(paths, loaders), Source)
        self._is_cold = False
        return sharing_imports(found) if self.is_large and paths[1:] else found

    def text_of_source(self, path: str) -> str:
        """Any edit to the file then counts for the cached result, not just one to its imports."""
        self.audited.add(path)
        return self.files.text(path)

    def imports_in(self, text: bytes) -> list[Import]:
        """Those of a source that is not on disk."""
        from buildgen._python.skim import scan

        key = ("imports", digest_of(text), self.loaders)
        found = self.remember(key, lambda: scan(text, loaders=self.loaders).imports)
        return convert(found, list[Import])

    def scanned_as_before(self, digests: Mapping[str, str], loaders: tuple[str, ...]) -> list[str]:
        """Those of some sources whose scan is the one that they had with these digests."""
        tasks, contexts = _scans(list(digests), loaders)
        before = self._table.get_all(list(map(str.__add__, contexts, digests.values())))
        pairs = zip(digests, before, self._start(tasks, contexts, Source), strict=True)
        return [path for path, old, new in pairs if old == encoded(new)]

    def audits(self, paths: Sequence[str]) -> dict[str, Audit]:
        return self._parse_all("audit", paths, Audit)

    def lookups(self, paths: Sequence[str]) -> dict[str, Lookups]:
        return self._parse_all("lookups", paths, Lookups)

    def _parse_all(self, work: str, paths: Sequence[str], kind: type[Fact]) -> dict[str, Fact]:
        self.audited.update(paths)
        tasks = [Task(work, path) for path in paths]
        return dict(zip(paths, self._start(tasks, [work] * len(paths), kind), strict=True))

    def _start(self, tasks: list[Task], contexts: list[str], kind: type[Fact]) -> Iterator[Fact]:
        stored: list[bytes | None] = [None] * len(tasks)
        # With nothing to look up, the workers are the first to read the files.
        if not self._is_cold:
            digests = (self.files.digest(task.path) for task in tasks)
            stored = self._table.get_all(list(map(str.__add__, contexts, digests)))
        fresh = self._run([task for task, data in zip(tasks, stored, strict=True) if data is None])

        def answers() -> Iterator[Fact]:
            for task, context, data in zip(tasks, contexts, stored, strict=True):
                if data is None:
                    stamp, data = next(fresh)
                    self.files.record(task.path, stamp)
                    self._table.put(context + stamp.digest, data)
                    self._unburden()
                yield decoded(data, kind)

        return answers()

    def _unburden(self) -> None:
        """Write out new entries early if they are many, once it is plain that they are sound."""
        if self._table.is_heavy and not (self.files.overlay or self.files.changed_meanwhile):
            self._recheck_loadable()
            if not self.files.changed_meanwhile:
                self._table.flush()

    def _run(self, tasks: list[Task]) -> Iterator[tuple[Stamp, bytes]]:
        if self._jobs > 1 and tasks and self._is_worth_spreading(tasks):
            from buildgen._workspace.pool import CANNOT_START, Pool

            _ = self._worker.reader  # imported once here, and not again in each forked worker
            try:
                prepare = partial(become_worker, self.files.root, self.loadable, self.own_prefixes)
                self._pool = self._pool or Pool(self._jobs, prepare)
                return self._pool.start(run_as_worker, tasks)
            except CANNOT_START:
                self._jobs = 1
        return map(self._worker.run, tasks)

    def _is_worth_spreading(self, tasks: list[Task]) -> bool:
        if self._pool and len(tasks) >= _WORTH_SPREADING:
            return True
        return len(tasks) >= _WORTH_A_POOL[tasks[0].kind]


def _scans(paths: Sequence[str], loaders: tuple[str, ...]) -> tuple[list[Task], list[str]]:
    inits = [path.endswith("__init__.py") for path in paths]
    tasks = [Task("source", path, (init, loaders)) for path, init in zip(paths, inits, strict=True)]
    context = [_digest((is_package, loaders))[:16] for is_package in (False, True)]
    return tasks, [context[init] for init in inits]


def _digest(key: object) -> str:
    return digest_of(encoded(key))


def _concerns_python(data: bytes) -> bool:
    return any(sign in data for sign in _SIGNS_OF_PYTHON)
