"""Makes small workspaces, and runs buildgen on them in this process."""

import ast
import contextlib
import json
import textwrap
from dataclasses import dataclass
from pathlib import Path

from click.testing import CliRunner

from buildgen._cli.main import cli

MODULE = 'bazel_dep(name = "rules_python", version = "1.6.0")\n'
LOAD = 'load("@rules_python//python:defs.bzl", "py_binary", "py_library", "py_test")\n'
PUBLIC = 'package(default_visibility = ["//visibility:public"])\n'


def rule(name, *deps, kind="py_library", **attrs):
    """The text of a rule. Its source is NAME.py unless `srcs` says otherwise."""
    attrs = {"name": name, "srcs": [f"{name}.py"], **attrs} | ({"deps": deps} if deps else {})
    values = {k: repr(v) if isinstance(v, bool) else json.dumps(v) for k, v in attrs.items()}
    return f"{kind}(\n" + "".join(f"    {k} = {v},\n" for k, v in values.items()) + ")\n"


def build_file(*rules, public=True):
    return "\n".join([LOAD, *[PUBLIC] * public, *rules])


@dataclass
class Workspace:
    root: Path

    @classmethod
    def create(cls, root):
        return cls(root).write({"MODULE.bazel": MODULE})

    def write(self, files):
        """Text is dedented, bytes are written as they are, and None deletes the file."""
        for name, content in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if content is None:
                path.unlink()
            elif isinstance(content, bytes):
                path.write_bytes(content)
            else:
                path.write_bytes(textwrap.dedent(content).lstrip("\n").encode())
        return self

    def read(self, name):
        return (self.root / name).read_bytes().decode()

    def contents(self):
        paths = (p for p in self.root.rglob("*") if p.is_file() and ".git" not in p.parts)
        return {path.relative_to(self.root).as_posix(): path.read_bytes() for path in paths}

    def run(self, *arguments):
        """The result has `exit_code`, `stdout`, `stderr` and, for both, `output`."""
        with contextlib.chdir(self.root):
            return CliRunner().invoke(cli, arguments, catch_exceptions=False)

    def findings(self, *arguments):
        return json.loads(self.run("check", "--format", "json", *arguments).stdout)["findings"]

    def codes(self, *arguments):
        return sorted(finding["code"] for finding in self.findings(*arguments))

    def sync(self, *arguments, status=0):
        """Sync, and confirm that a second sync and a check find nothing more to do."""
        result = self.run("sync", *arguments)
        assert result.exit_code == status, result.output
        synced = self.contents()
        assert self.run("sync", *arguments).exit_code == status
        assert self.contents() == synced
        assert [f for f in self.findings(*arguments) if f["fixable"]] == []
        return result

    def rules(self, package=""):
        """Kind and literal attributes by name, read without buildgen's help."""
        folder = self.root / package
        path = next(p for p in (folder / "BUILD.bazel", folder / "BUILD") if p.is_file())
        found = {}
        for statement in ast.parse(path.read_bytes()).body:
            if isinstance(call := getattr(statement, "value", None), ast.Call):
                attrs = {keyword.arg: _value(keyword.value) for keyword in call.keywords}
                if "name" in attrs:
                    found[attrs["name"]] = {"kind": ast.unparse(call.func), **attrs}
        return found

    def attr(self, label, name):
        package, _, target = label[2:].partition(":")
        return self.rules(package)[target].get(name, [])

    def deps(self, label):
        return self.attr(label, "deps")


def _value(node):
    if isinstance(node, ast.List):
        return [_value(element) for element in node.elts]
    return node.value if isinstance(node, ast.Constant) else ast.unparse(node)
