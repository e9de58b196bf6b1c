"""The rules that exist for one `.proto` file alone."""

from buildgen._bazel.label import absolute
from buildgen._guess.rules import is_about_protos
from buildgen._plan.draft import Draft
from buildgen._workspace.paths import relative


def proto_family(draft: Draft, path: str) -> list[str]:
    """Those that list just this file, then those that only wrap them for some language."""
    package = draft.home_of(path)
    if not (
        draft.index.packages.get(package) and draft.is_open(package) and draft.scope.covers(path)
    ):
        return []
    rules = [x for x in draft.package(package).rules if x.editable and is_about_protos(x.symbol)]
    rules.sort(key=lambda rule: not any(x.endswith(".proto") for x in rule.values("srcs")))
    family = [f"//{package}:{relative(path, package)}"]
    for rule in rules:
        texts = rule.values("srcs") or rule.values("protos") or rule.values("deps")
        if texts and all(absolute(text, package) in family for text in texts):
            family.append(f"//{package}:{rule.name}")
    return family[1:]
