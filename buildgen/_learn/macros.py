"""Learns the macros of a workspace."""

from buildgen._guess.rules import is_library, promises_strict_deps
from buildgen._learn.document import Document, Table, share
from buildgen._learn.evidence import Evidence, usual
from buildgen._learn.strictness import is_strict, learn_strictness, strictness_evidence
from buildgen._policy.patterns import path_matches
from buildgen._policy.schema import Role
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
        _describe(traits, evidence, targets)
        matches = [witnesses[t.label] for t in targets if t.label in witnesses]
        if has_non_strict and promises_strict_deps(symbol) and is_strict(matches):
            traits.set("strict_deps", True, strictness_evidence(matches))
        if not traits.lines:
            continue
        names, members, _ = alike.setdefault((load, "\n".join(traits.lines)), ([], [], traits))
        names.append(symbol)
        members += targets
    for (load, _), (names, members, traits) in alike.items():
        entry = document.entry("[[macros]]")
        entry.set("name", names if names[1:] else names[0], counted(len(members), "target"))
        entry.set("load", load)
        entry.lines += traits.lines


def _describe(table: Table, evidence: Evidence, targets: list[Target]) -> None:
    """What an expansion shows is left out, as it may differ from one call to the next."""
    role, why = _role(evidence, targets)
    if role:
        table.set("role", role, why)
    is_opaque = not any(target.rule.expansion for target in targets)
    if is_opaque and role == "library" and any(_uses_testonly(evidence, t) for t in targets):
        table.set("testonly", True, "its targets depend on testonly ones")
    for attr, key in (("strict_deps", "takes_strict_deps"), ("pyi_deps", "pyi_deps")):
        if count := sum(attr in target.rule.attrs for target in targets):
            table.set(key, True, share(count, len(targets), "targets have it"))
    if fixed := fixed_attrs(targets):
        table.set("attrs", fixed, f"on nearly all of {counted(len(targets), 'target')}")


def _role(evidence: Evidence, targets: list[Target]) -> tuple[Role | None, str]:
    """The name of a macro that is out of sight counts for less than the files that it is given."""
    if any(target.rule.expansion and target.rule.expansion.symbol for target in targets):
        roles = {target.role for target in targets}
        return roles.pop() if len(roles) == 1 else None, ""
    index = evidence.index
    tests = sum(
        path_matches(index.policies.at(target.package).generate.tests, target.sources[0])
        for target in targets
    )
    is_used = any(index.graph.dependents.get(target.label) for target in targets)
    if targets[0].role == "library" and not (is_used or is_library(targets[0].rule.symbol)):
        is_test = 2 * tests > len(targets)
        return ("test", share(tests, len(targets), "have a test file")) if is_test else (None, "")
    return targets[0].role, ""


def _uses_testonly(evidence: Evidence, target: Target) -> bool:
    index = evidence.index
    deps = (index.targets.by_label.get(dep.label) for dep in index.graph.deps(target.label))
    return not target.is_testonly and any(dep and dep.is_testonly for dep in deps)


def fixed_attrs(targets: list[Target]) -> dict[str, str]:
    """Version markers and the like, which nearly every call repeats."""
    found = {}
    attrs = [(attr, t.rule.attrs[attr]) for t in targets for attr in t.rule.arguments]
    lists = {attr for attr, held in attrs if any(held.lines) or attr.endswith("s")}
    for attr in sorted({attr for attr, _ in attrs} - lists - _NEVER_FIXED):
        value, _, _ = usual((t.rule.text(attr) for t in targets), 5, 0.9) or ("", 0, 0)
        if value[:1].isalpha() and value not in ("True", "False"):
            found[attr] = value
    return found
