"""The reasons to keep a dep that no import needs. A dep for which none holds is removed.

To add one, write a function that yields a `Reason` if it holds, and give it a row in the table at
the end. The text of a reason follows "nothing imports it, but".
"""

from collections.abc import Callable, Iterator
from itertools import groupby
from typing import NamedTuple

from buildgen._bazel.label import matches
from buildgen._findings import Place
from buildgen._graph.search import Edge
from buildgen._guess.wheels import is_pytest_or_plugin, is_stub
from buildgen._plan.deps.usage import Usage
from buildgen._plan.draft import Draft
from buildgen._plan.neighbours import most
from buildgen._plan.problems import report_source
from buildgen._plan.verdict import Certainty, Reason, Verdict
from buildgen._record import Record
from buildgen._resolve.dep_graph import Dep, is_marked_keep
from buildgen._resolve.environment import standard_library
from buildgen._resolve.index import Index
from buildgen._resolve.targets import Target
from buildgen._resolve.testing import uses_aspects_main
from buildgen._resolve.virtual_deps import resolving_labels
from buildgen._resolve.wheels import Wheel
from buildgen._workspace.paths import basename, parent

NAMED_IN_STRING = "a string in the sources names it, or a script that may import it"
_KEEP_TAG = "keep_dep"
_RUN_UNASKED = ("__init__.py", "conftest.py", "sitecustomize.py")


class Case(Record, frozen=True):
    """A dep that no import needs, and all that a reason may ask about it."""

    index: Index
    target: Target
    usage: Usage
    """What the target's sources use, and its policy."""
    dep: Dep
    wheel: Wheel | None
    """The wheel that the dep names, if it names one."""
    library: Target | None
    """The Python library that the dep names, if it names one."""
    files: tuple[str, ...]
    """The sources of that library."""
    lost_import: str
    """The module that the dep was there for, if the import of that has just gone."""


def keep_verdict(usage: Usage, dep: Dep, *, is_parsed: bool = False) -> Verdict | None:
    """For the first reason that holds."""
    index, target = usage.index, usage.target
    named = index.targets.by_label.get(dep.label)
    library = named if named and named.has_library else None
    files = library.sources if library else ()
    wheel, lost_import = index.wheels.parse(dep.label), usage.lost_import(dep.label)
    case = Case(index, target, usage, dep, wheel, library, files, lost_import)
    for find, certainty, needs_parse in KEEP_REASONS:
        for reason in find(case) if needs_parse == is_parsed else ():
            return Verdict(target, dep, "keep", reason, (), certainty)
    return None


def kept_after_parsing(draft: Draft, removals: list[Verdict]) -> dict[Edge, Verdict]:
    """A full parse costs many scans, so it is spent only on targets about to lose a dep."""
    audits = draft.index.facts.audits(sorted({p for x in removals for p in x.target.sources}))
    for path, audit in audits.items():
        if audit.problem:
            report_source(draft, path, audit.problem)
    kept = []
    for label, verdicts in groupby(removals, lambda verdict: verdict.target.label):
        usage = Usage(draft, draft.index.matches.of(label), [])
        usage.audits = {path: audits[path] for path in usage.target.sources}
        kept += [keep_verdict(usage, verdict.dep, is_parsed=True) for verdict in verdicts]
    return {verdict.edge: verdict for verdict in kept if verdict}


def _how_it_is_written(case: Case) -> Iterator[Reason]:
    if not case.dep.attr:
        yield Reason(f"{case.target.rule.kind} adds it", policy_key=str(case.dep.element))
    if is_marked_keep(case.target, case.dep):
        yield Reason("a comment marks it as kept")
    if not case.dep.line:
        yield Reason("it does not stand in a plain list")
    if not case.target.rule.call:
        yield Reason("the target is not declared by a plain call")


def _marked_elsewhere(case: Case) -> Iterator[Reason]:
    for pattern in case.usage.policy.keep_deps:
        if matches(pattern, case.dep.label):
            yield Reason("`keep_deps` covers it", policy_key=pattern)
    if case.library and _KEEP_TAG in case.library.rule.values("tags"):
        yield Reason(f"it is tagged {_KEEP_TAG}", case.index.place(case.dep.label))


def _policy_removes_nothing(case: Case) -> Iterator[Reason]:
    policy = case.usage.policy
    if not case.usage.draft.concerns(case.target):
        key = "exclude" if policy.enabled else "enabled"
        yield Reason("policy leaves this package alone", policy_key=key)
    if not (case.target.follows_changes(policy) if case.lost_import else case.target.is_strict):
        is_lax = policy.strict_deps in (False, "changes")
        is_policy = is_lax and "strict_deps" not in case.target.rule.attrs
        yield Reason("deps are not strict here", policy_key="strict_deps" if is_policy else "")
    if not policy.remove_deps:
        yield Reason("policy only adds deps", policy_key="remove_deps")
    if policy.remove_deps == "changes" and not case.lost_import:
        yield Reason("policy removes a dep only as its import goes", policy_key="remove_deps")
    if policy.severity.get("unused-dep") == "off":
        yield Reason("unused-dep is off", policy_key="unused-dep")


def _runs_unasked(case: Case) -> Iterator[Reason]:
    for path in case.files:
        runs = basename(path) in _RUN_UNASKED and parent(path) in case.usage.folders_entered
        if runs and not (case.lost_import and _others_do_without(case)):
            yield Reason(f"{path} runs without being imported")


def _others_do_without(case: Case) -> bool:
    """Whether most targets of the package have a dep on it only if they import it."""
    index, label = case.index, case.dep.label
    names = index.packages.rules(case.target.package)
    others = {f"//{case.target.package}:{name}" for name in names} - {case.target.label, label}
    index.trail.read(case.target.label, others)
    matches = map(index.matches.of, filter(index.targets.by_label.__contains__, others))
    witnesses = [x for x in matches if x.target.sources and label not in x.served]
    return most(all(dep.label != label for dep in x.deps) for x in witnesses)


def _brings_import_root(case: Case) -> Iterator[Reason]:
    if case.library and any(root in case.usage.foreign_roots for root in case.library.roots):
        place = case.index.place(case.dep.label)
        yield Reason("it brings an import root that the sources use", place)


def _holds_own_code(case: Case) -> Iterator[Reason]:
    if not (case.target.is_managed or case.usage.own_files.isdisjoint(case.files)):
        yield Reason("it holds the target's own code")


def _imported_despite_policy(case: Case) -> Iterator[Reason]:
    if case.library and not case.target.is_managed:
        for path in case.files + case.library.generated:
            as_sibling = [basename(path)[:-3]] if parent(path) in case.usage.folders else []
            for module in case.index.roots.module_names(path) + as_sibling:
                if module in case.usage.modules and module not in standard_library(()).certain:
                    text = "the sources import it, though policy says that this needs no dep"
                    yield Reason(text, Place(*case.usage.modules[module]))


def _resolves_virtual_dep(case: Case) -> Iterator[Reason]:
    index, target = case.index, case.target
    if case.dep.label in map(index.canonical, resolving_labels(target.rule, target.package)):
        yield Reason("it resolves a virtual dep")
    if label := index.virtual_deps.resolver_behind(target, case.dep.label):
        yield Reason(f"it brings the `resolutions` of {label}", index.place(label))


def _unknown_dep(case: Case) -> Iterator[Reason]:
    """The import that it was there for shows what it is: some modules of one top-level package."""
    top = case.lost_import.partition(".")[0]
    unclear = (x.resolution.module.partition(".")[0] for x in case.usage.unclear_imports)
    if top and top not in unclear:
        return
    if not (case.wheel or case.library or _has_left_its_hub(case)):
        yield Reason("it is no Python library or wheel that buildgen knows")
    if case.library and (case.library.absent or not (case.files and case.library.is_complete)):
        yield Reason("its modules are not all known", case.index.place(case.dep.label))
    if case.wheel and case.index.wheels.hubs[case.wheel.hub].is_broken:
        yield Reason("a lock file or manifest of its hub is broken")


def _has_left_its_hub(case: Case) -> bool:
    """As a backport does once no toolchain needs it. Bazel would fail on the label."""
    wheel = case.index.wheels.lacking(case.dep.label)
    modules = case.index.wheels.modules(wheel, case.target.package) if wheel else set()
    imports = (
        x
        for x in case.usage.match.unmet
        if x.resolution.module.partition(".")[0].lower() in modules
    )
    is_dead = any(
        case.index.conditions.is_for_other_versions(x.place)
        for x in imports
        if x.origin == "import"
    )
    return bool(wheel) and (is_dead or case.target.is_managed)


def _unknown_sources(case: Case) -> Iterator[Reason]:
    if case.usage.has_unknown_sources:
        yield Reason("the target's sources are not all known")
    for place in case.usage.problems:
        yield Reason(f"{place.path} cannot be read", place)


def _used_by_macro(case: Case) -> Iterator[Reason]:
    rule = case.target.rule
    if rule.expansion and rule.expansion.has_deps_as_files:
        yield Reason(f"{rule.kind} also uses its deps as files")


def _gathered(case: Case) -> Iterator[Reason]:
    if case.usage.gathers_its_deps:
        yield Reason("the target is there to gather its deps")


def _may_serve_unclear_import(case: Case) -> Iterator[Reason]:
    for item in () if case.lost_import else case.usage.unclear_imports:
        text = f"it may be what serves {item.resolution.module}, which has no clear owner"
        yield Reason(text, item.place)


def _may_hold_imported_module(case: Case) -> Iterator[Reason]:
    if case.wheel:
        for item in () if case.lost_import else case.usage.unknown_imports:
            yield Reason("it may have a module that nothing else provides", item.place)
        modules = case.index.wheels.modules(case.wheel, case.target.package)
        for module in sorted(modules & case.usage.lower_prefixes.keys()):
            text = "it may have a module that the sources import"
            yield Reason(text, Place(*case.usage.lower_prefixes[module]))


def _tool_wheel(case: Case) -> Iterator[Reason]:
    if case.wheel and case.target.is_testonly and is_pytest_or_plugin(case.wheel.name):
        yield Reason("the test runner and its plugins work without an import")
    if case.wheel and case.wheel.name == "coverage" and uses_aspects_main(case.target.rule):
        yield Reason("the main file of rules_py uses it if it is there")
    if case.wheel and is_stub(case.wheel.name) and case.wheel.label in case.usage.stubs:
        yield Reason("it holds the stubs of an imported wheel")


def _star_imported(case: Case) -> Iterator[Reason]:
    for path in () if case.target.is_managed else case.files:
        init = f"{parent(path.removesuffix('/__init__.py'))}/__init__.py"
        if place := case.usage.starred_with_all.get(init):
            yield Reason("a star import of its package may load it through `__all__`", place)


def _feature_switch(case: Case) -> Iterator[Reason]:
    """All that matters of a module with nothing in it is whether it can be imported."""
    applies = case.library and not case.target.is_managed
    if applies and (place := case.index.matches.feature_switches.get(case.dep.label)):
        yield Reason("other code behaves differently if it can import it", Place(*place))


def _named_in_string(case: Case) -> Iterator[Reason]:
    if place := case.usage.mentions.place_of(case.dep.label, case.lost_import):
        yield Reason(NAMED_IN_STRING, place)


class KeepReason(NamedTuple):
    find: Callable[[Case], Iterator[Reason]]
    certainty: Certainty
    needs_parse: bool = False
    """True if it reads the strings of the sources. It is then asked last."""


# The first that holds is shown, so proofs come before guesses.
KEEP_REASONS = (
    KeepReason(_how_it_is_written, "proven"),
    KeepReason(_marked_elsewhere, "proven"),
    KeepReason(_policy_removes_nothing, "proven"),
    KeepReason(_runs_unasked, "proven"),
    KeepReason(_brings_import_root, "proven"),
    KeepReason(_holds_own_code, "proven"),
    KeepReason(_imported_despite_policy, "proven"),
    KeepReason(_resolves_virtual_dep, "proven"),
    KeepReason(_unknown_dep, "guessed"),
    KeepReason(_unknown_sources, "guessed"),
    KeepReason(_used_by_macro, "guessed"),
    KeepReason(_gathered, "guessed"),
    KeepReason(_may_serve_unclear_import, "guessed"),
    KeepReason(_may_hold_imported_module, "guessed"),
    KeepReason(_tool_wheel, "guessed"),
    KeepReason(_star_imported, "guessed"),
    KeepReason(_feature_switch, "guessed"),
    KeepReason(_unknown_sources, "guessed", needs_parse=True),
    KeepReason(_named_in_string, "guessed", needs_parse=True),
)
