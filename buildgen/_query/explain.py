"""Shows the verdict on each dep of a target, with the import lines and the policy behind it."""

from functools import partial
from itertools import pairwise
from typing import Literal, NamedTuple

from msgspec.structs import replace

from buildgen._findings import Place
from buildgen._graph.routes import Routes
from buildgen._graph.search import reachable
from buildgen._plan.plan import verdicts_on
from buildgen._plan.verdict import Verdict
from buildgen._python.source import traits
from buildgen._query.declared import declared_at, declared_edges
from buildgen._query.policy_lines import PolicyLine, behind_resolution, policy_line
from buildgen._resolve.index import Index
from buildgen._resolve.target_imports import ResolvedImport
from buildgen._workspace.paths import parent

Status = Literal["needed", "unused", "kept", "other", "missing"]

_POLICY_KEYS = {"parent": "parent_inits", "conftest": "conftests"}
_NO_PYTHON_DEP = "it is no Python dep, so it is left alone"
_FILES_MOVE = "sync moves files between targets, and then this dep is not needed"
_GOES_WITH_RULE = "sync removes or converts the target, and this dep goes with it"


class Cause(NamedTuple):
    path: str
    line: int
    reason: str
    module: str
    traits: list[str]
    text: str
    policy: PolicyLine | None


class Link(NamedTuple):
    """One dep of one target: declared, or missing."""

    target: str
    dep: str | None
    """None for an import that nothing serves."""
    status: Status
    declared_at: Place | None
    causes: list[Cause]
    note: str = ""
    policy: PolicyLine | None = None


class Explanation(NamedTuple):
    target: str
    kind: str | None
    declared_at: Place | None
    deps: list[Link]


class Chain(NamedTuple):
    """The answer to `explain TARGET DEP`."""

    target: str
    dep: str
    chain: list[Link]
    """The shortest way along declared deps; empty if there is none."""
    missing: list[Link]
    """The imports of the target that `dep` would serve as a direct dep."""


def explain_target(index: Index, label: str) -> Explanation:
    verdicts = verdicts_on(index, [label]).get(label, [])
    links = _declared_links(index, label, declared_edges(index, label), verdicts)
    links += [_link(index, x, None) for x in verdicts if not x.is_present]
    rule = index.packages.rule(label)
    return Explanation(label, rule.kind if rule else None, declared_at(index, label), links)


def explain_chain(index: Index, label: str, dep: str) -> Chain:
    edges = partial(declared_edges, index)
    path = Routes([*reachable([label], edges), dep], edges).shortest(label, dep)
    verdicts = verdicts_on(index, {label, *path[:-1]})
    links = []
    for user, step in pairwise(path):
        links += _declared_links(index, user, [step], verdicts.get(user, []))
    missing = []
    for verdict in verdicts.get(label, ()):
        if not verdict.is_present and (imports := [x for x in verdict.imports if dep in x.owners]):
            missing.append(_link(index, replace(verdict, imports=imports), None))
    unmet = index.matches.of(label).unmet if label in index.targets.by_label else []
    if not missing and (causes := [_cause(index, x) for x in unmet if dep in x.owners]):
        missing = [Link(label, dep, "missing", None, causes, _FILES_MOVE)]
    return Chain(label, dep, links, missing)


def _declared_links(
    index: Index, user: str, labels: list[str], verdicts: list[Verdict]
) -> list[Link]:
    # Of a label that is written twice, show the entry that is in use, or else one that goes.
    present = [verdict for verdict in reversed(verdicts) if verdict.is_present]
    present.sort(key=lambda verdict: (bool(verdict.imports), verdict.action == "remove"))
    by_label = {verdict.dep.label: verdict for verdict in present}
    python_deps = {dep.label for dep in index.graph.deps(user)}
    links = []
    for label in labels:
        place = declared_at(index, user, label)
        if label not in python_deps:
            links.append(Link(user, label, "other", place, [], _NO_PYTHON_DEP))
        elif label in by_label:
            links.append(_link(index, by_label[label], place))
        else:
            links.append(Link(user, label, "unused", place, [], _GOES_WITH_RULE))
    return links


def _link(index: Index, verdict: Verdict, place: Place | None) -> Link:
    target, key = verdict.target, verdict.reason.policy_key
    label = verdict.dep.label or next(iter(verdict.imports[0].owners), None)
    distinct = {(item.path, item.line, item.resolution.module): item for item in verdict.imports}
    causes = [_cause(index, distinct[key]) for key in sorted(distinct)]
    status, note = _outcome(verdict)
    note += " (guessed)" if verdict.certainty == "guessed" else ""
    policy = policy_line(index, target.package, key) if key else None
    return Link(target.label, label, status, place, causes, note, policy)


def _outcome(verdict: Verdict) -> tuple[Status, str]:
    reason, has_imports = verdict.reason, bool(verdict.imports)
    text = f"{reason.code}: {reason.text}" if reason.code else reason.text
    if verdict.action == "keep":
        if reason.code == "unsure-dep":
            text = f"it is unsure: {reason.text}"
        text += ": see {}:{}".format(*reason.place) if reason.place else ""
        return ("needed", text) if has_imports else ("kept", f"nothing imports it, but {text}")
    if verdict.action == "remove":
        return "unused", text if has_imports else f"sync removes this dep, which {reason.text}"
    if verdict.action == "add":
        return "missing", "sync adds it" if has_imports else f"sync adds it for {reason.text}"
    return "missing", text


def _cause(index: Index, item: ResolvedImport) -> Cause:
    folder, module = parent(item.path), item.resolution.module
    if key := item.policy_key or _POLICY_KEYS.get(item.origin):
        words, policy = [], policy_line(index, folder, key)
    else:
        words, policy = traits(item.kind), behind_resolution(index, folder, item.resolution)
    return Cause(item.path, item.line, item.origin, module, words, item.describe(), policy)
