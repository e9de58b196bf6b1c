"""Learns the macros of a workspace, and how strictly their targets declare deps."""

from collections.abc import Iterable

from buildgen._bazel.label import short
from buildgen._learn.document import Document, Table, share
from buildgen._learn.evidence import Evidence, by_subtree
from buildgen._policy.schema import Macro
from buildgen._report.result import counted
from buildgen._resolve.ledger import Ledger
from buildgen._resolve.targets import Target

_STRICT_SHARE = 0.9
_NEVER_FIXED = {"name", "srcs", "main", "data", "imports", "testonly", "visibility", "strict_deps"}


def _direct_share(ledgers: Iterable[Ledger]) -> tuple[int, int]:
    """Of the imports of other targets' files, how many have a direct dep."""
    direct = total = 0
    for ledger in ledgers:
        wanted = {n.providers for n in ledger.needs if n.resolution.files and n.reason == "import"}
        wanted = {
            providers for providers in wanted if providers and ledger.target.label not in providers
        }
        total += len(wanted)
        direct += len(wanted - {need.providers for need in ledger.unmet})
    return direct, total


def _is_strict(ledgers: Iterable[Ledger], least: float = _STRICT_SHARE) -> bool:
    direct, total = _direct_share(ledgers)
    return direct >= least * total


def learn_macros(evidence: Evidence, document: Document) -> None:
    is_lax = _learn_strictness(evidence, document)
    uses: dict[tuple[str, str], list[Target]] = {}
    for target in evidence.targets:
        if target.rule.editable:
            uses.setdefault((target.rule.load, target.rule.symbol), []).append(target)
    witnesses = {ledger.target.label: ledger for ledger in evidence.witnesses}
    alike: dict[tuple[str, str], tuple[list[str], list[Target], Table]] = {}
    for (load, symbol), targets in sorted(uses.items()):
        known = evidence.index.macros.declared(load, symbol, evidence.index.policies.at(""))
        if not (load and symbol.isidentifier()) or (known and known.role):
            continue
        traits = Table("")
        _describe(traits, targets)
        ledgers = [witnesses[t.label] for t in targets if t.label in witnesses]
        if is_lax and "strict" in symbol and _is_strict(ledgers):
            traits.set("strict_deps", True, _strictness_evidence(ledgers))
        names, members, _ = alike.setdefault((load, "\n".join(traits.lines)), ([], [], traits))
        names.append(symbol)
        members += targets
    for (load, _), (names, members, traits) in alike.items():
        entry = document.entry("[[macros]]")
        entry.set("name", names if names[1:] else names[0], counted(len(members), "target"))
        entry.set("load", load)
        entry.lines += traits.lines


def _describe(table: Table, targets: list[Target]) -> None:
    macro = max((target.macro for target in targets), key=lambda macro: macro.deps_attr != "deps")
    table.set("role", macro.role)
    if macro.deps_attr != Macro.deps_attr and macro.deps_attr:
        table.set("deps_attr", macro.deps_attr, "from its definition")
    if macro.implicit_deps:
        table.set("implicit_deps", list(map(short, macro.implicit_deps)), "from its definition")
    if macro.testonly and macro.role != "test":
        table.set("testonly", True, "from its definition")
    for attr, key in (("strict_deps", "takes_strict_deps"), ("pyi_deps", "pyi_deps")):
        if count := sum(attr in target.rule.attrs for target in targets):
            table.set(key, True, share(count, len(targets), "targets have it"))
    if fixed := fixed_attrs(targets):
        table.set("attrs", fixed, f"on nearly all of {counted(len(targets), 'target')}")


def fixed_attrs(targets: list[Target]) -> dict[str, str]:
    """Version markers and the like, which nearly every call repeats."""
    found = {}
    for attr in sorted({attr for target in targets for attr in target.rule.attrs} - _NEVER_FIXED):
        values = [target.rule.text(attr) for target in targets]
        value = max(sorted(set(values)), key=values.count)
        is_word = value[:1].isalpha() and value not in ("True", "False")
        is_scalar = not attr.endswith("s") and all(
            not any(t.rule.attrs[attr].lines) for t in targets if attr in t.rule.attrs
        )
        if (
            is_word
            and is_scalar
            and len(targets) >= 5
            and values.count(value) >= 0.9 * len(targets)
        ):
            found[attr] = value
    return found


def _learn_strictness(evidence: Evidence, document: Document) -> bool:
    """Returns whether any part of the workspace is lax."""
    if _is_strict(evidence.witnesses):
        direct, total = _direct_share(evidence.witnesses)
        if total:
            document.table().note(
                f"Deps are strict: {share(direct, total, 'imports')} have a direct dep."
            )
        default = True
    else:
        document.table().set("strict_deps", False, _strictness_evidence(evidence.witnesses))
        default = False
    observed = [
        (x.target.package, _is_strict([x], 0.8 if default else 1))
        for x in evidence.witnesses
        if _direct_share([x])[1]
    ]
    subtrees = {
        folder: found
        for folder, found in by_subtree(observed, default, _STRICT_SHARE).items()
        if folder
    }
    for folder, (is_strict, count, total) in subtrees.items():
        kind = "declare every import" if is_strict else "lean on transitive deps"
        document.table(folder=folder).set(
            "strict_deps", is_strict, share(count, total, f"targets {kind}")
        )
        if is_strict and any("strict_deps" in target.rule.attrs for target in evidence.targets):
            document.table(folder=folder).set("mark_strict", False)
    return not default or bool(subtrees)


def _strictness_evidence(ledgers: list[Ledger]) -> str:
    return share(*_direct_share(ledgers), "imports have a direct dep")
