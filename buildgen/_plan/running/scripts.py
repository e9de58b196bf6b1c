"""Gives each of `[project.scripts]` a binary, whose main file a genrule writes."""

from buildgen._bazel.edits import Value
from buildgen._bazel.rules import Rule
from buildgen._plan.draft import Draft
from buildgen._plan.naming import Names
from buildgen._plan.running.project_rules import (
    add_printing_rule,
    add_stock_rule,
    may_describe,
    project_in,
)
from buildgen._plan.targets.removal import Removal
from buildgen._project.pyproject import EntryPoint, Project
from buildgen._resolve.project_rules import launcher_lines, launcher_of, printing
from buildgen._resolve.targets import Target

_SUFFIX = "_main.py"


def follow_scripts(draft: Draft, names: Names) -> None:
    index = draft.index
    by_folder: dict[str, dict[str, tuple[Target, Rule]]] = {
        x.folder: {} for x in index.projects.all
    }
    for target in index.targets.by_label.values():
        if launcher := launcher_of(index, target):
            name = target.rule.text("srcs").removesuffix(_SUFFIX)
            by_folder.setdefault(target.package, {})[name] = target, launcher[0]
    for folder, launched in by_folder.items():
        project = project_in(draft, folder)
        if not (project and draft.policy(folder).generate.scripts and may_describe(draft, project)):
            continue
        for script in {x.name: x for x in project.scripts}.values():
            if script.name in launched:
                _update(draft, project, script, launched.pop(script.name)[1])
            elif _lacks_binary(draft, names, project, script):
                _add(draft, names, project, script)
        for binary, rule in launched.values():
            _remove(draft, project, binary, rule)


def _lacks_binary(draft: Draft, names: Names, project: Project, script: EntryPoint) -> bool:
    """Not if people have made one, by that name or from that module."""
    index = draft.index
    found = index.resolver.resolve(script.module, project.folder)
    owners = [x for path in found.files for x in index.targets.owning(path)] if found else []
    if not any(x.has_library for x in owners) or not draft.is_on("missing-target", project.folder):
        return False
    binaries = (x for x in draft.base.targets.by_label.values() if x.role == "binary")
    if any(x.rule.name == script.name or x in owners for x in binaries if not x.is_managed):
        return False
    rule = index.packages.rules(project.folder).get(script.name)
    is_others = rule and f"//{project.folder}:{script.name}" not in index.targets.by_label
    is_taken = index.packages.get(project.folder) and script.name + _SUFFIX in names.taken(
        project.folder
    )
    return not (is_others or is_taken)


def _add(draft: Draft, names: Names, project: Project, script: EntryPoint) -> None:
    main = script.name + _SUFFIX
    add_printing_rule(draft, names, project, main.removesuffix(".py"), main, launcher_lines(script))
    attrs: dict[str, Value] = {"srcs": (main,), "main": main}
    label = add_stock_rule(draft, names, project, script.name, "binary", attrs)
    message = f"the script {script.name} needs the binary {label}"
    at = draft.index.projects.place(project.path, script.name)
    done = f"added the binary {label} for the script {script.name}"
    draft.drift("missing-target", label, message, script.name, at, done=done)


def _update(draft: Draft, project: Project, script: EntryPoint, launcher: Rule) -> None:
    label, command = f"//{project.folder}:{launcher.name}", printing(launcher_lines(script))
    is_on = draft.is_on("wrong-attribute", project.folder)
    if launcher.text("cmd") != command and is_on and not launcher.keep:
        draft.set_attribute(label, "cmd", command)
        function = f"{script.module}:{script.function}"
        message, done = f"{label} must call {function}", f"made {label} call {function}"
        at = draft.index.projects.place(project.path, script.name)
        draft.drift("wrong-attribute", label, message, script.name, at, done=done)


def _remove(draft: Draft, project: Project, binary: Target, launcher: Rule) -> None:
    if not draft.is_on("deleted-source", project.folder) or binary.rule.keep or launcher.keep:
        return
    message = f"{binary.label} is for a script that {project.path} does not have"
    if obstacle := Removal(draft).obstacle(binary.label):
        remedy = "Delete it and what refers to it, or mark it `# keep`."
        draft.leave(
            "empty-target", binary.label, f"{message}, but stays because {obstacle}", remedy
        )
        return
    done = f"removed {binary.label}, as its script is gone from {project.path}"
    draft.drift("deleted-source", binary.label, message, project.path, done=done)
    draft.remove_rule(binary.label)
    draft.remove_rule(f"//{project.folder}:{launcher.name}")
