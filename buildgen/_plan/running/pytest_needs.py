"""Gives tests what plain pytest would have: its configuration, and its folders on `sys.path`."""

from buildgen._graph.search import reachable
from buildgen._plan.draft import Draft
from buildgen._plan.running.attributes import can_extend
from buildgen._plan.targets.offers import can_offer, label_for, offer_file
from buildgen._project.pytest_config import PytestConfig
from buildgen._resolve.pytest_roots import is_run_by_pytest
from buildgen._resolve.targets import Target
from buildgen._workspace.paths import imports_entry


def add_configuration(draft: Draft) -> None:
    """Where buildgen chose how a test is run. Other ways may do without the file on purpose."""
    index, users = draft.index, dict[str, set[str]]()
    for target in [x for x in draft.targets() if x.role == "test" and x.sources]:
        if not (draft.is_ours(target) or "main" in target.rule.attrs):
            continue
        config = index.testing.config_for(target)
        if (
            config is None
            or index.testing.config_held_by(target)
            or not _wants(draft, target, config)
        ):
            continue
        if can_extend(draft, target, "data") and can_offer(draft, config.path, target.package):
            draft.change_list(target.label, "data", [label_for(draft, config.path, target.package)])
            users.setdefault(config.path, set()).add(target.package)
            if target.label not in draft.new_rules:
                message = f"{target.label} needs {config.path}, which configures pytest"
                done = f"added {config.path} to the data of {target.label}, for pytest"
                draft.drift("missing-data", target.label, message, config.path, done=done)
    for path, packages in users.items():
        offer_file(draft, path, packages)


def _wants(draft: Draft, target: Target, config: PytestConfig) -> bool:
    index = draft.index
    if not (draft.may_edit(target) and draft.is_on("missing-data", target.package)):
        return False
    if index.testing.runner_of(target) in index.testing.runner_paths(target.package):
        return True
    renames_tests = not config.options.keys().isdisjoint(("python_functions", "python_classes"))
    if target.label in draft.new_rules and renames_tests:
        return is_run_by_pytest(target, index.sources)
    return target.is_managed and "pytest" in index.matches.imports.frameworks.uses.runners(target)


def add_inserted_roots(draft: Draft) -> None:
    """Bazel makes a package of every folder, and so pytest inserts none but the workspace root."""
    index = draft.index
    for target in draft.targets() if index.roots.of_pytest else ():
        if not (target.is_testonly and is_run_by_pytest(target, index.sources)):
            continue
        imports = (x for path in target.sources for _, x in index.resolver.imports_of(path))
        used = {x.root for x in imports if x.files} & index.roots.of_pytest.difference(target.roots)
        if not (used and can_extend(draft, target, "imports")):
            continue
        index.trail.transitive_readers.add(target.label)
        below = map(index.targets.by_label.get, reachable([target.label], draft.deps_of))
        for root in sorted(used.difference(*(x.roots for x in below if x))):
            if draft.is_on("wrong-attribute", target.package):
                entry = imports_entry(target.package, root)
                draft.change_list(target.label, "imports", [entry])
                message = f"{target.label} imports from {root}, which is not on its Python path"
                done = f"added {root} to the Python path of {target.label}, as pytest would"
                draft.drift("wrong-attribute", target.label, message, root, done=done)
