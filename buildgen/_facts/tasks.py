"""The work that can be done on one file alone, in any process. Each answer is encoded."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from buildgen._bazel.rules import Package, RepoFile, Unexpanded
from buildgen._python.cues import cues_in
from buildgen._python.lookups import Lookups, read_lookups
from buildgen._python.source import Audit, Problem, Source
from buildgen._workspace.encoding import encoded
from buildgen._workspace.files import Files, Stamp

if TYPE_CHECKING:
    from buildgen._bazel.reader import Reader


class Task(NamedTuple):
    kind: str
    path: str
    arguments: tuple[Any, ...] = ()


class Worker:
    def __init__(self, files: Files, loadable: frozenset[str], own: tuple[str, ...]) -> None:
        self._files = files
        self._own_prefixes = own
        self._loadable = loadable

    @cached_property
    def reader(self) -> "Reader":
        from buildgen._bazel.reader import Reader

        return Reader(self._load, self._own_prefixes)

    def _load(self, path: str) -> bytes:
        if path not in self._loadable:
            raise FileNotFoundError(path)
        return self._files.read(path)

    def run(self, task: Task) -> tuple[Stamp, bytes]:
        data, stamp = self._files.read_stamped(task.path)
        work: Callable[..., object] = getattr(self, f"_{task.kind}")
        return stamp, encoded(work(task.path, data, *task.arguments))

    def _package(
        self,
        path: str,
        data: bytes | OSError,
        name: str,
        files: list[str],
        unexpanded: Unexpanded | None,
        repo: RepoFile,
    ) -> Package:
        if isinstance(data, OSError):
            return Package(name, path, problem=(1, str(data.strerror)))
        return self.reader.package(name, path, data, files, unexpanded, repo)

    def _source(
        self, path: str, data: bytes | OSError, is_package: bool, loaders: tuple[str, ...]
    ) -> Source:
        from buildgen._python.skim import scan

        if isinstance(data, OSError):
            return Source(has_code=True, names=("*",), problem=Problem(1, str(data.strerror)))
        source = scan(data, is_package=is_package, loaders=loaders)
        return source._replace(cues=cues) if (cues := cues_in(data)) else source

    def _lookups(self, path: str, data: bytes | OSError) -> Lookups:
        return read_lookups(b"" if isinstance(data, OSError) else data)

    def _audit(self, path: str, data: bytes | OSError) -> Audit:
        from buildgen._python.audit import audit

        if isinstance(data, OSError):
            return Audit(Problem(1, str(data.strerror)), {})
        return audit(data)


_worker: Worker


def become_worker(root: str, loadable: frozenset[str], own_prefixes: tuple[str, ...]) -> None:
    global _worker
    _worker = Worker(Files(root), loadable, own_prefixes)


def run_as_worker(task: Task) -> tuple[Stamp, bytes]:
    return _worker.run(task)
