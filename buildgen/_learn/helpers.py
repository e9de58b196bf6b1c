"""Learns label helpers, as in `deps = [...] + wheels(["numpy"])`."""

from collections import Counter
from collections.abc import Iterator

from buildgen._bazel.label import absolute, is_external
from buildgen._bazel.rules import Load
from buildgen._learn.document import Document, share
from buildgen._learn.evidence import Evidence
from buildgen._policy.patterns import dotted_prefixes
from buildgen._resolve.matching import TargetDeps
from buildgen._resolve.target_imports import ResolvedImport


def learn_helpers(evidence: Evidence, document: Document) -> None:
    votes: Counter[tuple[str, str, str, str]] = Counter()
    importers: Counter[str] = Counter()
    plain: Counter[str] = Counter()
    for match in evidence.matches:
        outside = [item for item in evidence.imports(match) if not item.resolution.files]
        if not any(dep.attr for dep in match.deps):
            continue
        literal = {dep.label for dep in match.deps if dep.line}
        importers.update({p for item in outside for p in dotted_prefixes(item.resolution.module)})
        plain.update({_top(item) for item in outside if not literal.isdisjoint(item.owners)})
        votes.update(
            {
                (load.label, load.symbol, module, argument)
                for load, argument in _arguments(evidence, match)
                for item in outside
                if (module := _module_for(evidence, load, argument, item))
            }
        )
    helpers: dict[tuple[str, str], dict[str, tuple[str, int]]] = {}
    for (load, symbol, module, argument), count in sorted(
        votes.items(), key=lambda v: (-v[1], v[0])
    ):
        if count >= plain[module.partition(".")[0]]:
            helpers.setdefault((load, symbol), {}).setdefault(module, (argument, count))
    for (load, symbol), modules in sorted(helpers.items()):
        entry = document.entry("[[helpers]]")
        entry.set("name", symbol)
        entry.set("load", load)
        table = document.entry("[helpers.modules]")
        for module, (argument, count) in sorted(modules.items()):
            table.set(module, argument, share(count, importers[module], "importers"))


def _top(item: ResolvedImport) -> str:
    return item.resolution.module.partition(".")[0]


def _arguments(evidence: Evidence, match: TargetDeps) -> Iterator[tuple[Load, str]]:
    target = match.target
    loads = {load.name: load for load in evidence.index.packages.python[target.package].loads}
    held = target.rule.attrs.get(target.macro.deps_attr)
    for call in held.calls if held else ():
        if (load := loads.get(call.function)) and not call.is_element:
            yield from (
                (load, argument)
                for argument in call.arguments
                if not argument.startswith(("//", ":", "@"))
            )


def _module_for(evidence: Evidence, load: Load, argument: str, item: ResolvedImport) -> str:
    """The module that an argument stands for, if it stands for this import."""
    if is_external(load.label):
        given = []
    else:
        given = evidence.index.facts.evaluated(
            ("helper", load.label, load.symbol, argument),
            lambda reader: reader.call(load.label, load.symbol, [argument]),
        )
    if given is None:
        return ""  # it may not take a list
    named = argument.replace("/", ".").replace(":", ".").replace("-", "_").lower()
    if found := next(
        (p for p in dotted_prefixes(item.resolution.module) if p.lower() == named), ""
    ):
        return found
    labels = {evidence.index.canonical(absolute(label, "")) for label in given}
    return _top(item) if "." not in named and not labels.isdisjoint(item.owners) else ""
