"""Workspaces for `buildgen init` to learn from."""

import tomllib

from support.workspace import build_file, rule


def learned(workspace):
    result = workspace.run("init")
    assert result.exit_code == 0, result.output
    return tomllib.loads(workspace.read("buildgen.toml"))


def importers(workspace, count, source, *deps, folder="app", before="", **attrs):
    rules = [rule(f"m{n}", *deps, **attrs) for n in range(count)]
    workspace.write({f"{folder}/m{n}.py": source for n in range(count)})
    return workspace.write({f"{folder}/BUILD": build_file(before, *rules)})


def library(workspace, *rules, names=("a", "b")):
    workspace.write({f"lib/{name}.py": "X = 1" for name in names})
    return workspace.write({"lib/BUILD": build_file(*map(rule, names), *rules)})
