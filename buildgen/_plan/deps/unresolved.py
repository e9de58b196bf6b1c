"""Says why no target serves an import, and what to do about it."""

from buildgen._bazel.label import package_of
from buildgen._characters import note_on
from buildgen._guess.labels import is_protoc_output
from buildgen._guess.wheels import candidates, likely
from buildgen._plan.draft import Draft
from buildgen._plan.verdict import Reason
from buildgen._policy.patterns import path_matches
from buildgen._python.source import DEFERRED, OPTIONAL, TYPE_ONLY
from buildgen._regex import regex
from buildgen._resolve.environment import standard_library, versions_with
from buildgen._resolve.matching import TargetDeps
from buildgen._resolve.target_imports import ResolvedImport
from buildgen._workspace.paths import join, parent

_VERSION_TEST = regex(r"\b(version_info|PY[23])\b")
_BY_POLICY = (
    "name its target under [resolve] in buildgen.toml, or mark the import `# buildgen: ignore`."
)


def unresolved_reason(draft: Draft, match: TargetDeps, item: ResolvedImport) -> Reason:
    module, files = item.resolution.module, item.resolution.files
    if item.kind & OPTIONAL:
        return Reason("no target provides it, but it is optional")
    is_ours = draft.concerns(match.target) and not draft.index.policies.is_excluded(item.path)
    if is_ours and not files and not _is_for_another_python(draft, item):
        text, remedy = f"nothing provides {module}", _remedy(draft, match, item)
        why = _why_harmless(draft, item)
        text += f", {why}" * bool(why) + note_on(module, "the name")
        return Reason(
            text, code="unresolved-import", remedy=remedy, subject=module, is_mild=bool(why)
        )
    if is_ours and files and not _may_be_owned(draft, match, files[0]):
        text = f"{module} is {files[0]}, which no target owns"
        remedy = f"{_way_to_a_target(draft, files[0])}, or name its target under [resolve]."
        return Reason(text, code="unowned-import", remedy=remedy, subject=module)
    return Reason("no target provides it, but that is not reported here")


def _why_harmless(draft: Draft, item: ResolvedImport) -> str:
    """Empty if the code may fail for lack of the module, as it is usually run."""
    index, folder = draft.index, parent(item.path)
    if item.kind & TYPE_ONLY:
        return "which only a type checker imports"
    project = index.projects.at(folder) if item.kind & DEFERRED else None
    if project and candidates(item.resolution.module, project.extras):
        return f"which a function imports for an extra of {project.path}"
    running, newest = index.conditions.running(item.place), index.conditions.possible(folder)[-1]
    if all(where.platform != "linux" for where in running):
        return "which is imported on other platforms than Linux"
    is_only_for_old = all(where.version != newest.version for where in running)
    if is_only_for_old and not index.conditions.stated_versions(folder):
        return "which only older versions of Python import"
    return ""


def _way_to_a_target(draft: Draft, path: str) -> str:
    policy = draft.policy(parent(path))
    for key, patterns in ("exclude", policy.exclude), ("generate.skip", policy.generate.skip):
        if pattern := next((x for x in patterns if path_matches([x], path)), None):
            return f'Take "{pattern}" out of `{key}` and sync again'
    return "List it in the `srcs` of a library"


def _is_for_another_python(draft: Draft, item: ResolvedImport) -> bool:
    """A file that asks which Python runs it may import what only other versions have."""
    top = item.resolution.module.partition(".")[0]
    is_standard = top in standard_library(()).possible
    return is_standard and bool(_VERSION_TEST.search(draft.index.facts.text_of_source(item.path)))


def _may_be_owned(draft: Draft, match: TargetDeps, path: str) -> bool:
    """What could not be read is no proof that a file lacks an owner."""
    name = draft.index.tree.package_of[parent(path)]
    if name is None:
        return False
    package = draft.package(name)
    depends_on_it = any(package_of(dep.label) == name for dep in match.deps)
    return bool(package.problem) or (package.has_unknown_sources and depends_on_it)


def _remedy(draft: Draft, match: TargetDeps, item: ResolvedImport) -> str:
    index, module, folder = draft.index, item.resolution.module, parent(item.path)
    top = module.partition(".")[0]
    homes = (join(root, top) for root in index.roots.above(folder))
    if is_protoc_output(f"{module}.py") and index.tree.has_file(proto := _proto_of(module)):
        lacking = "a visible rule for each file that it imports"
        lacking = "gRPC among the workspace's repositories" if module.endswith("_grpc") else lacking
        return f"A target for {proto} needs {lacking}. If some rule builds it already, {_BY_POLICY}"
    if not top or any(home in index.tree.python_folders for home in homes):
        return f"Correct the import. If the module is generated, {_BY_POLICY}"
    if (sibling := join(folder, f"{top}.py")) in index.tree.python_files and sibling != item.path:
        return f"If it means {sibling}, set `sibling_imports = true`; else {_BY_POLICY}"
    if versions := versions_with(top):
        return (
            f"Only Python {versions} has {top} in its standard library. Use a backport, set "
            "`python_version` in buildgen.toml, or guard the import against ImportError."
        )
    known = index.wheels.known_distribution(module, folder)
    wheel = (
        f"the distribution {known}" if known else f"its distribution (a guess: {likely(module)})"
    )
    locks = index.wheels.lock_files(match.target.package, [dep.label for dep in match.deps])
    return f"Add {wheel} to {locks}; or {_BY_POLICY}"


def _proto_of(module: str) -> str:
    return module.removesuffix("_grpc").removesuffix("_pb2").replace(".", "/") + ".proto"
