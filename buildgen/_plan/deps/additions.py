"""The verdicts on the deps that one target lacks."""

from collections.abc import Container, Iterator
from functools import cache

from msgspec.structs import replace

from buildgen._bazel.label import package_of
from buildgen._graph.reach import Demand
from buildgen._graph.search import reachable
from buildgen._plan.access.objections import Access
from buildgen._plan.deps.choice import Choice, Option
from buildgen._plan.deps.selects import Selects
from buildgen._plan.deps.shared_arguments import harmed_sharer
from buildgen._plan.deps.unresolved import unresolved_reason
from buildgen._plan.draft import Draft
from buildgen._plan.verdict import NO_DEP, Reason, Verdict, Verdicts
from buildgen._python.source import DEFERRED, TYPE_ONLY
from buildgen._resolve.dep_graph import Dep, is_removable
from buildgen._resolve.imports import HELPER_PREFIX
from buildgen._resolve.matching import TargetDeps
from buildgen._resolve.target_imports import ResolvedImport
from buildgen._resolve.targets import Target

_MISSING = Reason("", code="missing-dep")
_LEFT_ALONE = Reason("policy or a keep mark stops sync from adding it")
_INDIRECT = Reason("deps are not strict here, so an indirect one is enough", None, "strict_deps")
_GUARDED = Reason("it is guarded, and policy gives such imports no dep", None, "guarded_imports")
_SHARED = Reason("it is guarded, in a file that serves the targets of other packages too")
_NEVER_RUNS = Reason("it runs only on other versions of Python")
_EMPTY_INIT = Reason("no target provides it, but Bazel makes an empty __init__.py by itself")


def laziness(item: ResolvedImport) -> int:
    """In a cycle the laziest import gives way first."""
    if item.kind & TYPE_ONLY:
        return 3
    return 2 if item.is_implied else 1 if item.kind & DEFERRED else 0


class Additions:
    """Gives each import that no dep serves a new dep, or a reason why not."""

    def __init__(self, draft: Draft, access: Access) -> None:
        self._draft = draft
        self._index = draft.index
        self._access = access
        self._choice = Choice(draft, access)
        self.selects = Selects(draft)
        self._reached_after_change = cache(self._find_reached_after_change)
        self._wanted: dict[Dep, Dep] = {}
        """Each by itself, so that the many verdicts on one dep share it."""
        self._cyclic: dict[str, set[str]] = {}
        self._leaning: set[str] = set()
        """The targets that count on one new dep to do without another."""
        self.met_indirectly: set[Demand] = set()
        """Non-strict targets, each with the owners of an import that it reaches transitively."""

    def verdicts(self, match: TargetDeps) -> list[Verdict]:
        target, cyclic = match.target, self._cyclic.get(match.target.label, ())
        found: list[Verdict] = []
        to_serve: list[tuple[ResolvedImport, list[Option]]] = []
        unmet = []
        for item in match.unmet:
            if item.origin == "import" and self._index.conditions.is_for_other_versions(item.place):
                found.append(Verdict(target, NO_DEP, "skip", _NEVER_RUNS, [item]))
            elif providers := self._index.virtual_deps.providers(target, item):
                found.append(_left_virtual(target, item, providers))
            else:
                unmet.append(item)
        for item in unmet:
            if item.owners and (reason := self._reason_not_to_serve(target, item)):
                found.append(Verdict(target, NO_DEP, "refuse", reason, [item]))
            elif item.owners:
                to_serve.append((item, self._choice.best(target, item, cyclic)))
        # Clear imports go first, as the dep that one brings may settle a doubtful one.
        to_serve.sort(key=lambda pair: len(pair[1]))
        chosen: list[tuple[Option, list[ResolvedImport]]] = []
        served: dict[str, list[ResolvedImport]] = {}
        for item, options in to_serve:
            option, will_do = options[0], [option.label for option in options]
            if option.label.startswith(HELPER_PREFIX):
                will_do += item.owners  # a helper may give one label for several arguments
            if imports := next((served[label] for label in will_do if label in served), None):
                imports.append(item)
            elif option.objection or len(options) > 1:
                found.append(_refusal(target, item, options))
            else:
                chosen.append((option, imports := [item]))
                for label in will_do + self._index.umbrellas.members(option.label, target.package):
                    served.setdefault(label, imports)
        additions = [self._addition(target, *pair) for pair in chosen]
        if not target.is_strict:
            additions = self._without_detours(additions, cyclic)
        found += (self._unresolved(match, x, additions) for x in unmet if not x.owners)
        return additions + _merged(found)

    def _without_detours(self, additions: list[Verdict], cyclic: Container[str]) -> list[Verdict]:
        """A dep that only leads to a module is needless if another new dep leads there too."""
        detours = list(filter(self._is_detour, additions))
        sure = (x for x in additions if x.action == "add" and x.dep.attr != "pyi_deps")
        others = [x.dep.label for x in sure if x not in detours and x.dep.label not in cyclic]
        reached = set(reachable(others, self._index.matches.needs) if detours else ())
        for x in detours:
            if not any(reached.isdisjoint(item.owners) for item in x.imports):
                self._leaning.add(x.target.label)
                additions[additions.index(x)] = Verdict(
                    x.target, NO_DEP, "skip", _INDIRECT, x.imports
                )
        return additions

    def _is_detour(self, verdict: Verdict) -> bool:
        """It is a facade that policy does not ask for, or an `__init__.py` further up."""
        label, package = verdict.dep.label, verdict.target.package
        is_asked_for = self._index.umbrellas.uses(package).get(label) == "prefer"
        if is_asked_for or package_of(label) == package:
            return False
        return all(x.origin == "parent" or label not in x.owners for x in verdict.imports)

    def choose_again(self, verdicts: Verdicts, closing: list[Verdict]) -> bool:
        """Where the target that policy names closes a cycle, the module's own target may not.

        Returns whether any verdicts were made anew.
        """
        users = set()
        for verdict in closing:
            (user, label), cause = verdict.edge, verdict.imports[0]
            has_choice = (
                cause.resolution.chosen or label not in cause.owners or user in self._leaning
            )
            if verdict.action == "add" and has_choice and label not in self._cyclic.get(user, ()):
                self._cyclic.setdefault(user, set()).add(label)
                users.add(user)
        for user in users:
            present = [verdict for verdict in verdicts[user] if verdict.is_present]
            verdicts[user] = present + self.verdicts(self._index.matches.of(user))
        return bool(users)

    def stub_wheels(self, target: Target, verdicts: list[Verdict]) -> Iterator[Verdict]:
        """Additions to `pyi_deps`: the stubs of the wheels that the target imports."""
        wheels = self._index.wheels
        if not (wheels.hubs and self._takes_pyi_deps(target) and self._takes_stubs(target)):
            return
        seen = {
            dep.label for dep in (*self._index.graph.deps(target.label), *(x.dep for x in verdicts))
        }
        in_use = (x for x in verdicts if x.action in ("keep", "add") and x.imports)
        for verdict in (x for x in in_use if not x.imports[0].is_by_convention):
            wheel = wheels.parse(verdict.dep.label) if verdict.dep.label[0] == "@" else None
            for stub in wheels.stubs(wheel, target.package) if wheel else ():
                if stub not in seen and not self._access.objection(target, stub, stub):
                    seen.add(stub)
                    imports = [replace(item, owners=(stub,)) for item in verdict.imports]
                    dep = Dep(stub, "", "pyi_deps", 0, stub)
                    yield Verdict(target, dep, "add", _MISSING, sorted(imports, key=laziness))

    def _takes_stubs(self, target: Target) -> bool:
        held = target.rule.attrs.get("pyi_deps")
        if target.rule.keep or (held and held.keep) or _obstacle(target, "pyi_deps"):
            return False
        return self._draft.concerns(target) and self._draft.is_on("missing-dep", target.package)

    def _takes_pyi_deps(self, target: Target) -> bool:
        is_known = bool(target.macro.pyi_deps) or "pyi_deps" in target.rule.attrs
        return is_known and self._draft.policy(target.package).pyi_deps

    def _reason_not_to_serve(self, target: Target, item: ResolvedImport) -> Reason | None:
        if (target.label, item.owners) in self.met_indirectly and item.origin != "comment":
            # A transitive dep is enough for the build, but does not lift a [[forbid]] rule.
            forbidden = [self._access.forbidden(target, label) for label in item.owners]
            if (first := forbidden[0]) and all(forbidden):
                text = f"{target.label} uses {item.owners[0]}, but {first.text}"
                return replace(first, text=text, subject=item.owners[0])
            if not self._deserves_direct_dep(target, item):
                return _INDIRECT
        guarded = self._draft.policy(target.package).guarded_imports if item.is_guarded else True
        if not guarded or (guarded == "changes" and not self._index.history.is_new(item)):
            return _GUARDED
        if item.is_guarded and target.borrows(item.path):
            return _SHARED
        is_ours = self._draft.concerns(target) and not self._index.policies.is_excluded(item.path)
        return None if is_ours else _LEFT_ALONE

    def _deserves_direct_dep(self, target: Target, item: ResolvedImport) -> bool:
        """For an import that is reached anyway, so that what stands in the way is no finding."""
        if not target.follows_changes(self._draft.policy(target.package)):
            return False
        if not (self._index.history.is_new(item) or self._is_about_to_lose(target, item)):
            return False
        option, *others = self._choice.best(target, item, self._cyclic.get(target.label, ()))
        is_clear = not (others or option.objection) and option.label in item.owners
        return is_clear and self._addition(target, option, [item]).action == "add"

    def _is_about_to_lose(self, target: Target, item: ResolvedImport) -> bool:
        """Whether it reaches an import only through the deps of others that have just gone."""
        reached = self._reached_after_change(target.label) if self._index.change.earlier else None
        return reached is not None and reached.isdisjoint(item.owners)

    def _find_reached_after_change(self, label: str) -> set[str] | None:
        """None if no dep is about to go."""
        index, match = self._index, self._index.matches.of(label)
        unused = (
            x for x in match.deps if x.label not in match.served and is_removable(match.target, x)
        )
        lost = {
            x.label
            for x in unused
            if index.history.served_before(match.target, x.label, self._draft.deleted)
        }
        if not lost:
            return None
        return set(reachable(set(index.graph.sure_deps(label)) - lost, index.graph.sure_deps))

    def _addition(self, target: Target, option: Option, imports: list[ResolvedImport]) -> Verdict:
        """Settles the attribute, and refuses the dep if that cannot be edited."""
        imports.sort(key=laziness)
        is_for_types = imports[0].kind & TYPE_ONLY and self._takes_pyi_deps(target)
        attr = "pyi_deps" if is_for_types else target.macro.deps_attr
        dep, held = Dep(option.label, "", attr, 0, option.written), target.rule.attrs.get(attr)
        dep = self._wanted.setdefault(dep, dep)
        is_marked = target.rule.keep or (held and held.keep)
        if is_marked and self._draft.policy(target.package).keep_freezes:
            return Verdict(target, dep, "refuse", _LEFT_ALONE, imports)
        if obstacle := _obstacle(target, attr) or self.selects.obstacle(target, dep.label):
            text = f"{target.label} needs {dep.written}, but {obstacle}"
            remedy = "Add it by hand at {}:{}.".format(*self._index.place(target.label))
            reason = Reason(text, code="cannot-edit", remedy=remedy)
            return Verdict(target, dep, "refuse", reason, imports)
        if other := harmed_sharer(self._index, self._access, target, dep.label, dep.written):
            reason = Reason(
                f"{target.label} needs {dep.written}, but {other} gets the same argument, "
                "and cannot take that",
                code=None if imports[0].is_implied else "cannot-edit",
                remedy=f"Give each its own argument in {target.rule.kind}, or move the import.",
            )
            return Verdict(target, dep, "refuse", reason, imports)
        if not self._draft.is_on("missing-dep", target.package):
            return Verdict(target, dep, "refuse", _LEFT_ALONE, imports)
        return Verdict(target, dep, "add", _MISSING, tuple(imports))

    def _unresolved(
        self, match: TargetDeps, item: ResolvedImport, additions: list[Verdict]
    ) -> Verdict:
        target, files = match.target, item.resolution.files
        for label in (verdict.dep.label for verdict in additions if verdict.action == "add"):
            if self._index.matches.stands_in(label, target, item):
                reason = Reason(f"no target provides it, but {label} will stand in for it")
                return Verdict(target, NO_DEP, "skip", reason, [item], "guessed")
        if files and all(map(self._index.is_empty_init, files)):
            return Verdict(target, NO_DEP, "skip", _EMPTY_INIT, [item])
        reason = unresolved_reason(self._draft, match, item)
        return Verdict(target, NO_DEP, "refuse", reason, [item])


def _left_virtual(target: Target, item: ResolvedImport, providers: tuple[str, ...]) -> Verdict:
    """A real dep would take the choice of a version away from the binary."""
    reason = Reason(f"a virtual dep of {providers[0]} serves it")
    if target.label in providers:
        return Verdict(target, NO_DEP, "skip", reason, [item])
    # As for any import that is reached indirectly, the deps on the way to its owners then stay.
    return Verdict(target, NO_DEP, "refuse", reason, [replace(item, owners=providers)])


def _refusal(target: Target, item: ResolvedImport, options: list[Option]) -> Verdict:
    (label, written, objection), module = options[0], item.resolution.module
    if objection:
        text = f"not adding {written} to {target.label}, as {objection.text}"
        dep = Dep(label, "", target.macro.deps_attr, 0, written)
        return Verdict(target, dep, "refuse", replace(objection, text=text), [item])
    reason = Reason(
        f"{module} has several owners, and {target.label} depends on none",
        code="ambiguous-import",
        remedy="Add the right one to its deps, or name it under [resolve] in buildgen.toml.",
        details=tuple(sorted(option.label for option in options)),
        subject=module,
    )
    return Verdict(target, NO_DEP, "refuse", reason, [item])


def _merged(verdicts: list[Verdict]) -> list[Verdict]:
    """One verdict for all the imports that meet the same fate for the same dep or owner."""
    groups: dict[object, list[Verdict]] = {}
    for verdict in verdicts:
        key = verdict.dep.label or verdict.imports[0].owners[:1], verdict.reason
        groups.setdefault(key, []).append(verdict)
    return [replace(alike[0], imports=[x.imports[0] for x in alike]) for alike in groups.values()]


def _obstacle(target: Target, attr: str) -> str:
    held = target.rule.attrs.get(attr)
    if not (target.rule.call or (target.rule.expansion and not attr)):
        return "it is not declared by a plain call"
    if not attr:
        return f"no argument of {target.rule.kind} simply adds to its deps"
    return f"its `{attr}` has no plain list" if held and not held.extendable else ""
