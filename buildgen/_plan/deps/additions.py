"""Works out the deps that one target lacks."""

from collections.abc import Container

from msgspec import Struct

from buildgen._findings import Code, Finding
from buildgen._plan.access.objections import Access
from buildgen._plan.deps.choice import Choice, Option
from buildgen._plan.deps.unresolved import unprovided
from buildgen._plan.draft import Draft
from buildgen._python.source import DEFERRED, OPTIONAL, TYPE_ONLY
from buildgen._resolve.imports import HELPER_PREFIX
from buildgen._resolve.ledger import Ledger, Ledgers
from buildgen._resolve.needs import Need
from buildgen._resolve.targets import Target

FOR_TYPES = 3


def laziness(need: Need) -> int:
    """In a cycle the laziest need gives way first."""
    if need.kind & TYPE_ONLY:
        return FOR_TYPES
    return 2 if need.is_implied else 1 if need.kind & DEFERRED else 0


class Addition(Struct):
    target: Target
    label: str
    written: str
    needs: list[Need]
    attr: str = ""

    @property
    def cause(self) -> Need:
        return min(self.needs, key=laziness) if len(self.needs) > 1 else self.needs[0]


class Request(Struct):
    additions: dict[str, Addition] = {}
    unserved: list[Need] = []
    """Needs that get no direct dep, and so may rely on a transitive one."""
    findings: list[Finding] = []
    is_uncertain: bool = False
    """Some import has no clear provider, so any dep might be the one that serves it."""


class Additions:
    def __init__(self, draft: Draft, ledgers: Ledgers, choice: Choice, access: Access) -> None:
        self._draft = draft
        self._ledgers = ledgers
        self._choice = choice
        self._access = access

    def request(self, ledger: Ledger, wanted: list[Need], cyclic: Container[str] = ()) -> Request:
        """`wanted` are the unmet needs that call for a direct dep."""
        target, request = ledger.target, Request()
        is_concerned = self._draft.concerns(target)
        open_needs: list[tuple[Need, list[Option]]] = []
        unprovided_needs = []
        for need in wanted:
            if not need.providers:
                unprovided_needs.append(need)
            elif is_concerned and not self._draft.index.policies.is_excluded(need.path):
                open_needs.append((need, self._choice.best(target, need, cyclic)))
            else:
                request.unserved.append(need)
        # Clear imports go first, as the dep that one brings may settle a doubtful one.
        open_needs.sort(key=lambda item: len(item[1]))
        brought: dict[str, Addition] = {}
        for need, options in open_needs:
            will_do = [option.label for option in options]
            if options[0].label.startswith(HELPER_PREFIX):
                will_do += need.providers  # a helper may give one label for several arguments
            if addition := next((brought[label] for label in will_do if label in brought), None):
                addition.needs.append(need)
            elif addition := self._addition(request, target, need, options):
                request.additions[addition.label] = addition
                for label in (*will_do, *self._ledgers.members(addition.label, target.package)):
                    brought.setdefault(label, addition)
        for addition in list(request.additions.values()):
            self._place(request, addition)
        for need in unprovided_needs:
            if not any(self._ledgers.stands_in(x, target, need) for x in request.additions):
                self._note_unprovided(request, ledger, need)
        if not is_concerned:
            request.findings.clear()
        return request

    def _note_unprovided(self, request: Request, ledger: Ledger, need: Need) -> None:
        files = need.resolution.files
        if files and not any(map(self._has_code, files)):
            return  # Bazel makes an empty `__init__.py` by itself
        request.unserved.append(need)
        request.is_uncertain |= bool(files) or not need.kind & OPTIONAL
        if not need.kind & OPTIONAL and not self._draft.index.policies.is_excluded(need.path):
            request.findings += unprovided(self._draft, ledger, need)

    def _has_code(self, path: str) -> bool:
        source = self._draft.index.sources.get(path)
        return source is None or source.has_code or not path.endswith("__init__.py")

    def _addition(
        self, request: Request, target: Target, need: Need, options: list[Option]
    ) -> Addition | None:
        option, module = options[0], need.resolution.module
        if len(options) > 1 and not option.objection:
            request.is_uncertain = True
            message = f"{module} has several owners, and {target.label} depends on none"
            remedy = "Add the right one to its deps, or name it under [resolve] in buildgen.toml."
            details = tuple(sorted(option.label for option in options))
            self._decline(
                request, target, need, "ambiguous-import", message, module, remedy, details
            )
        elif option.objection:
            message = f"not adding {option.written} to {target.label}, as {option.objection.reason}"
            code, _, remedy = option.objection
            self._decline(request, target, need, code, message, option.written, remedy)
        else:
            return Addition(target, option.label, option.written, [need])
        return None

    def _place(self, request: Request, addition: Addition) -> None:
        """Settle the attribute, and withdraw the addition if that cannot be edited."""
        target, policy = addition.target, self._draft.policy(addition.target.package)
        is_for_types = bool(addition.cause.kind & TYPE_ONLY) and takes_pyi_deps(self._draft, target)
        addition.attr = "pyi_deps" if is_for_types else target.macro.deps_attr
        held = target.rule.attrs.get(addition.attr)
        is_frozen = policy.keep_freezes and bool(target.rule.keep or (held and held.keep))
        obstacle = _obstacle(target, addition.attr)
        if obstacle or is_frozen or not self._draft.is_on("missing-dep", target.package):
            del request.additions[addition.label]
            request.unserved += addition.needs
        if obstacle and not is_frozen:
            message = f"{target.label} needs {addition.written}, but {obstacle}"
            remedy = f"Add it by hand at {':'.join(map(str, self._draft.place(target.label)))}."
            self._decline(
                request, target, addition.cause, "cannot-edit", message, addition.written, remedy
            )

    def _decline(
        self,
        request: Request,
        target: Target,
        need: Need,
        code: Code,
        message: str,
        subject: str,
        remedy: str,
        details: tuple[str, ...] = (),
    ) -> None:
        request.unserved.append(need)
        if not need.is_implied or code != "testonly-import":
            details = (need.describe(), *details)
            place = (need.path, need.line)
            request.findings.append(
                Finding(code, *place, message, target.label, subject, details, remedy)
            )


def takes_pyi_deps(draft: Draft, target: Target) -> bool:
    is_known = bool(target.macro.pyi_deps) or "pyi_deps" in target.rule.attrs
    return is_known and draft.policy(target.package).pyi_deps


def _obstacle(target: Target, attr: str) -> str:
    held = target.rule.attrs.get(attr)
    if not target.rule.editable:
        return "it is not declared by a plain call"
    if not attr:
        return f"{target.rule.kind} takes no deps"
    return f"its `{attr}` has no plain list" if held and not held.extendable else ""
