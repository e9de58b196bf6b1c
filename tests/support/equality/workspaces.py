"""Makes a small workspace for each seed, from a few plain packages and some of the features."""

import random

from support.equality.features import FEATURES, PIP
from support.equality.parts import imports, locked, package
from support.equality.switches import Block, Swap
from support.workspace import rule

HANDS = 12
"""So many seeds in a row, from a multiple of it, have all the features between them."""
LAYERS = "core", "lib", "app"
POLICIES = [
    Block("buildgen.toml", 'strict_deps = "changes"'),
    Block("buildgen.toml", 'remove_deps = "changes"'),
    Block("buildgen.toml", 'guarded_imports = "changes"'),
    Block("buildgen.toml", "pyi_deps = false"),
    Block("buildgen.toml", "keep_freezes = true"),
    Block("base.toml", 'keep_deps = ["//core:b"]'),
    Block("base.toml", 'ignore_imports = ["core.c"]'),
    Block("base.toml", 'severity.lazy-cycle = "off"'),
    Block("lib/buildgen.toml", "strict_deps = false"),
    Block("lib/buildgen.toml", "enabled = false"),
]
BZL_FILES = [
    Swap("lib/deps.bzl", 'COMMON = ["//core:a"]', "COMMON = []"),
    Swap("lib/deps.bzl", 'SEEN_BY = ["//visibility:public"]', 'SEEN_BY = ["//lib:__pkg__"]'),
]
LOCKS = locked("six", "pyyaml")
_LOADING = """load(":deps.bzl", "COMMON", "SEEN_BY")

py_library(
    name = "d",
    srcs = ["d.py"],
    visibility = SEEN_BY,
    deps = [] + COMMON,
)
"""


def features_of(seed):
    names = sorted(FEATURES)
    random.Random(seed // HANDS).shuffle(names)
    return names[seed % HANDS :: HANDS]


def folders_of(feature):
    parts = (part for part in FEATURES[feature] if isinstance(part, dict))
    return tuple({path.partition("/")[0] + "/" for part in parts for path in part})


def switches_of(feature):
    return [part for part in FEATURES[feature] if not isinstance(part, dict)]


def is_about_deps(switch):
    """Whether it changes a source or a BUILD file, and no setting."""
    return getattr(switch, "path", ".py").endswith(".py")


def new_workspace(features):
    """The text of each file, with all switches on. Most deps are left to the first sync."""
    files = {
        "MODULE.bazel": PIP,
        "buildgen.toml": 'extends = ["base.toml"]\n',
        "lib/deps.bzl": "".join(f"{switch.on}\n" for switch in BZL_FILES),
        **dict.fromkeys(["BUILD", "lock.txt", "base.toml", "lib/buildgen.toml"], ""),
        **package("core", *"abcd"),
        **package("lib", *"abc", _LOADING),
        **package("app", *"abc", rule("d", kind="py_binary")),
    }
    for part in (part for name in features for part in FEATURES[name]):
        files |= part if isinstance(part, dict) else {}
    for switch in LOCKS + [x for name in features for x in switches_of(name)]:
        switch.turn(files, True)
    return files


def random_workspace(chance, features):
    files = new_workspace(features)
    modules = [f"{layer}.{name}" for layer in LAYERS for name in "abcd"]
    switches = [x for x in POLICIES if chance.random() < 0.08]
    for position, module in enumerate(modules):
        switches += imports(module, " ".join(chance.sample([*modules[:position], "os", "six"], 2)))
    for switch in switches:
        switch.turn(files, True)
    return files
