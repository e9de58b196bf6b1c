"""Learns the labels of modules that no importer points to, from what the providers say.

A provider is a rule of this workspace, a `bazel_dep`, a repository in a local folder, or one whose
BUILD file this workspace supplies.
"""

import re
import tomllib
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from buildgen._bazel.label import PUBLIC, absolute, is_external, path_of, short
from buildgen._bazel.rules import Package, Rule
from buildgen._errors import BuildgenError
from buildgen._facts.survey import Settings, Survey
from buildgen._guess.rules import is_python_target, may_be_about_python, role_by_name
from buildgen._learn.document import Document
from buildgen._learn.evidence import Evidence
from buildgen._policy.patterns import dotted_prefixes
from buildgen._resolve.environment import declaring_files
from buildgen._resolve.index import Index, build_index
from buildgen._workspace.cache import package_folder
from buildgen._workspace.paths import basename

_DOTTED_NAME = re.compile(r"\w+(\.\w+)+")
_SUPPLIED_BUILD_FILE = re.compile(r"(.+)\.BUILD(?:\.bazel)?|BUILD\.(?!bazel$)(.+)")


class _Offer(NamedTuple):
    module: str
    """It covers those below it too."""
    label: str
    why: str
    is_testonly: bool = False


def learn_offers(evidence: Evidence, document: Document) -> None:
    index = evidence.index
    paths = declaring_files(index.tree)
    calls = [call for path in paths for call in index.facts.declarations(path)]
    text = "\n".join(map(index.facts.files.text, paths))
    for call in (call for call in calls if call.kind == "bazel_dep"):
        for offer in _of_bazel_dep(evidence, call):
            document.table("resolve").set(*offer[:3])
    offers = list(_spelled_by_labels(index))
    for repository, path in _supplied_build_files(index, calls, text):
        offers += _of_supplied_file(index, repository, path)
    for repository, folder in _local_repositories(calls):
        offers += _of_local_repository(Path(index.facts.files.root, folder), repository)
    _write(index, offers, document)


def learn_named_modules(evidence: Evidence, document: Document) -> None:
    """Comes before the recipes of macros, which could only guess at these names."""
    packages = evidence.index.packages.python.values()
    offers = [
        x for p in packages for rule in p.rules for x in _named_by(rule, f"//{p.name}:{rule.name}")
    ]
    _write(evidence.index, offers, document)


def _write(index: Index, offers: list[_Offer], document: Document) -> None:
    """Those that some import lacks, and that no other offer contests."""
    lacking = _lacking(index) if offers else {}
    labels = Counter(module for module, _ in {(x.module, x.label) for x in offers})
    for module, label, why, is_testonly in sorted(offers):
        if labels[module] == 1 and module in lacking and (lacking[module] or not is_testonly):
            document.table("resolve").set(module, short(label), why)


def _lacking(index: Index) -> dict[str, bool]:
    """The modules at and above each unresolved import, with whether only tests import them."""
    found: dict[str, bool] = {}
    for path in index.sources:
        is_test = all(target.is_testonly for target in index.targets.owning(path))
        for _, resolution in index.resolver.imports_of(path):
            for module in dotted_prefixes(resolution.module) if resolution.is_unresolved else ():
                found[module] = found.get(module, True) and is_test
    return found


def _of_bazel_dep(evidence: Evidence, call: Rule) -> Iterator[_Offer]:
    """Where a hub has the same modules, the importers decide."""
    table = package_folder("buildgen._presets") / "init" / "bazel_deps.toml"
    entry = tomllib.loads(table.read_text("utf-8")).get(call.name, {})
    prefix = f"@{call.text('repo_name') or call.name}"
    held = Counter(dep.label for match in evidence.witnesses for dep in match.deps)
    uses = sum(count for label, count in held.items() if label.startswith(f"{prefix}//"))
    for module, label in entry.get("resolve", {}).items():
        found = evidence.index.resolver.resolve(module.removesuffix(".*"))
        if found and not (found.files or found.labels or found.chosen):
            wheel_uses = sum(held[wheel] for wheel in found.wheels)
            is_tie_lost = bool(found.wheels and entry.get("serves_other_languages"))
            if uses >= wheel_uses + is_tie_lost:
                yield _Offer(module, prefix + label, f"the bazel_dep on {call.name} has it")


def _spelled_by_labels(index: Index) -> Iterator[_Offer]:
    """A library whose sources cannot be seen may be named as its module is."""
    for label, target in index.targets.by_label.items():
        if target.role == "library" and not (target.sources or target.is_complete):
            for module in (x for x in index.roots.module_names(path_of(label)) if "." in x):
                yield _Offer(module, label, "its label spells the module", target.is_testonly)


def _named_by(rule: Rule, label: str) -> Iterator[_Offer]:
    """A macro that generates a module may be told its name."""
    if may_be_about_python(rule.symbol) and role_by_name(rule.symbol) == "library":
        for attr in sorted(rule.arguments):
            is_about_modules = "import" in attr or "module" in attr
            if is_about_modules and _DOTTED_NAME.fullmatch(module := rule.text(attr)):
                yield _Offer(module, label, f"its `{attr}` names it", _is_testonly(rule))


def _supplied_build_files(index: Index, calls: list[Rule], text: str) -> set[tuple[str, str]]:
    """A module extension is out of sight, but its files are mostly named after the repository."""
    labels = ((x.name, absolute(x.text("build_file"), "")) for x in calls if x.text("build_file"))
    found = {(name, index.as_declared(label)) for name, label in labels if name}
    found = {(name, path_of(label)) for name, label in found if not is_external(label)}
    mentioned = set(re.findall(r"""["']([\w.-]+)["']""", text))
    for folder, names in index.tree.folders.items():
        for named in filter(None, map(_SUPPLIED_BUILD_FILE.fullmatch, names)):
            guesses = (named[1] or named[2], basename(folder))
            if repository := next(filter(mentioned.__contains__, guesses), None):
                found.add((repository, f"{folder}/{named[0]}".lstrip("/")))
    return {pair for pair in found if index.tree.has_file(pair[1])}


def _of_supplied_file(index: Index, repository: str, path: str) -> Iterator[_Offer]:
    package = index.facts.trial("", index.facts.files.text(path), [])
    libraries = [x for x in package.rules if _is_library(x)]
    # The files are not here, so a glob tells of a library only if there is no other.
    globbed = [x for found in package.globs for x in found.include] if len(libraries) == 1 else []
    for rule in package.rules:
        label = f"@{repository}//:{rule.name}"
        yield from _named_by(rule, label)
        if rule in libraries and _is_public(package, rule):
            for top in _top_names([*rule.values("srcs"), *globbed], rule.values("imports")):
                yield _Offer(top, label, f"{path} lists it", _is_testonly(rule))


def _top_names(patterns: list[str], roots: Iterable[str]) -> set[str]:
    prefixes = [f"{root}/" for root in roots]
    paths = [x.removeprefix(p) for x in patterns for p in ("", *prefixes) if x.startswith(p)]
    names = {path.partition("/")[0].removesuffix(".py") for path in paths}
    return set(filter(str.isidentifier, names))


def _local_repositories(calls: list[Rule]) -> Iterator[tuple[str, str]]:
    names = {x.name: x.text("repo_name") or x.name for x in calls if x.kind == "bazel_dep"}
    for call in (call for call in calls if call.text("path")):
        if call.kind == "local_path_override" and call.text("module_name") in names:
            yield names[call.text("module_name")], call.text("path")
        elif call.kind == "local_repository" and call.name:
            yield call.name, call.text("path")


def _of_local_repository(root: Path, repository: str) -> Iterator[_Offer]:
    if not root.is_dir():
        return
    try:
        with Survey(root.resolve(), Settings(use_cache=False, jobs=1)) as survey:
            index = build_index(survey.facts, lambda stage: None)
    except BuildgenError as error:
        raise BuildgenError(f"in the repository @{repository}: {error}") from error
    for package in index.packages.python.values():
        for rule in package.rules:
            label = f"//{package.name}:{rule.name}"
            yield from _named_by(rule, f"@{repository}{label}")
            target = index.targets.by_label.get(label)
            if target and target.role == "library" and _is_public(package, rule):
                for path in target.sources:
                    why = f"it lists {path}"
                    for module in index.roots.module_names(path):
                        yield _Offer(module, f"@{repository}{label}", why, target.is_testonly)


def _is_library(rule: Rule) -> bool:
    return is_python_target(rule.symbol) and role_by_name(rule.symbol) == "library"


def _is_testonly(rule: Rule) -> bool:
    return rule.text("testonly") == "True"


def _is_public(package: Package, rule: Rule) -> bool:
    held = rule.attrs.get("visibility") or package.default_visibility
    return held is not None and any(x.startswith("@") or x == PUBLIC for x in held.values)
