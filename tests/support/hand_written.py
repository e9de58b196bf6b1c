"""A tree that people keep by hand, random moves in it, and a check that nothing is lost."""

import ast
import posixpath
import random
import re
import shutil

from support.git import git

_RULE = re.compile(r'^(py_\w+)\(\n    name = "(.*)",\n((?:.+\n)*?)\)\n', re.MULTILINE)
_PUBLIC = '\npackage(default_visibility = ["//visibility:public"])\n'


class HandWritten:
    """Takes over the BUILD files of a first sync, and gives each target attributes of its own.

    A target is known by a tag. What it should hold is read back without buildgen's help.
    """

    def __init__(self, root, seed):
        self._root = root
        self._random = random.Random(seed)
        self.sources = {}
        """The first source of each target, by its number."""
        self._kinds = {}
        for build_file in sorted(root.rglob("BUILD.bazel")):
            self._take_over(build_file)
        git(root, "init", "--template=")
        self.commit()

    def _take_over(self, build_file):
        text = build_file.read_text().removeprefix("# buildgen: managed\n\n")
        text = re.sub(r"    visibility = \[[^]]*\],\n", "", text)
        text = re.sub(r"(\A(?:load.*\n)*)", rf"\1{_PUBLIC}", text)
        extras = []
        text = _RULE.sub(lambda rule: self._decorated(build_file.parent, rule, extras), text)
        build_file.write_text("\n".join([text, *extras]))

    def _decorated(self, folder, rule, extras):
        kind, name, body = rule.groups()
        source = re.search(r'    srcs = \["([^"/]*)"\],\n', body)
        if not (source and _has_code(folder / source[1])):
            return rule[0]
        number = len(self.sources)
        self.sources[number], self._kinds[number] = folder / source[1], kind
        (folder / f"table_{number}.csv").write_text(f"row {number}\n")
        extras.append(f'py_library(\n    name = "plugin_{number}",\n)\n')
        extras.append(f'filegroup(\n    name = "bundle_{number}",\n    srcs = [":{name}"],\n)\n')
        if kind != "py_test" and "testonly" in body:
            extras[-1] = extras[-1].replace("    srcs", "    testonly = True,\n    srcs")
        if kind == "py_test":
            extras[-1] = (
                f'test_suite(\n    name = "bundle_{number}",\n    tests = [":{name}"],\n)\n'
            )
            body += f'    size = "large",\n    shard_count = {number % 40 + 2},\n'
        deps = re.search(r"    deps = \[([^]]*)\],\n", body)
        held = "".join(f"        {x},\n" for x in re.findall(r'"[^"]*"', deps[1] if deps else ""))
        body = body.replace(deps[0], "") if deps else body
        body += f'    data = ["table_{number}.csv"],\n    tags = ["number_{number}"],\n'
        body += f'    deps = [\n        ":plugin_{number}",  # keep\n{held}    ],\n'
        return f'# About number {number}.\n{kind}(\n    name = "{name}",\n{body})\n'

    def commit(self):
        git(self._root, "add", "--all")
        git(self._root, "commit", "--allow-empty", "--message", "Change files")

    def change(self):
        """Half of the moves are staged, as by `git mv`, and some are committed before the sync."""
        changes = [self.rename_file, self.move_file, self.move_folder, self.move_all_but_build]
        change = self._random.choices([*changes, self.delete_file], [3, 4, 2, 1, 0.5])[0]
        path = self._random.choice(sorted(self.sources.values()))
        change(path)
        if (chance := self._random.random()) < 0.2:
            self.commit()
        elif chance < 0.6:
            git(self._root, "add", "--all")
        return f"{change.__name__} {path.relative_to(self._root)}"

    def rename_file(self, path):
        self._move(path, path.with_name(self._new_name(path)))

    def move_file(self, path):
        folder = self._random.choice(sorted(self.sources.values())).parent
        folder = folder / self._word() if self._random.random() < 0.3 else folder
        keeps_name = self._random.random() < 0.5 and not (folder / path.name).exists()
        self._move(path, folder / (path.name if keeps_name else self._new_name(path)))

    def move_folder(self, path):
        if path.parent != self._root:
            self._move(path.parent, self._new_folder(path.parent))

    def move_all_but_build(self, path):
        folder, new = path.parent, self._new_folder(path.parent)
        for file in sorted(folder.iterdir()) if folder != self._root else ():
            if file.is_file() and file.name != "BUILD.bazel":
                self._move(file, new / file.name)

    def delete_file(self, path):
        if len(set(self.sources.values())) > 1:
            path.unlink()
            self.sources = {n: source for n, source in self.sources.items() if source != path}

    def _word(self):
        return f"new_{self._random.randrange(10**6)}"

    def _new_name(self, path):
        return f"test_{self._word()}.py" if "test" in path.name else f"{self._word()}.py"

    def _new_folder(self, folder):
        others = (x.parent for x in self.sources.values() if not x.is_relative_to(folder))
        return self._random.choice([self._root, *sorted(others)]) / self._word()

    def _move(self, old, new):
        new.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(old, new)
        for number, source in self.sources.items():
            if source.is_relative_to(old):
                self.sources[number] = new / source.relative_to(old)

    def losses(self):
        rules = dict(self._rules())
        labels = {tag: label for label, rule in rules.items() for tag in rule.get("tags", ())}
        names = {label.partition(":")[2]: label for label in rules}
        for number, source in self.sources.items():
            label = labels.get(f"number_{number}", "")
            if (rule := rules.get(label)) is None:
                yield f"the target of {source}"
                continue
            bundle, kind = rules[names[f"bundle_{number}"]], self._kinds[number]
            [table] = map(self._file, rule["data"])
            holds = {
                "kind": rule["kind"] == kind,
                "source": source in map(self._file, rule["srcs"]),
                "data": table.is_file() and table.read_text() == f"row {number}\n",
                "kept dep": names[f"plugin_{number}"] in rule["deps"],
                "keep mark": f'plugin_{number}",  # keep' in rule["text"],
                "comment": f"# About number {number}.\n" in rule["text"],
                "reference": bundle.get("srcs", bundle.get("tests")) == [label],
                "size": kind != "py_test" or rule.get("size") == "large",
                "shard count": kind != "py_test" or rule.get("shard_count") == number % 40 + 2,
            }
            yield from (f"the {what} of {label}" for what, is_held in holds.items() if not is_held)

    def _file(self, label):
        return self._root / posixpath.join(*label[2:].split(":"))

    def _rules(self):
        for path in self._root.rglob("BUILD.bazel"):
            package, text = "/".join(path.parent.relative_to(self._root).parts), path.read_text()
            lines = text.splitlines(keepends=True)
            for node in ast.parse(text).body:
                rule = {x.arg: ast.literal_eval(x.value) for x in node.value.keywords}
                for attr in rule.keys() & {"srcs", "data", "deps", "tests"}:
                    rule[attr] = [_in_full(label, package) for label in rule[attr]]
                rule["kind"] = node.value.func.id
                rule["text"] = "".join(lines[max(node.lineno - 2, 0) : node.end_lineno])
                yield f"//{package}:{rule.get('name')}", rule


def _has_code(path):
    """Nothing shows where a file without any has gone."""
    return any(x.strip() and not x.startswith("#") for x in path.read_text("utf-8").splitlines())


def _in_full(label, package):
    if not label.startswith("//"):
        return f"//{package}:{label.lstrip(':')}"
    return label if ":" in label else f"{label}:{label.rpartition('/')[2]}"
