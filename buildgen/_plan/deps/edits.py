"""Writes settled deps into the draft."""

from buildgen._bazel.edits import Element, ExtendHelper
from buildgen._bazel.label import absolute, short
from buildgen._findings import Finding
from buildgen._plan.access.objections import Access, Objection
from buildgen._plan.deps.additions import Addition, takes_pyi_deps
from buildgen._plan.deps.judge import DepPlan
from buildgen._plan.deps.spelling import Spelling
from buildgen._plan.draft import Draft
from buildgen._plan.loads import Loads
from buildgen._resolve.imports import HELPER_PREFIX
from buildgen._resolve.ledger import Dep, Ledger, is_kept
from buildgen._resolve.needs import Need
from buildgen._resolve.targets import Target


class DepEdits:
    def __init__(
        self, draft: Draft, plan: DepPlan, spelling: Spelling, loads: Loads, access: Access
    ) -> None:
        self._draft = draft
        self._plan = plan
        self._spelling = spelling
        self._loads = loads
        self._access = access
        self._allowed: dict[tuple[str, bool], set[str]] = {}
        """The deps that have passed, by package and `testonly`: its other targets need no check."""
        self._displaced: dict[str, list[Dep]] = {}
        for label, dep in plan.displaced:
            self._displaced.setdefault(label, []).append(dep)

    def write(self, ledger: Ledger) -> None:
        draft, label = self._draft, ledger.target.label
        request = self._plan.requests.get(label)
        additions = list(request.additions.values()) if request else []
        for finding in request.findings if request else ():
            draft.report(finding)
        self._report_existing(ledger)
        if not draft.may_edit(ledger.target):
            return
        additions += self._stubs(ledger, additions)
        removals = self._plan.removals.get(label, [])
        if additions or removals or label in self._displaced:
            self._change(ledger, additions, removals)
        if not (request and request.unserved):
            self._mark_strict(ledger)

    def _change(self, ledger: Ledger, additions: list[Addition], removals: list[Dep]) -> None:
        draft, target = self._draft, ledger.target
        promoted = {addition.label for addition in additions if addition.attr != "pyi_deps"}
        moved = [
            d for d in ledger.deps if d.line and d.label in promoted and not is_kept(target, d)
        ]
        displaced = self._displaced.get(target.label, [])
        changes: dict[str, tuple[list[Element], list[Element]]] = {}
        for dep in removals + moved + displaced:
            changes.setdefault(dep.attr, ([], []))[1].append(dep.element)
        for addition in additions:
            if addition.label.startswith(HELPER_PREFIX):
                shown = self._extend_helper(addition)
            else:
                is_wheel = addition.written not in addition.cause.resolution.chosen
                element = self._spelling.element(
                    addition.written, target.package, is_wheel=is_wheel
                )
                changes.setdefault(addition.attr, ([], []))[0].append(element)
                shown = (
                    element
                    if addition.written[0] == "@" and isinstance(element, str)
                    else short(addition.written)
                )
            self._report_addition(addition, shown)
        for dep in removals + displaced:
            reason = "would close a cycle" if dep in displaced else "none of its sources imports"
            message = f"{target.label} depends on {short(dep.written)}, which {reason}"
            place = (target.build_file, dep.line)
            draft.drift("unused-dep", target.label, place, message, dep.label)
        for attr, (add, remove) in changes.items():
            draft.change_list(target.label, attr, add, remove)

    def _report_addition(self, addition: Addition, shown: str) -> None:
        label, cause = addition.target.label, addition.cause
        if label not in self._draft.new_rules:  # the new target is the news
            where = " in pyi_deps" if addition.attr == "pyi_deps" else ""
            reason = "a comment" if cause.reason == "comment" else cause.resolution.module
            message = f"{label} needs {shown}{where} for {reason}"
            self._draft.drift(
                "missing-dep", label, (cause.path, cause.line), message, addition.label
            )

    def _extend_helper(self, addition: Addition) -> str:
        target = addition.target
        symbol, _, argument = addition.label.removeprefix(HELPER_PREFIX).partition(":")
        helpers = self._draft.policy(target.package).helpers
        load = next(helper.load for helper in reversed(helpers) if helper.name == symbol)
        function = self._loads.name(target.package, absolute(load, ""), symbol)
        edit = ExtendHelper(target.rule.name, addition.attr, function, (argument,))
        self._draft.edit_rule(target.label, edit)
        return f'{function}(["{argument}"])'

    def _stubs(self, ledger: Ledger, additions: list[Addition]) -> list[Addition]:
        """The stub wheels of the wheels that the target imports."""
        target, wheels = ledger.target, self._draft.index.wheels
        if not (wheels.hubs and takes_pyi_deps(self._draft, target)):
            return []
        held = target.rule.attrs.get("pyi_deps")
        if target.rule.keep or (held and (held.keep or not held.extendable)):
            return []
        if not (additions or any(label[0] == "@" for label in ledger.used)):
            return []
        used = ledger.served | {addition.label: addition.needs for addition in additions}
        present = {*used, *(dep.label for dep in ledger.deps)}
        stubs = {
            stub: needs
            for label, needs in used.items()
            if label[0] == "@" and (wheel := wheels.parse(label))
            for stub in wheels.stubs(wheel, target.package)
            if stub not in present and not self._access.objection(target, stub, stub)
        }
        is_on = self._draft.is_on("missing-dep", target.package)
        return [
            Addition(target, stub, stub, needs, "pyi_deps")
            for stub, needs in stubs.items()
            if is_on
        ]

    def _report_existing(self, ledger: Ledger) -> None:
        """A needed dep that is there already may still break a rule."""
        target = ledger.target
        has_rules = bool(self._draft.policy(target.package).forbid)
        allowed = (
            set()
            if has_rules
            else self._allowed.setdefault((target.package, target.is_testonly), set())
        )
        used = ledger.used
        for dep in ledger.deps:
            if dep.written in allowed or not (dep.attr and dep.label in used):
                continue
            if objection := self._access.objection(target, dep.label, dep.written):
                message = f"{target.label} depends on {dep.written}, but {objection.reason}"
                self._report(objection, message, target, dep.written, ledger.served[dep.label][0])
            else:
                allowed.add(dep.written)
        # A transitive dep is enough for a lax target, but does not lift a rule of the architecture.
        for need in self._plan.indirect.get(target.label, ()) if has_rules else ():
            objections = [self._access.objection(target, x, x) for x in need.providers]
            if (objection := objections[0]) and all(
                o and o.code == "forbidden-import" for o in objections
            ):
                message = f"{target.label} uses {need.providers[0]}, but {objection.reason}"
                self._report(objection, message, target, need.providers[0], need)

    def _report(
        self, objection: Objection, message: str, target: Target, label: str, need: Need
    ) -> None:
        place, details = (need.path, need.line), (need.describe(),)
        self._draft.report(
            Finding(objection.code, *place, message, target.label, label, details, objection.remedy)
        )

    def _mark_strict(self, ledger: Ledger) -> None:
        draft, target = self._draft, ledger.target
        if (
            not (target.macro.takes_strict_deps and ledger.is_strict)
            or "strict_deps" in target.rule.attrs
        ):
            return
        package, policy = target.package, draft.policy(target.package)
        if target.label in draft.new_rules:
            draft.set_attribute(target.label, "strict_deps", True)
        elif policy.strict_deps and policy.mark_strict and draft.is_on("wrong-attribute", package):
            draft.set_attribute(target.label, "strict_deps", True)
            message = f"{target.label} needs strict_deps = True"
            draft.drift(
                "wrong-attribute", target.label, draft.place(target.label), message, "strict_deps"
            )
