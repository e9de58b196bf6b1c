"""Removes a rule with all that refers to it, or tells what stands in the way."""

from buildgen._bazel.label import absolute, name_of, package_of
from buildgen._bazel.rules import Rule
from buildgen._guess.rules import bundles_files, is_about_protos, may_hold_deps
from buildgen._plan.draft import Draft
from buildgen._plan.references import Use


class Removal:
    """Deps of Python targets always go along. Other references need a deletion that is proven."""

    def __init__(self, draft: Draft, *, is_proven: bool = False) -> None:
        self._draft = draft
        self._references = draft.references
        self._is_proven = is_proven

    def obstacle(self, label: str, seen: tuple[str, ...] = ()) -> str:
        """Why a rule or a file cannot go; empty if it can."""
        references, rule = self._references, self._draft.index.packages.rule(label)
        if rule and self._is_marked(rule):
            return "a comment marks it as kept, at {}:{}".format(*self._draft.index.place(label))
        for use in self._uses(label):
            if not self._draft.may_edit_rule(use.user):
                place = references.place_of(use)
                return f"{use.user} refers to it at {place}, and this run may not edit that"
            if self._goes_along(use) and use.user not in seen:
                if obstacle := self.obstacle(use.user, (*seen, label)):
                    return f"{use.user} stands for it, and {obstacle}"
            elif not self._can_drop(use):
                return f"{use.user} refers to it in `{use.attr}`, at {references.place_of(use)}"
        is_file = not rule and self._draft.index.packages.get(package_of(label))
        if paths := () if is_file else references.unexplained(label):
            return f"{references.place_in(paths[0], label)} refers to it"
        if label in references.outside_starlark:
            return f"{references.outside_starlark[label]} refers to it"
        return ""

    def drop_references(self, label: str) -> None:
        """All but the deps of Python targets, which get a verdict later."""
        draft = self._draft
        for use in self._uses(label):
            if self._references.is_dep(use) or use.user in draft.removed:
                continue
            message = f"{use.user} refers to {use.text} in `{use.attr}`, which goes"
            at = draft.index.place(use.user).path, use.line or draft.index.place(use.user).line
            if self._goes_along(use):
                done = f"removed {use.user}, as it stood for {use.text}, which is gone"
                draft.drift("deleted-source", use.user, message, label, at, done=done)
                draft.remove_rule(use.user)
                self.drop_references(use.user)
            else:
                done = f"removed {use.text} from the `{use.attr}` of {use.user}, as it is gone"
                draft.drift("deleted-source", use.user, message, label, at, done=done)
                draft.change_list(use.user, use.attr, remove=[use.text])

    def _uses(self, label: str) -> list[Use]:
        references, targets = self._references, self._draft.index.targets.by_label
        uses = [x for x in references.uses(label) if not references.is_of_same_call(x, label)]
        # What a macro hands on follows the argument of its call.
        place, calls = self._draft.index.place, self._draft.base.packages.rules
        given = {place(x.user) for x in uses if x.line}
        uses = [
            x
            for x in uses
            if name_of(x.user) in calls(package_of(x.user)) or place(x.user) not in given
        ]
        # A target's own sources are settled one by one.
        is_file = not self._draft.base.packages.rule(label)
        return [x for x in uses if not (is_file and x.user in targets and "srcs" in x.attr)]

    def _is_marked(self, rule: Rule) -> bool:
        """A mark on a dep says that the sources need it, and so ends with them."""
        marked = {attr for attr, held in rule.attrs.items() if held.keep or held.kept}
        return bool(rule.keep or ("srcs" in marked if self._is_proven else marked))

    def _goes_along(self, use: Use) -> bool:
        """An alias of it, or a `test_suite` of it alone: an empty one would run all tests."""
        rule = self._draft.index.packages.rule(use.user)
        if not (self._is_proven and rule and rule.editable):
            return False
        is_only = rule.values(use.attr) == (use.text,) and rule.attrs[use.attr].complete
        return is_only and (rule.kind, use.attr) in (("alias", "actual"), ("test_suite", "tests"))

    def _can_drop(self, use: Use) -> bool:
        rule = self._draft.index.packages.rule(use.user)
        held = rule.attrs.get(use.attr) if rule else None
        if not (rule and held and use.line) or rule.keep or held.keep or use.text in held.kept:
            return False
        if self._references.is_dep(use):
            return bool(rule.call)
        is_bundle = use.attr == "srcs" and bundles_files(rule.symbol) and rule.kind != "genrule"
        has_protos = use.attr == "srcs" and is_about_protos(rule.symbol)
        if use.attr in ("srcs", "protos") and rule.kind != "genrule":
            has_protos |= all(x.endswith(".proto") for x in held.values)
        is_bundle |= has_protos and len(held.values) > 1
        is_optional = is_bundle or use.attr in ("data", "tests") or may_hold_deps(use.attr)
        return self._is_proven and rule.editable and is_optional and not _expands(rule, use)


def _expands(rule: Rule, use: Use) -> bool:
    """Whether the rule asks for its path, as in `$(location NAME)`."""
    name = name_of(absolute(use.text, package_of(use.user)))
    texts = (text for held in rule.attrs.values() for text in held.values)
    return any("$(" in text and f"{name})" in text for text in texts)
