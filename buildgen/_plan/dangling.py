"""Recognises, in managed files, a dep on a target whose BUILD file or rule someone has deleted."""

from buildgen._bazel.label import is_external, name_of, package_of
from buildgen._plan.draft import Draft
from buildgen._resolve.targets import Target
from buildgen._workspace.paths import is_within, join
from buildgen._workspace.tree import BUILD_NAMES


def is_dangling(draft: Draft, user: Target, label: str) -> bool:
    """Whether the label names nothing, nobody asks for it, and policy lets the dep go."""
    if (
        not (user.is_managed and _is_gone(draft, label))
        or label in draft.references.outside_starlark
    ):
        return False
    imports = (x for path in user.sources for _, x in draft.index.resolver.imports_of(path))
    may_go = draft.policy(user.package).remove_deps and draft.is_on("unused-dep", user.package)
    return may_go and not any(label in resolution.chosen for resolution in imports)


def _is_gone(draft: Draft, label: str) -> bool:
    index, name = draft.index, package_of(label)
    if is_external(label) or label in index.targets.by_label or label in draft.removed:
        return False
    package = index.packages.get(name)
    if package is None:
        is_unseen = any(is_within(name, gap.path) for gap in index.tree.gaps)
        return not (is_unseen or any(index.facts.files.exists(join(name, n)) for n in BUILD_NAMES))
    # Any other macro could declare a target of that name.
    is_all_known = package.managed and all(
        load.symbol in ("py_library", "py_binary", "py_test") and is_external(load.label)
        for load in package.loads
    )
    is_declared = index.packages.rule(label) or "." in name_of(label)
    return is_all_known and not (is_declared or package.has_unknown_sources)
