"""Random Python projects, and a judge of their BUILD files that shares no code with buildgen."""

import graphlib
import posixpath
from dataclasses import dataclass, field

FOLDERS = ("app", "app/core", "app/core/deep", "app/ui", "lib", "lib/io")
STEMS = ("__init__", "a", "b", "c", "core", "io", "app", "a_lib", "tool")
GUARD = 'if __name__ == "__main__":\n    pass\n'
FORMS = ("import {}\n", "def late():\n    import {}\n")


@dataclass
class Project:
    """The imports of each file. A file called `tool.py` is a script."""

    imports: dict[str, dict[str, str]] = field(default_factory=dict)

    def change(self, rng):
        """Add, delete or move a file, or add or remove an import. Imports follow a moved file."""
        paths = sorted(self.imports)
        new = f"{rng.choice(FOLDERS)}/{rng.choice(STEMS)}.py"
        action = rng.choices(["add", "delete", "move", "import", "unimport"], [3, 1, 1, 5, 2])[0]
        if action == "add" or len(paths) < 2:
            if self._is_free(new):
                self.imports[new] = {}
            return
        path, other = rng.sample(paths, 2)
        if action == "import":
            self.imports[path][other] = rng.choice(FORMS)
        elif action == "unimport" and self.imports[path]:
            del self.imports[path][rng.choice(sorted(self.imports[path]))]
        elif action == "delete":
            self._rename(path, None)
        elif action == "move" and self._is_free(new):
            self._rename(path, new)

    def _is_free(self, path):
        return path not in self.imports and path.removesuffix(".py") not in FOLDERS

    def _rename(self, old, new):
        for table in (*self.imports.values(), self.imports):
            if old in table:
                value = table.pop(old)
                if new:
                    table[new] = value

    def write(self, workspace):
        old = {path: None for path in workspace.contents() if path.endswith(".py")}
        workspace.write(old | {path: self._text(path) for path in self.imports})

    def _text(self, path):
        lines = [form.format(_module(other)) for other, form in self.imports[path].items()]
        return "".join(["VALUE = 1\n", *lines, GUARD if path.endswith("/tool.py") else ""])

    def needs(self, path):
        """What it imports, and the `__init__.py` files above it."""
        inits = (p for p in self.imports if p.endswith("/__init__.py"))
        parents = {init for init in inits if path.startswith(init.removesuffix("__init__.py"))}
        return (set(self.imports[path]) | parents) - {path}

    def cycle(self, path):
        return {path} | {other for other in self._reach(path) if path in self._reach(other)}

    def _reach(self, path):
        found = list(self.needs(path))
        for other in found:
            found += self.needs(other).difference(found)
        return found


def judge(workspace, project, *, mode):
    """Every file is built, deps are just what imports need and visible, and there is no cycle."""
    rules = all_rules(workspace)
    libraries = [label for label, rule in rules.items() if rule["kind"] == "py_library"]
    library_of = {path: label for label in libraries for path in rules[label]["files"]}
    assert len(library_of) == sum(len(rules[label]["files"]) for label in libraries)
    assert {path for rule in rules.values() for path in rule["files"]} == set(project.imports)
    graphlib.TopologicalSorter({label: rule["deps"] for label, rule in rules.items()}).prepare()
    for label, rule in rules.items():
        needed = {library_of[other] for path in rule["files"] for other in project.needs(path)}
        assert rule["deps"] == needed - {label}, label
        users = {_package(user) for user, other in rules.items() if label in other["deps"]}
        expected = {f"//{user}:__pkg__" for user in users - {_package(label)}}
        assert set(rule.get("visibility", ())) == expected, label
        if mode == "file" and label in libraries:
            assert rule["files"] == project.cycle(min(rule["files"])), label


def all_rules(workspace):
    found = {}
    for path in workspace.root.rglob("BUILD.bazel"):
        package = path.parent.relative_to(workspace.root).as_posix()
        for name, rule in workspace.rules(package).items():
            sources = (_absolute(text, package) for text in rule["srcs"])
            files = {label[2:].replace(":", "/") for label in sources}
            deps = {_absolute(text, package) for text in rule.get("deps", ())}
            found[f"//{package}:{name}"] = rule | {"files": files, "deps": deps}
    return found


def _module(path):
    return path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")


def _package(label):
    return label[2:].partition(":")[0]


def _absolute(text, package):
    if not text.startswith("//"):
        return f"//{package}:{text.lstrip(':')}"
    return text if ":" in text else f"{text}:{posixpath.basename(text)}"
