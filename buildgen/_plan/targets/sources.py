"""Changes the `srcs` of targets, and the exports that a file of another package needs."""

from collections.abc import Iterable

from buildgen._bazel.edits import AddExport, RemoveExport
from buildgen._bazel.label import PRIVATE, absolute, is_external, package_of, path_of
from buildgen._bazel.rules import Export
from buildgen._bazel.visibility import grants
from buildgen._plan.draft import Draft
from buildgen._resolve.targets import Target
from buildgen._workspace.paths import relative


def files_in(target: Target, attr: str) -> list[str]:
    labels = (absolute(text, target.package) for text in target.rule.values(attr))
    return [path_of(label) for label in labels if not is_external(label)]


def listed_files(target: Target, attr: str = "srcs") -> dict[str, tuple[str, int]]:
    """The files that can be taken out of an attribute, each with its text and line."""
    held = target.rule.attrs.get(attr)
    if held is None or held.keep or target.rule.keep:
        return {}
    return {
        path_of(absolute(text, target.package)): (text, line)
        for text, line in zip(held.values, held.lines, strict=True)
        if line and text not in held.kept and not is_external(absolute(text, ""))
    }


def main_file(target: Target) -> str:
    """Empty for a library."""
    if target.role == "library":
        return ""
    return path_of(absolute(target.rule.text("main") or f"{target.rule.name}.py", target.package))


def spell_files(draft: Draft, package: str, paths: Iterable[str]) -> tuple[str, ...]:
    """How `package` names these files. Those of other packages are exported to it."""
    texts = []
    for path in paths:
        home = draft.home_of(path)
        name = relative(path, home)
        if home == package:
            texts.append(f":{name}" if name.startswith("@") else name)
        else:
            texts.append(f"//{home}:{name}")
            export_to(draft, path, [package])
    return tuple(texts)


def is_out_of_reach(draft: Draft, target: Target, path: str, text: str) -> bool:
    """Whether a BUILD file has come, gone or lost an export since a target listed this file."""
    home = draft.home_of(path)
    if not (draft.index.packages.get(home) and draft.is_open(home)):
        return False
    if package_of(absolute(text, target.package)) != home:
        return True
    if home == target.package or path in draft.exported or not draft.is_managed(home):
        return False
    return export_of(draft, path) is None


def add_files(draft: Draft, label: str, paths: list[str]) -> None:
    draft.change_list(label, "srcs", add=spell_files(draft, package_of(label), paths))
    add_stubs(draft, label, paths)


def add_stubs(draft: Draft, label: str, paths: Iterable[str]) -> list[str]:
    """List the `.pyi` files beside these sources where the macro takes them, and return them."""
    stubs = [f"{path}i" for path in paths if f"{path}i" in draft.index.tree.stub_files]
    if not stubs:
        return []
    target = draft.index.targets.by_label[label]
    if not _takes_stubs(draft, target):
        return []
    listed = {path for attr in ("pyi_srcs", "srcs", "data") for path in files_in(target, attr)}
    stubs = [stub for stub in stubs if stub not in listed]
    draft.change_list(label, "pyi_srcs", add=spell_files(draft, target.package, stubs))
    return stubs


def remove_files(draft: Draft, label: str, paths: Iterable[str]) -> None:
    """Take files out of `srcs`, and their stubs out of `pyi_srcs`."""
    target = draft.index.targets.by_label[label]
    wanted = {name for path in paths for name in (path, f"{path}i")}
    for attr in ("srcs", "pyi_srcs"):
        leaving = {path: x[0] for path, x in listed_files(target, attr).items() if path in wanted}
        draft.change_list(label, attr, remove=leaving.values())
        for path in leaving:
            if draft.home_of(path) != target.package:
                draft.released.add(path)
            if path.endswith(".pyi"):
                draft.overlay.remove_stub(label, path)


def withdraw_exports(draft: Draft) -> None:
    """Stop exporting the files that no target of another package lists any more."""
    index = draft.index
    for path in sorted(draft.released - draft.exported):
        home = draft.home_of(path)
        if not (index.packages.get(home) and draft.is_open(home)):
            continue
        export = export_of(draft, path)
        if export is None or not export.editable:
            continue
        is_used = any(owner.package != home for owner in index.targets.owning(path))
        if not index.tree.has_file(path) or (_is_ours(draft, home, export) and not is_used):
            draft.edit_file(home, RemoveExport(export.file))
            if not index.tree.has_file(path):
                _report_export(draft, home, path)


def _report_export(draft: Draft, home: str, path: str) -> None:
    message = f"{path} is exported, but does not exist"
    done = f"removed the export of {path}, as it is gone"
    draft.file_drift("deleted-source", home, message, path, done=done)


def _takes_stubs(draft: Draft, target: Target) -> bool:
    if not draft.policy(target.package).generate.pyi_srcs:
        return False
    if held := target.rule.attrs.get("pyi_srcs"):
        return held.complete and held.extendable and not held.keep
    return draft.index.macros.takes_pyi_srcs(target.macro)


def export_to(draft: Draft, path: str, packages: Iterable[str], *, renamed_from: str = "") -> None:
    """An export under the old name is respelled before these edits apply."""
    draft.exported.add(path)
    home, export = draft.home_of(path), export_of(draft, renamed_from or path)
    visibility = [f"//{x}:__pkg__" for x in packages if not _is_exported_to(draft, home, export, x)]
    if not visibility or (export and not export.editable):
        return
    if export:
        draft.edit_file(home, RemoveExport(relative(path, home)))
        if not _is_ours(draft, home, export):
            visibility += [entry for entry in export.visibility or () if entry != PRIVATE]
    draft.edit_file(home, AddExport(relative(path, home), tuple(sorted(visibility))))


def _is_exported_to(draft: Draft, home: str, export: Export | None, package: str) -> bool:
    if export is None:
        return False
    if export.visibility is None:
        return True
    return grants(draft.index.packages, export.visibility, home, package) is not False


def export_of(draft: Draft, path: str) -> Export | None:
    home = draft.home_of(path)
    name = relative(path, home)
    return next((export for export in draft.package(home).exports if export.file == name), None)


def _is_ours(draft: Draft, home: str, export: Export) -> bool:
    visibility = export.visibility or ()
    return draft.is_managed(home) and len(visibility) == 1 and visibility[0].endswith(":__pkg__")
