"""Leaves out the files that only some other tool runs, in an environment of its own."""

import tomllib

from buildgen._findings import Finding
from buildgen._graph.search import reachable
from buildgen._guess.rules import holds_no_product
from buildgen._learn.document import Document
from buildgen._learn.evidence import Evidence
from buildgen._plan.draft import Draft
from buildgen._plan.scope import Scope
from buildgen._plan.targets.unowned import Unowned
from buildgen._policy.patterns import escaped, path_matches
from buildgen._report.result import printable
from buildgen._resolve.index import Index
from buildgen._workspace.cache import package_folder
from buildgen._workspace.paths import basename, join, parent, relative

_SHOWN = 5


def learn_tool_files(evidence: Evidence, document: Document) -> list[str]:
    """Returns what to tell the user."""
    index, table = evidence.index, package_folder("buildgen._presets") / "init" / "tool_files.toml"
    tools = tomllib.loads(table.read_text("utf-8"))
    found = {
        path: tool
        for path in _unbuilt(index)
        for tool, signs in tools.items()
        if path_matches(signs["files"], path) and not _is_imported(index, path)
        if join(parent(path), "__init__.py") not in index.sources and _has_sign(index, path, signs)
    }
    rows: list[tuple[object, str]] = [(f"/{escaped(x)}", f"{y} runs it") for x, y in found.items()]
    document.table().list("exclude", rows)
    return _said("Excluded the files of other tools", [f"{x} ({y})" for x, y in found.items()])


def _is_imported(index: Index, path: str) -> bool:
    return any(basename(user) != "setup.py" for user, _ in index.resolver.importers(path))


def _has_sign(index: Index, path: str, signs: dict[str, list[str]]) -> bool:
    tops = {item.module.partition(".")[0] for item in index.sources[path].imports}
    return "imports" not in signs or not tops.isdisjoint(signs["imports"])


def learn_unrunnable(evidence: Evidence, findings: list[Finding], document: Document) -> list[str]:
    """Scripts outside the packages, such as fuzzers, that want what no lock file has."""
    index = evidence.index
    codes = ("unresolved-import", "bad-source")
    errors = {x.path: x for x in reversed(findings) if x.code in codes and x.severity == "error"}
    unowned = index.sources.keys() - index.targets.owners.keys()
    loose = {path for path in unowned if path.isprintable() and _is_loose(index, path)}
    spare = loose.difference(
        reachable(index.sources.keys() - loose, index.resolver.files_imported_by)
    )

    def importers(path: str) -> list[str]:
        return [user for user, _ in index.resolver.importers(path) if user in spare]

    paths = sorted(reachable(sorted(spare & errors.keys()), importers))
    rows: list[tuple[object, str]] = [
        (f"/{escaped(x)}", errors[x].message if x in errors else "it imports another of these")
        for x in paths
    ]
    document.table("generate").list("skip_until_imported", rows)
    return _said("Gave no target to scripts that cannot run with the locked wheels", paths)


def _is_loose(index: Index, path: str) -> bool:
    """Whether it is no test, and lies where a project keeps no code that it ships."""
    folder, project = parent(path), index.projects.root(parent(path))
    if project is None or basename(path) == "conftest.py" or index.testing.is_named_as_test(path):
        return False
    is_test_code = path_matches(index.policies.at(folder).generate.test_helpers, path)
    return is_test_code or holds_no_product(relative(path, project).partition("/")[0])


def _unbuilt(index: Index) -> list[str]:
    return [path for path in Unowned(Draft(index, Scope())).homes() if path.isprintable()]


def _said(what: str, names: list[str]) -> list[str]:
    more = f" and {len(names) - _SHOWN:,} more" * (len(names) > _SHOWN)
    return [printable(f"{what}: {', '.join(names[:_SHOWN])}{more}.")] if names else []
