"""Decides whether a target may depend on another: by policy, `testonly` and visibility."""

from collections import defaultdict
from functools import cache
from typing import NamedTuple

from buildgen._bazel.label import package_of
from buildgen._bazel.visibility import Sight, declared_visibility
from buildgen._findings import Code
from buildgen._plan.access.forbid import applying, exceptions
from buildgen._plan.deps.spelling import Spelling
from buildgen._plan.draft import Draft
from buildgen._resolve.targets import Target


class Objection(NamedTuple):
    code: Code
    reason: str
    remedy: str


class Access:
    def __init__(self, draft: Draft, spelling: Spelling) -> None:
        self._draft = draft
        self._index = draft.index
        self._spelling = spelling
        self._has_forbids = any(policy.forbid for policy in draft.index.policies.distinct.values())
        self._sight = Sight(draft.index.packages)
        self._hidden_from: defaultdict[str, dict[str, bool]] = defaultdict(dict)
        self._is_testonly = cache(self._is_declared_testonly)
        self.may_widen = cache(self._may_widen)

    def objection(self, user: Target, label: str, written: str) -> Objection | None:
        """`written` is the name under which the dep on `label` is, or would be, declared."""
        draft = self._draft
        if self._has_forbids and draft.policy(user.package).forbid:
            names = self._spelling.names(label, user.package)
            for rule in applying(draft, user.package, user.label, names):
                if not any(exceptions(rule, user.label, names)):
                    remedy = "Remove the import, or add the pair to `except` in that [[forbid]]."
                    return Objection(
                        "forbidden-import", f"policy forbids it: {rule.reason}", remedy
                    )
        if not user.is_testonly and self._is_testonly(label):
            remedy = f"Move the shared code out of it, or make {user.label} testonly."
            return Objection("testonly-import", "it is testonly", remedy)
        if self.is_hidden(written, user.package) and not self.may_widen(written):
            remedy = (
                f'Add "//{user.package}:__pkg__" to its visibility, or set '
                '`visibility.on_violation = "widen"`.'
            )
            if self._wants_widening(written):
                remedy = f"Sync {draft.build_file(written)} too, or widen its visibility by hand."
            return Objection("not-visible", f"it is not visible from //{user.package}", remedy)
        return None

    def is_hidden(self, label: str, viewer: str) -> bool:
        """Whether Bazel would certainly refuse the dep."""
        verdicts = self._hidden_from[viewer]
        if (verdict := verdicts.get(label)) is None:
            rule = self._sight.is_hidden(label, viewer) and self._index.packages.rule(label)
            verdict = verdicts[label] = bool(rule and not self._index.macros.sets_visibility(rule))
        return verdict

    def follows_importers(self, label: str) -> bool:
        package = package_of(label)
        is_ours = label in self._draft.new_rules or self._draft.is_managed(package)
        return is_ours and self._draft.policy(package).visibility.new in ("auto", "minimal")

    def _may_widen(self, label: str) -> bool:
        draft, package = self._draft, package_of(label)
        rule, target = self._index.packages.rule(label), self._index.targets.by_label.get(label)
        if not (rule and rule.editable and self._wants_widening(label) and draft.is_open(package)):
            return False
        held = declared_visibility(self._index.packages, label)
        is_plain = held is None or (held.complete and held.extendable and not held.keep)
        is_in_scope = (
            draft.concerns(target) if target else draft.scope.covers(draft.build_file(label))
        )
        return is_plain and is_in_scope and not rule.keep

    def _wants_widening(self, label: str) -> bool:
        package = package_of(label)
        is_wanted = self._draft.policy(package).visibility.on_violation == "widen"
        return (is_wanted or self.follows_importers(label)) and self._draft.is_on(
            "wrong-visibility", package
        )

    def _is_declared_testonly(self, label: str) -> bool:
        target = self._index.targets.by_label.get(label)
        if target and "testonly" not in target.rule.attrs:
            return target.is_testonly
        rule = self._index.packages.rule(label)
        return rule is not None and rule.text("testonly") == "True"
