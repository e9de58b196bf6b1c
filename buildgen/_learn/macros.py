"""Learns the macros of a workspace."""

from buildgen._bazel.label import short
from buildgen._guess.rules import promises_strict_deps
from buildgen._learn.document import Document, Table, share
from buildgen._learn.evidence import Evidence, usual
from buildgen._learn.strictness import is_strict, learn_strictness, strictness_evidence
from buildgen._policy.schema import Macro
from buildgen._report.result import counted
from buildgen._resolve.targets import Target

_NEVER_FIXED = {"name", "main", "testonly", "visibility"}


def learn_macros(evidence: Evidence, document: Document) -> None:
    has_non_strict = learn_strictness(evidence, document)
    uses: dict[tuple[str, str], list[Target]] = {}
    for target in evidence.targets:
        if target.rule.editable:
            uses.setdefault((target.rule.load, target.rule.symbol), []).append(target)
    witnesses = {match.target.label: match for match in evidence.witnesses}
    alike: dict[tuple[str, str], tuple[list[str], list[Target], Table]] = {}
    for (load, symbol), targets in sorted(uses.items()):
        known = evidence.index.macros.declared(load, symbol, evidence.index.policies.at(""))
        if not (load and symbol.isidentifier()) or (known and known.role):
            continue
        traits = Table("")
        _describe(traits, targets)
        matches = [witnesses[t.label] for t in targets if t.label in witnesses]
        if has_non_strict and promises_strict_deps(symbol) and is_strict(matches):
            traits.set("strict_deps", True, strictness_evidence(matches))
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
    attrs = [(attr, held) for target in targets for attr, held in target.rule.attrs.items()]
    lists = {attr for attr, held in attrs if any(held.lines) or attr.endswith("s")}
    for attr in sorted({attr for attr, _ in attrs} - lists - _NEVER_FIXED):
        value, _, _ = usual((t.rule.text(attr) for t in targets), 5, 0.9) or ("", 0, 0)
        if value[:1].isalpha() and value not in ("True", "False"):
            found[attr] = value
    return found
