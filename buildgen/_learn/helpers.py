"""Learns label helpers, as in `deps = [...] + wheels(["numpy"])`."""

from collections import Counter
from collections.abc import Iterator

from buildgen._bazel.label import absolute, is_external
from buildgen._bazel.rules import Load
from buildgen._learn.document import Document, share
from buildgen._learn.evidence import Evidence
from buildgen._policy.patterns import dotted_prefixes
from buildgen._resolve.ledger import Ledger
from buildgen._resolve.needs import Need


def learn_helpers(evidence: Evidence, document: Document) -> None:
    votes: Counter[tuple[str, str, str, str]] = Counter()
    importers: Counter[str] = Counter()
    plain: Counter[str] = Counter()
    for target in evidence.targets:
        ledger = evidence.ledgers.by_label[target.label]
        outside = [need for need in evidence.imports(ledger) if not need.resolution.files]
        if not any(dep.attr for dep in ledger.deps):
            continue
        literal = {dep.label for dep in ledger.deps if dep.line}
        importers.update({p for need in outside for p in dotted_prefixes(need.resolution.module)})
        plain.update({_top(need) for need in outside if not literal.isdisjoint(need.providers)})
        votes.update(
            {
                (load.label, load.symbol, module, argument)
                for load, argument in _arguments(evidence, ledger)
                for need in outside
                if (module := _module_for(evidence, load, argument, need))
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


def _top(need: Need) -> str:
    return need.resolution.module.partition(".")[0]


def _arguments(evidence: Evidence, ledger: Ledger) -> Iterator[tuple[Load, str]]:
    target = ledger.target
    loads = {load.name: load for load in evidence.index.packages.python[target.package].loads}
    held = target.rule.attrs.get(target.macro.deps_attr)
    for call in held.calls if held else ():
        if (load := loads.get(call.function)) and not call.is_element:
            yield from (
                (load, argument)
                for argument in call.arguments
                if not argument.startswith(("//", ":", "@"))
            )


def _module_for(evidence: Evidence, load: Load, argument: str, need: Need) -> str:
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
        (p for p in dotted_prefixes(need.resolution.module) if p.lower() == named), ""
    ):
        return found
    labels = {evidence.index.canonical(absolute(label, "")) for label in given}
    return _top(need) if "." not in named and not labels.isdisjoint(need.providers) else ""
