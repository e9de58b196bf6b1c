"""Finds the files that should get a target, and the package that each belongs in."""

from functools import cache, cached_property
from itertools import takewhile

from buildgen._bazel.glob import glob
from buildgen._bazel.label import absolute, path_of
from buildgen._bazel.rules import Package
from buildgen._findings import Finding
from buildgen._graph.search import reachable
from buildgen._guess.rules import may_be_test
from buildgen._plan.draft import Draft
from buildgen._plan.git_paths import GitPaths
from buildgen._plan.included_inits import init_to_include, is_blank
from buildgen._plan.neighbours import most
from buildgen._plan.problems import report_source
from buildgen._policy.patterns import path_matches
from buildgen._regex import regex
from buildgen._resolve.trail import WORKSPACE, users_of
from buildgen._workspace.paths import ancestors, basename, is_hidden, join, parent, relative

_NOT_IN_LABELS = regex(r"[:\\\0-\x1f\x7f\ud800-\udfff]|(^|/)\.\.\.(/|$)")


class Unowned:
    """Tells new Python files from those that are left out of the build on purpose."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._index = draft.index
        self._folders_held_by = cache(self._find_held_folders)
        self._in_comments = cache(lambda path: set(draft.references.strings_in_comments(path)))
        self._git = GitPaths(draft.index)

    def homes(self) -> dict[str, str]:
        """The package for each new file. It may not exist yet."""
        owners, is_empty = self._index.targets.owners, self._index.is_empty_init
        unowned = [path for path in self._index.sources if path not in owners]
        files = [path for path in unowned if not is_empty(path) and self._wants_target(path)]
        with_code = set(map(parent, files))
        files += [
            path
            for path in unowned
            if is_empty(path)
            and self._takes_empty_init(path, with_code)
            and self._wants_target(path)
        ]
        homes = {folder: self.home(folder) for folder in dict.fromkeys(map(parent, files))}
        found = {path: home for path in files if (home := homes[parent(path)]) is not None}
        if found:
            self._index.trail.read_everything()
        self._index.trail.read(WORKSPACE, map(users_of, unowned))
        return found

    def may_be_listed(self, path: str) -> bool:
        index = self._index
        is_off_limits = index.policies.is_excluded(path) or parent(path) in index.tree.links
        return not (is_off_limits or _NOT_IN_LABELS.search(path))

    def _takes_empty_init(self, path: str, with_code: set[str]) -> bool:
        """People rarely list an empty `__init__.py`. Where they do, a new one gets a target."""
        draft, folder, build_files = self._draft, parent(path), self._index.tree.build_files
        if path == init_to_include(draft, folder) and not is_blank(draft, path):
            return True
        nearest = next((f for f in ancestors(folder) if f in build_files or f in with_code), None)
        if nearest is None or not self._index.targets.owners:
            return True
        home = nearest if nearest in build_files else self.home(nearest)
        if home is None:
            return False
        if draft.is_managed(home) if home in build_files else not draft.neighbours.packages(home):
            return True
        is_in_new_package = home in draft.carried.opened or home not in build_files
        is_new = path in self._index.change.added or (is_in_new_package and nearest in with_code)
        is_new |= folder in draft.carried.opened
        return is_new and draft.neighbours.lists_empty_inits(self.home(folder) or home)

    def _wants_target(self, path: str) -> bool:
        index, folder = self._index, parent(path)
        if not self._draft.scope.covers(path) or self._is_never_built(path):
            return False
        package = index.tree.package_of[folder]
        if package is not None and not self._draft.is_open(package):
            return False
        if index.generated.labels(path[:-3]) or self._is_ignored(path):
            return False
        if self._is_set_aside(path) and path not in self._wanted:
            return False
        if package is not None and self._may_have_unseen_owner(path, package):
            self._report_unseen(path, package)
            return False
        if problem := index.sources[path].problem:
            report_source(self._draft, path, problem)
        return not problem and self._has_usable_name(path)

    def _is_ignored(self, path: str) -> bool:
        """A source distribution holds files that its build made, and that git is told to ignore."""
        if not self._git.is_ignored(path):
            return False
        root = self._index.projects.root(parent(path))
        is_shipped = root is not None and self._index.tree.has_file(join(root, "PKG-INFO"))
        return not (is_shipped and any(self._index.resolver.importers(path)))

    def _is_never_built(self, path: str) -> bool:
        index, folder = self._index, parent(path)
        generate = index.policies.at(folder).generate
        if generate.mode == "off" or not self._draft.is_on("missing-target", folder):
            return True
        if path in index.testing.runner_paths(folder):
            return True
        return is_hidden(path) or folder in index.tree.links or path_matches(generate.skip, path)

    def _has_usable_name(self, path: str) -> bool:
        if _NOT_IN_LABELS.search(path):
            message = f"{path!r} gets no target, as a Bazel label cannot hold its name"
            remedy = "Rename it, or add it to `exclude`."
            self._draft.report(Finding("bad-path", path, 1, message, remedy=remedy))
            return False
        return True

    def _report_unseen(self, path: str, package: str) -> None:
        if self._index.sources[path].has_code:
            build_file = self._draft.package(package).build_file
            message = (
                f"{path} is not checked: a part of {build_file} that cannot be evaluated "
                "may or may not list it"
            )
            remedy = "List it in a plain `srcs`, or add it to `generate.skip`."
            finding = Finding("unseen-source", path, 1, message, subject=build_file, remedy=remedy)
            self._draft.report(finding)

    def _may_have_unseen_owner(self, path: str, package: str) -> bool:
        if self._draft.package(package).has_unknown_sources:
            return True
        # Test macros that are given no `srcs`, and cannot be expanded, mostly take NAME.py.
        rule = self._index.packages.rules(package).get(relative(path, package)[:-3])
        if not (rule and rule.load) or (rule.expansion and rule.expansion.is_whole):
            return False
        return "srcs" not in rule.attrs and may_be_test(rule.symbol)

    def _is_set_aside(self, path: str) -> bool:
        """By policy, or as packaging, data, a template or the source of a disabled rule."""
        if path_matches(self._index.policies.at(parent(path)).generate.skip_until_imported, path):
            return True
        if self._index.tree.is_in_deleted_package(parent(path)):
            return True
        imported = (item.module for item in self._index.sources[path].imports)
        if basename(path) == "setup.py" and "setuptools" in imported:
            return True
        if "." in basename(path)[:-3] and not self._index.sources[path].has_main_guard:
            return True  # such as lit.cfg.py, which cannot be imported
        testing = self._index.testing
        if testing.is_passed_over(path) or self._is_placeholder(path):
            return True
        is_named = path in self._used_as_files or self._is_commented_out(path)
        # A sample is set aside unless it is named as a test. Finding samples takes many parses.
        if is_named != testing.is_named_as_test(path) or basename(path) == "conftest.py":
            return is_named
        return not is_named if path in self._index.data.python_samples else is_named

    def _is_placeholder(self, path: str) -> bool:
        """A file of a pytest project that is named as a test, and has nothing to run so far."""
        index, package = self._index, self._index.tree.package_of[parent(path)]
        if index.projects.root(parent(path)) is None or not index.testing.is_named_as_test(path):
            return False
        is_hand_written = package is not None and not self._draft.is_managed(package)
        if is_hand_written and self._draft.neighbours.targets(package or ""):
            return False
        suite = index.testing.suite(path)
        return not (suite.may_have_tests or suite.acts or suite.has_doctests)

    def _is_commented_out(self, path: str) -> bool:
        if (package := self._index.tree.package_of[parent(path)]) is None:
            return False
        return relative(path, package) in self._in_comments(self._index.tree.build_files[package])

    @cached_property
    def _used_as_files(self) -> set[str]:
        found = set()
        for package in self._index.packages.python.values():
            texts = [] if package.managed else [export.file for export in package.exports]
            for rule in package.rules + package.hidden_rules:
                if (label := f"//{package.name}:{rule.name}") in self._draft.removed:
                    continue
                own = ("srcs", "deps") if label in self._index.targets.by_label else ()
                for attr, held in rule.attrs.items():
                    if attr not in own and (files := [x for x in held.values if x.endswith(".py")]):
                        # A glob of a whole package says nothing of any one file in it.
                        paths = (join(package.name, file) for file in files)
                        has_built = any(map(self._index.targets.owners.__contains__, paths))
                        is_sweep = (rule.symbol == "filegroup" or has_built) and not any(held.lines)
                        texts += [file for file in files if "/" in file] if is_sweep else files
            found |= {path_of(absolute(t, package.name)) for t in texts if t.endswith(".py")}
        return found

    @cached_property
    def _wanted(self) -> set[str]:
        """The unowned files that those which are not set aside import, however indirectly."""
        index, unowned = self._index, self._index.sources.keys() - self._index.targets.owners.keys()

        def imported(path: str) -> list[str]:
            found = (x for _, x in index.resolver.imports_of(path) if not x.chosen)
            return [file for x in found for file in x.files if file in unowned]

        def is_left_out(path: str) -> bool:
            is_skipped = self._is_never_built(path) or index.policies.is_excluded(path)
            return is_skipped or self._is_set_aside(path) or self._is_ignored(path)

        def is_imported_by_built(path: str) -> bool:
            importers = (user for user, x in index.resolver.importers(path) if not x.chosen)
            return any(user not in unowned or not is_left_out(user) for user in importers)

        return set(reachable(filter(is_imported_by_built, unowned), imported))

    def home(self, folder: str) -> str | None:
        """The package for the Python files of a folder. It may not exist yet."""
        package = self._index.tree.package_of[folder]
        if package is not None and (
            package == folder or self._is_built_from_above(folder, package)
        ):
            return package
        tops = takewhile(lambda x: x != (package or ""), ancestors(parent(folder)))
        return self._own_or_enclosing(
            next(filter(self._draft.neighbours.builds_subfolders, tops), folder)
        )

    def home_of_file(self, path: str) -> str | None:
        """How people lay out Python says nothing of other files."""
        return (self.home if path.endswith(".py") else self._own_or_enclosing)(parent(path))

    def may_have_package(self, folder: str) -> bool:
        return self._own_or_enclosing(folder) == folder

    def _own_or_enclosing(self, folder: str) -> str | None:
        package = self._index.tree.package_of[folder]
        if package == folder:
            return folder
        new_file = self._draft.new_build_file(folder)
        if new_file in self._draft.scope.locked:
            return None
        is_possible = self._draft.can_create(new_file)
        if is_possible and (package is None or folder not in self._folders_held_by(package)):
            return folder
        return package

    def _is_built_from_above(self, folder: str, package: str) -> bool:
        """Whether people build the folder above it, or most beside it, from that package."""
        draft, tree = self._draft, self._index.tree
        if not draft.neighbours.builds_subfolders(package):
            return False
        beside = (join(parent(folder), name) for name in tree.subfolders.get(parent(folder), ()))
        others = [x for x in beside if x != folder and x in tree.python_folders]
        return parent(folder) != package or most(x not in tree.build_files for x in others)

    def _find_held_folders(self, name: str) -> set[str]:
        """Subfolders that a BUILD file of their own would cut off from the package's rules."""
        texts = self._paths_named_by(self._draft.package(name))
        paths = {join(name, t.lstrip(":")) for t in texts if not t.startswith(("//", "@"))}
        held = {folder for path in set(map(parent, paths)) for folder in ancestors(path)}
        return held | self._draft.references.folders_reached_in(name)

    def _paths_named_by(self, package: Package) -> set[str]:
        """Every string that could be a path, and what every one that could be a glob matches."""
        rules = package.rules + package.hidden_rules
        texts = set(self._draft.references.strings(package.build_file))
        texts |= {text for rule in rules for held in rule.attrs.values() for text in held.values}
        patterns = {text for text in texts if "*" in text and " " not in text}
        patterns |= {pattern for found in package.globs for pattern in found.include}
        texts |= set(glob(self._index.tree.package_files(package.name), sorted(patterns), ()))
        folders = (text for rule in rules for text in rule.values("data") + rule.values("srcs"))
        return texts | {f"{folder}/." for folder in folders}
