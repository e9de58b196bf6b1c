"""Small random workspaces in which imports, deps and policy disagree in every way at once."""

import json
import random

from support.workspace import LOAD, PUBLIC, rule

PACKAGES = ("a", "b", "c", "a/deep")
STEMS = ("one", "two", "three", "four")
FORMS = (
    *["import {}\n"] * 5,
    "def late():\n    import {}\n",
    "if TYPE_CHECKING:\n    import {}\n",
    "try:\n    import {}\nexcept ImportError:\n    pass\n",
    'NAME = "{}"\n',
)
OUTSIDE_MODULES = ("yaml", "six", "nowhere")
OUTSIDE_LABELS = ("@pypi//pyyaml", "@pypi//six", "//third_party/nowhere", "//a:all_of_a", "//b:old")
POLICY_LINES = (
    "subtree.b.strict_deps = false",
    "subtree.a.strict_deps = false",
    'subtree.c.visibility.on_violation = "widen"',
    'umbrellas."//a:all_of_a" = "prefer"',
    'resolve."b.two" = "//a:all_of_a"',
    'exclude = ["c/two.py"]',
    'forbid = [{ from = "//c/...", to = "//b:three", reason = "layers" }]',
    "parent_inits = true",
)


def tangle(seed):
    """The files of one, for `Workspace.write`."""
    chance = random.Random(seed)
    pairs = [(package, stem) for package in PACKAGES for stem in STEMS]
    modules = [f"{package.replace('/', '.')}.{stem}" for package, stem in pairs]
    labels = [f"//{package}:{stem}" for package, stem in pairs]
    density = chance.choice([1, 2, 3])
    policy = [line for line in POLICY_LINES if chance.random() < 0.3]
    files = {
        "buildgen.toml": "\n".join(['pip.hubs.pypi = ["lock.txt"]', *policy, ""]),
        "lock.txt": "pyyaml==6\ntypes-pyyaml==6\nsix==1\n",
    }
    rules = {package: [] for package in PACKAGES}
    for number, (package, stem) in enumerate(pairs):
        imported = _some(chance, modules, density) + _some(chance, OUTSIDE_MODULES, 0.4)
        if chance.random() < 0.95:
            lines = [chance.choice(FORMS).format(module) for module in imported]
            files[f"{package}/{stem}.py"] = "".join(lines) + chance.choice(["X = 1\n"] * 9 + [""])
        if chance.random() < 0.93:
            # Deps lead to earlier targets only, so that Bazel would accept the graph.
            deps = _some(chance, labels[:number], 2 * density)
            deps += _some(chance, OUTSIDE_LABELS if number > 1 else (), 0.5)
            rules[package].append(_library(chance, stem, deps))
    rules["a"].append(rule("all_of_a", ":one", ":two", srcs=[]))
    rules["b"].append('alias(name = "old", actual = "//a:one")\n' * (chance.random() < 0.8))
    for package, texts in rules.items():
        head = "# buildgen: managed\n" * (chance.random() < 0.3) + LOAD
        tail = "broken(\n" * (chance.random() < 0.02)
        files[f"{package}/BUILD"] = (
            "\n".join([head, PUBLIC * (chance.random() < 0.8), *texts]) + tail
        )
        if chance.random() < 0.15:
            files[f"{package}/__init__.py"] = f"import {chance.choice(modules)}\n"
    return files


def _some(chance, items, mean):
    return [item for item in items if chance.random() < min(mean / len(items), 0.5)]


def _library(chance, name, deps):
    attrs = {"testonly": True} if chance.random() < 0.05 else {}
    if deps and chance.random() < 0.15:
        attrs["pyi_deps"] = [deps.pop()]
    text = rule(name, *deps, **attrs)
    if deps and chance.random() < 0.1:
        text = text.replace(f"{json.dumps(deps)},", f"{json.dumps(deps)},  # keep")
    return text
