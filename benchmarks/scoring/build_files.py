"""Reads the rules of a workspace with `ast`. Only what is written out counts: no macro is run."""

import ast
import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import lru_cache
from pathlib import Path

BUILD_NAMES = ("BUILD.bazel", "BUILD")
ROOT_MARKERS = ("MODULE.bazel", "REPO.bazel", "WORKSPACE", "WORKSPACE.bazel")
DEPS_ATTRS = ("deps", "pyi_deps", "additional_deps")
_PYTHON_KIND = re.compile(r"(^|_)py")
_CODE_KIND = re.compile(r"(library|binary|tests?)$")


@dataclass(frozen=True)
class Rule:
    """A call with a literal name, at the top of a BUILD file."""

    label: str
    kind: str
    attrs: dict[str, ast.expr]
    deps: dict[ast.expr, str]
    """Each element of a list of deps, in a `select` too, with its label in full form."""
    sources: frozenset[str]
    """The Python files of a Python target. Any other rule has none."""
    absent: frozenset[str]
    """The Python files that it lists in vain, or that are generated."""
    is_complete: bool
    """True if `sources` is all that it holds."""

    @property
    def package(self) -> str:
        return self.label[2:].partition(":")[0]


class Workspace:
    """A reading of the BUILD files below a folder. Later changes to them do not show in it."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.build_files: dict[str, str] = {}
        """The path of each, by its package."""
        self.python_files: set[str] = set()
        self._package_files: dict[str, list[str]] = defaultdict(list)
        self._walk()
        self.texts = {path: (root / path).read_bytes() for path in self.build_files.values()}
        self.rules = {x.label: x for package in self.build_files for x in self._read(package)}
        self.targets = {label: rule for label, rule in self.rules.items() if rule.sources}
        self.owners: dict[str, set[str]] = defaultdict(set)
        for target in self.targets.values():
            for path in target.sources:
                self.owners[path].add(target.label)

    def deps(self, label: str) -> set[str]:
        rule = self.rules.get(label)
        return set(map(self.actual, rule.deps.values())) if rule else set()

    def actual(self, label: str) -> str:
        """What a label comes down to, through any aliases."""
        seen = set()
        while (rule := self.rules.get(label)) and rule.kind == "alias" and label not in seen:
            seen.add(label)
            if text := _string(rule.attrs.get("actual")):
                label = full_label(text, rule.package)
        return label

    def _walk(self) -> None:
        listing = self.root / ".bazelignore"
        lines = listing.read_text("utf-8-sig").splitlines() if listing.is_file() else []
        ignored = {".git", *(line.strip().rstrip("/") for line in lines if line.strip())}
        package_of: dict[str, str] = {}
        for place, folders, names in os.walk(self.root):
            folder = "/".join(Path(place).relative_to(self.root).parts)
            folders.sort()
            if folder in ignored or (folder and any(x in names for x in ROOT_MARKERS)):
                folders.clear()
                continue
            package = package_of.get(posixpath.dirname(folder), "")
            if name := next((x for x in BUILD_NAMES if x in names), None):
                package = folder
                if not Path(place, name).is_symlink():  # an edit would reach outside the copy
                    self.build_files[folder] = posixpath.join(folder, name)
            package_of[folder] = package
            paths = [posixpath.join(folder, x) for x in names if x.endswith(".py")]
            self.python_files.update(paths)
            self._package_files[package] += paths

    def _read(self, package: str) -> Iterator[Rule]:
        module = parsed(self.texts[self.build_files[package]])
        calls = [x.value for x in module.body if isinstance(x, ast.Expr)] if module else []
        calls = [x for x in calls if isinstance(x, ast.Call)]
        loaded = (_string(x.args[0]) for x in calls if _function(x) == "load" and x.args)
        hub = next((x.partition("//")[0] for x in loaded if x.endswith(":requirements.bzl")), "@")
        for call in calls:
            attrs = {keyword.arg: keyword.value for keyword in call.keywords if keyword.arg}
            if name := _string(attrs.get("name")):
                kind = _function(call)
                deps = {
                    node: label
                    for attr in DEPS_ATTRS
                    for node in _list_elements(attrs.get(attr))
                    if (label := _dep_label(node, package, hub))
                }
                listed, is_complete = self._sources(package, name, kind, attrs.get("srcs"))
                sources, absent = listed & self.python_files, listed - self.python_files
                is_complete = is_complete and not absent
                yield Rule(f"//{package}:{name}", kind, attrs, deps, sources, absent, is_complete)

    def _sources(
        self, package: str, name: str, kind: str, srcs: ast.expr | None
    ) -> tuple[frozenset[str], bool]:
        files = self._package_files[package]
        if srcs is None:  # some macros find their source by the name
            named = [x for x in files if posixpath.basename(x) == f"{name}.py"]
            is_found = len(named) == 1 and _PYTHON_KIND.search(kind) and kind.endswith("test")
            return frozenset(named if is_found else ()), bool(is_found)
        if not (_PYTHON_KIND.search(kind) or _CODE_KIND.search(kind)):
            return frozenset(), False
        texts: list[str] = []
        for operand in operands(srcs):
            if isinstance(operand, ast.List):
                texts += map(_string, operand.elts)
            elif _function(operand) == "glob":
                texts += _globbed(operand, [x[len(package) :].lstrip("/") for x in files])
            else:
                texts.append("")
        labels = [full_label(x, package) for x in texts if x.endswith(".py")]
        paths = [x[2:].replace(":", "/").lstrip("/") for x in labels if x.startswith("//")]
        return frozenset(paths), len(paths) == len(texts)


@lru_cache(maxsize=4096)
def parsed(text: bytes) -> ast.Module | None:
    try:
        return ast.parse(text)
    except (SyntaxError, ValueError):
        return None


def full_label(text: str, package: str) -> str:
    """One form for the spellings of a label, and of a wheel in a hub."""
    text = text.removeprefix("@") if text.startswith("@//") else text
    if not text.startswith(("//", "@")):
        return f"//{package}:{text.removeprefix(':')}"
    if "//" not in text:
        return f"{text}//:{text.lstrip('@')}"
    head, _, name = text.partition(":")
    last = head.rpartition("/")[2]
    return f"{head}:{last if not name or (name == 'pkg' and last and text[0] == '@') else name}"


def operands(node: ast.expr | None) -> list[ast.expr]:
    if isinstance(node, ast.BinOp):
        return operands(node.left) + operands(node.right)
    return [node] if node else []


def strings(node: ast.expr | None) -> list[str]:
    return list(filter(None, map(_string, _list_elements(node))))


def _list_elements(node: ast.expr | None) -> Iterator[ast.expr]:
    for operand in operands(node):
        if isinstance(operand, ast.List):
            yield from operand.elts
        elif isinstance(operand, ast.Call) and _function(operand) == "select" and operand.args:
            for branch in getattr(operand.args[0], "values", ()):
                yield from _list_elements(branch)


def _dep_label(node: ast.expr, package: str, hub: str) -> str:
    if isinstance(node, ast.Call) and _function(node) == "requirement" and node.args:
        name = re.sub(r"[-_.]+", "_", _string(node.args[0])).lower()
        return name and f"{hub}//{name}:{name}"
    return _string(node) and full_label(_string(node), package)


def _globbed(call: ast.Call, names: list[str]) -> list[str]:
    arguments = dict(zip(("include", "exclude"), call.args, strict=False))
    arguments |= {keyword.arg: keyword.value for keyword in call.keywords if keyword.arg}

    def is_in(argument: str, name: str) -> bool:
        patterns = strings(arguments.get(argument))
        return any(_matches(name.split("/"), pattern.split("/")) for pattern in patterns)

    return [name for name in names if is_in("include", name) and not is_in("exclude", name)]


def _matches(parts: list[str], pattern: list[str]) -> bool:
    if pattern[:1] == ["**"]:
        return any(_matches(parts[skipped:], pattern[1:]) for skipped in range(len(parts) + 1))
    if not (parts and pattern):
        return parts == pattern
    return fnmatchcase(parts[0], pattern[0]) and _matches(parts[1:], pattern[1:])


def _function(node: ast.expr) -> str:
    return ast.unparse(node.func) if isinstance(node, ast.Call) else ""


def _string(node: ast.expr | None) -> str:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""
