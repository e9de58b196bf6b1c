"""Writes rules into the package of a `pyproject.toml`."""

from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from buildgen._bazel.edits import Value
from buildgen._bazel.rules import Rule
from buildgen._plan.draft import Draft
from buildgen._plan.naming import Names
from buildgen._plan.targets.macro_choice import stock_load
from buildgen._plan.targets.offers import open_package
from buildgen._plan.targets.unowned import Unowned
from buildgen._policy.schema import Role
from buildgen._project.pyproject import Project
from buildgen._resolve.project_rules import printing
from buildgen._workspace.paths import join


def project_in(draft: Draft, folder: str) -> Project | None:
    """One that describes nothing if the folder has none; None if its `pyproject.toml` is broken."""
    path = join(folder, "pyproject.toml")
    otherwise = None if draft.index.tree.has_file(path) else Project(path)
    return next((x for x in draft.index.projects.all if x.folder == folder), otherwise)


def may_describe(draft: Draft, project: Project, *, is_asked_for: bool = False) -> bool:
    """Outside PATHS, only if a target within them has asked."""
    index, folder = draft.index, project.folder
    if index.policies.is_excluded(project.path) or draft.policy(folder).generate.mode == "off":
        return False
    if index.packages.get(folder) is None:
        is_in_scope = is_asked_for or draft.scope.covers(project.path)
        return is_in_scope and Unowned(draft).may_have_package(folder)
    is_in_scope = any(map(draft.scope.covers, (project.path, draft.package(folder).build_file)))
    return draft.is_open(folder) and (is_asked_for or is_in_scope)


def add_printing_rule(
    draft: Draft, names: Names, project: Project, name: str, output: str, lines: Iterable[str]
) -> str:
    open_package(draft, project.folder)
    rule = Rule(names.claim(project.folder, name, "library"), "genrule", "", "genrule", 1, {})
    return draft.add_rule(project.folder, rule, {"outs": (output,), "cmd": printing(lines)})


def add_stock_rule(
    draft: Draft, names: Names, project: Project, name: str, role: Role, attrs: Mapping[str, Value]
) -> str:
    """From the rule set in use, since a macro of the workspace may take no generated file."""
    package, symbol = project.folder, f"py_{role}"
    loads = (x.rule.load for x in draft.index.targets.by_label.values() if x.rule.symbol == symbol)
    is_foreign = (x for x in loads if x.startswith("@") and not draft.index.macros.is_own(x))
    load = next(is_foreign, stock_load(draft))
    rule = Rule(names.claim(package, name, role), "", load, symbol, 1, {})
    return draft.add_rule(
        package, replace(rule, kind=draft.loads.name(package, rule.load, symbol)), attrs
    )
