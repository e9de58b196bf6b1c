"""Adds to `data` the files that sources read. A folder's files come through a filegroup."""

import json
import re
from collections.abc import Iterable

from buildgen._bazel.edits import Code, Value
from buildgen._bazel.label import name_of, package_of, short
from buildgen._bazel.rules import Rule
from buildgen._bazel.visibility import Sight
from buildgen._edit.order import string_key
from buildgen._graph.search import by_tail
from buildgen._plan.draft import Draft
from buildgen._plan.git_paths import GitPaths
from buildgen._plan.naming import Names
from buildgen._plan.running.attributes import can_extend
from buildgen._plan.targets.offers import (
    can_offer,
    label_for,
    offer_file,
    open_package,
    package_for,
)
from buildgen._plan.targets.runfiles import Runfiles
from buildgen._resolve.data_files import Data
from buildgen._resolve.targets import Target
from buildgen._workspace.paths import basename, is_within, join, relative

GROUP_SUFFIX = "_files"


def add_data(draft: Draft, names: Names) -> None:
    """Once the deps are settled, since these may bring the files."""
    index, additions = draft.index, _Additions(draft, names)

    def reads(path: str) -> bool:
        return path in additions.runfiles.declared or index.data.may_look_up(path)

    readers = (x for x in draft.targets() if x.is_testonly or any(map(reads, x.sources)))
    targets = [x for x in readers if draft.concerns(x) and additions.runfiles.follows_reads(x)]
    index.data.read_ahead(path for target in targets for path in target.sources)
    for target in targets:
        if draft.is_on("missing-data", target.package):
            # Folders first, as they may hold the single files.
            for data in sorted(additions.runfiles.needs(target), key=lambda x: not x.pattern):
                additions.add(target.label, data)
    for path, users in sorted(additions.file_users.items()):
        offer_file(draft, path, users)


class _Additions:
    def __init__(self, draft: Draft, names: Names) -> None:
        self._draft = draft
        self._index = draft.index
        self._names = names
        self._git = GitPaths(draft.index)
        self.runfiles = Runfiles(draft)
        self.file_users: dict[str, set[str]] = {}

    def add(self, label: str, data: Data) -> None:
        draft, target = self._draft, self._index.targets.by_label[label]
        if not (files := self._index.data.files(data)):
            return
        lacking = [x for x in self.runfiles.lacking(target, files) if not self._git.is_ignored(x)]
        if not (lacking and can_extend(draft, target, "data")):
            return
        by_home = by_tail((package_for(draft, file), file) for file in files)
        for home in sorted({package_for(draft, file) for file in lacking}):
            if not (text := self._entry(target, data, home, by_home[home])):
                continue
            draft.change_list(label, "data", [text])
            if label not in draft.new_rules:
                what = join(data.path, data.pattern)
                message = f"{label} reads {what}, and needs {text} in its data"
                done = f"added {text} to the data of {label}, which reads {what}"
                draft.drift("missing-data", label, message, join(home, text), data.place, done=done)

    def _entry(self, target: Target, data: Data, home: str, files: list[str]) -> str:
        """What names these files of one package; empty if nothing can."""
        draft, package = self._draft, target.package
        is_local_file = home == package and not data.pattern
        group = "" if is_local_file else self._group_with(target, home, files, bool(data.pattern))
        if not group and not can_offer(draft, files[0], package):
            return ""
        if not (group or data.pattern):
            self.file_users.setdefault(data.path, set()).add(package)
            return label_for(draft, data.path, package)
        open_package(draft, home)
        is_for_tests = draft.package(home).default_testonly and not target.is_testonly
        if not group and (is_for_tests or not draft.is_open(home)):
            return ""
        group = group or self._new_group(data, home, files)
        if home == package:
            return f":{name_of(group)}"
        if self._is_hidden(group, package):
            default = draft.package(home).default_visibility
            is_inherited = default and "visibility" not in self._rule(group).attrs
            inherited = (
                [x for x in default.values if "private" not in x]
                if is_inherited and default
                else []
            )
            draft.change_list(group, "visibility", [*inherited, f"//{package}:__pkg__"])
        return short(group)

    def _group_with(self, target: Target, home: str, files: list[str], is_exact: bool) -> str:
        """The smallest filegroup that will do. In managed files none is used for a single file."""
        draft, found = self._draft, []
        package = self._index.packages.get(home)
        if package is None or (not is_exact and draft.is_managed(home)):
            return ""
        for rule in self._index.packages.rules(home).values():
            label = f"//{home}:{rule.name}"
            held = self.runfiles.new_groups.get(label) or self.runfiles.plain_group(label)
            is_fit = held == set(files) if draft.is_managed(home) else held.issuperset(files)
            is_for_tests = rule.text("testonly") == "True" or package.default_testonly
            if is_fit and (target.is_testonly or not is_for_tests) and self._may_see(label, target):
                found.append((len(held), label))
        return min(found, default=(0, ""))[1]

    def _may_see(self, label: str, target: Target) -> bool:
        home, rule = package_of(label), self._rule(label)
        if not self._is_hidden(label, target.package):
            return True
        held = rule.attrs.get("visibility")
        is_plain = held is None or (held.extendable and all("__pkg__" in x for x in held.values))
        is_ours = label in self.runfiles.new_groups or self._draft.is_managed(home)
        return is_ours and is_plain and rule.editable and self._draft.is_open(home)

    def _is_hidden(self, label: str, viewer: str) -> bool:
        return Sight(self._index.packages).is_hidden(label, viewer)  # as it stands by now

    def _rule(self, label: str) -> Rule:
        return self._index.packages.rules(package_of(label))[name_of(label)]

    def _new_group(self, data: Data, home: str, files: list[str]) -> str:
        folder = relative(data.path, home) if is_within(data.path, home) else ""
        words = re.findall(r"[A-Za-z0-9]+", f"{folder or basename(home)} {data.pattern}")
        name = self._names.claim(home, "_".join(words or ["root"]) + GROUP_SUFFIX, "library")
        attrs: dict[str, Value] = {
            "srcs": _glob(join(folder, data.pattern), self._excludes(data, folder))
        }
        label = self._draft.add_rule(home, Rule(name, "filegroup", "", "filegroup", 1, {}), attrs)
        self.runfiles.new_groups[label] = set(files)
        message = f"{join(data.path, data.pattern)} needs the filegroup {label}"
        done = f"added the filegroup {label} for {join(data.path, data.pattern)}"
        self._draft.drift("missing-data", label, message, data.path, data.place, done=done)
        return label

    def _excludes(self, data: Data, folder: str) -> list[str]:
        patterns = self._index.data.excludes(data)
        return [x for x in patterns if not (folder and x.startswith("BUILD"))]


def _glob(pattern: str, excludes: list[str]) -> Code:
    """As buildifier lays it out. It may be empty, so that deleting the files breaks no package."""
    arguments = [_list([pattern]), "allow_empty = True"]
    arguments += [f"exclude = {_list(sorted(excludes, key=string_key))}"] * bool(excludes)
    return Code("glob(\n" + "".join(f"        {x},\n" for x in arguments) + "    )")


def _list(texts: Iterable[str]) -> str:
    quoted = [json.dumps(text, ensure_ascii=False) for text in texts]
    if len(quoted) == 1:
        return f"[{quoted[0]}]"
    return "[\n" + "".join(f"            {x},\n" for x in quoted) + "        ]"
