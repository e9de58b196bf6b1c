"""Drops, in managed files, the deps on targets whose BUILD file or rule someone has deleted."""

from buildgen._bazel.label import absolute, is_external, name_of, package_of
from buildgen._plan.draft import Draft
from buildgen._plan.references import References
from buildgen._resolve.targets import Target
from buildgen._workspace.paths import is_within, join
from buildgen._workspace.tree import BUILD_NAMES


def drop_dangling_deps(draft: Draft, references: References, targets: list[Target]) -> None:
    for target in targets:
        policy = draft.policy(target.package)
        if not (policy.remove_deps and draft.is_on("unused-dep", target.package)):
            continue
        for attr in (target.macro.deps_attr, "pyi_deps"):
            held = target.rule.attrs.get(attr)
            if held is None or held.keep:
                continue
            for text, line in zip(held.values, held.lines, strict=True):
                label = absolute(text, target.package)
                if not line or text in held.kept or not _is_gone(draft, label):
                    continue
                if label not in references.outside_starlark and not _is_chosen(
                    draft, target, label
                ):
                    draft.change_list(target.label, attr, remove=[text])
                    place = (target.build_file, line)
                    message = f"{target.label} depends on {label}, which does not exist"
                    draft.drift("unused-dep", target.label, place, message, label)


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


def _is_chosen(draft: Draft, target: Target, label: str) -> bool:
    imports = draft.index.resolver.imports_of
    return any(label in found.chosen for path in target.sources for _, found in imports(path))
