"""Changes the `srcs` of targets, and the exports that a file of another package needs."""

from collections.abc import Iterable

from buildgen._bazel.edits import AddExport, RemoveExport
from buildgen._bazel.label import absolute, package_of, path_of, short
from buildgen._bazel.rules import Export
from buildgen._plan.draft import Draft
from buildgen._resolve.targets import Target
from buildgen._workspace.paths import ancestors, parent, relative


def home_of(draft: Draft, path: str) -> str:
    """The package of a file, counting those that the plan creates."""
    packages, existing = draft.index.packages.python, draft.index.tree.build_files
    return next((f for f in ancestors(parent(path)) if f in packages or f in existing), "")


def listed_files(target: Target, attr: str = "srcs") -> dict[str, tuple[str, int]]:
    """The text and line of each file that can be taken out of an attribute."""
    held = target.rule.attrs.get(attr)
    if held is None or held.keep or target.rule.keep:
        return {}
    return {
        path_of(absolute(text, target.package)): (text, line)
        for text, line in zip(held.values, held.lines, strict=True)
        if line and text not in held.kept
    }


def spell_files(draft: Draft, package: str, paths: Iterable[str]) -> tuple[str, ...]:
    """How `package` names these files. Those of other packages are exported to it."""
    texts = []
    for path in paths:
        home = home_of(draft, path)
        name = relative(path, home)
        if home == package:
            texts.append(f":{name}" if name.startswith("@") else name)
            continue
        texts.append(short(f"//{home}:{name}"))
        export = _export(draft, home, name)
        if export is None or _is_ours(export):
            if export:
                draft.edit_file(home, RemoveExport(name))
            draft.edit_file(home, AddExport(name, (f"//{package}:__pkg__",)))
            draft.exported.add(path)
    return tuple(texts)


def add_files(draft: Draft, label: str, paths: list[str]) -> None:
    draft.change_list(label, "srcs", add=spell_files(draft, package_of(label), paths))
    add_stubs(draft, label, paths)


def add_stubs(draft: Draft, label: str, paths: Iterable[str]) -> list[str]:
    """List the `.pyi` files beside these sources where the macro takes them, and return them."""
    stubs = [f"{path}i" for path in paths if f"{path}i" in draft.index.tree.stub_files]
    if not stubs:
        return []
    target = draft.index.targets.by_label[label]
    held = target.rule.attrs.get("pyi_srcs")
    is_accepted = held.complete if held else draft.index.macros.takes_pyi_srcs(target.macro)
    if not (is_accepted and draft.policy(target.package).generate.pyi_srcs):
        return []
    listed = {path_of(absolute(text, target.package)) for text in target.rule.values("pyi_srcs")}
    stubs = [stub for stub in stubs if stub not in listed]
    draft.change_list(label, "pyi_srcs", add=spell_files(draft, target.package, stubs))
    return stubs


def remove_files(draft: Draft, label: str, paths: Iterable[str]) -> None:
    """Take files out of `srcs`, and their stubs out of `pyi_srcs`."""
    target = draft.index.targets.by_label[label]
    wanted = {name for path in paths for name in (path, f"{path}i")}
    for attr in ("srcs", "pyi_srcs"):
        listed = {
            path: text for path, (text, _) in listed_files(target, attr).items() if path in wanted
        }
        draft.change_list(label, attr, remove=listed.values())
        draft.released.update(path for path in listed if home_of(draft, path) != target.package)


def withdraw_exports(draft: Draft) -> None:
    """Stop exporting the files that no target of another package lists any more."""
    for path in sorted(draft.released - draft.exported):
        home = home_of(draft, path)
        if not (draft.index.packages.get(home) and draft.is_open(home)):
            continue
        export = _export(draft, home, relative(path, home))
        is_used = any(owner.package != home for owner in draft.index.targets.owning(path))
        is_gone = not draft.index.tree.has_file(path)
        if export and _is_ours(export) and not is_used and (is_gone or draft.is_managed(home)):
            draft.edit_file(home, RemoveExport(export.file))


def _export(draft: Draft, package: str, name: str) -> Export | None:
    return next((item for item in draft.package(package).exports if item.file == name), None)


def _is_ours(export: Export) -> bool:
    visibility = export.visibility or ()
    return export.editable and len(visibility) == 1 and visibility[0].endswith(":__pkg__")
