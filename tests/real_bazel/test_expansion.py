"""buildgen expands macros to the rules that `bazel query --output=build` prints."""

import ast
import re
from pathlib import Path
from typing import NamedTuple

import pytest
from support.bazel import offline_bazel
from support.macro_patterns import CALLS
from support.workspace import Workspace

from buildgen._bazel.label import PRIVATE, absolute, name_of, package_of
from buildgen._bazel.reader import Reader

BZL = {path.name: path.read_text("utf-8") for path in Path(__file__).parent.glob("patterns/*.bzl")}
FILES = ["a.py", "b.py", "a_test.py", "b_test.py", "checks/a.py", "checks/b.py", "a.in", "a.cc"]
HUB = """
def requirement(name):
    return "@pypi//" + name.lower().replace("-", "_")
"""
PROBE = "//probe:probe"
PROBED = ("deps", "needs", "resources", "check_deps", "py_deps", "cc_deps", "also_for")
PYTHON_KINDS = ("py_library", "py_binary", "py_test", "typed_py_library")

each_pattern = pytest.mark.parametrize("pattern", CALLS)


class Real(NamedTuple):
    """A rule as Bazel has it. The branches of a `select` are united."""

    kind: str
    attrs: dict[str, set[str]]

    def __call__(self, attr):
        return self.attrs.get(attr, set())


def with_loads(calls):
    sources = {
        "@rules_python//python:defs.bzl": ["py_library"],
        "@pypi//:requirements.bzl": ["requirement"],
    }
    for file, text in BZL.items():
        sources[f"//tools:{file}"] = re.findall(r"(?m)^(?:def )?([a-zA-Z]\w*)(?:\(| =)(?!\")", text)
    loads = (f"load({file!r}, {name!r})\n" for file, names in sources.items() for name in names)
    return "".join(loads) + calls + "\n"


def with_probe(calls, parameter):
    """The same calls, with one more label in that argument of the last."""
    tree = ast.parse(calls)
    call = next(node for node in ast.walk(tree.body[-1]) if isinstance(node, ast.Call))
    probe = ast.List([ast.Constant(PROBE)])
    if given := next((x for x in call.keywords if x.arg == parameter), None):
        given.value = ast.BinOp(given.value, ast.Add(), probe)
    else:
        call.keywords.append(ast.keyword(parameter, probe))
    return ast.unparse(tree)


def strings(node):
    if isinstance(node, ast.Constant):
        return {node.value}
    parts = node.values if isinstance(node, ast.Dict) else ast.iter_child_nodes(node)
    return {text for part in parts for text in strings(part)}


def query(bazel):
    """By package and name. A package that fails to load is left out."""
    printed = bazel.run("query", "--keep_going", "--output=build", "//...")
    testonly = bazel.run("query", "--keep_going", "attr(testonly, 1, //...)").stdout.split()
    parts = re.split(r"(?m)^# \S*/([^/\s]+)/BUILD:\d+:\d+\n", printed.stdout)
    assert parts[1:], printed.stderr
    found = {}
    for package, text in zip(parts[1::2], parts[2::2], strict=True):
        call = ast.parse(text).body[0].value
        attrs = {keyword.arg: strings(keyword.value) for keyword in call.keywords}
        (name,) = attrs["name"]
        attrs["testonly"] = {f"//{package}:{name}" in testonly}
        found.setdefault(package, {})[name] = Real(call.func.id, attrs)
    return found


@pytest.fixture(scope="module")
def oracle(tmp_path_factory):
    """The workspace, Bazel's rules, and those again for each argument with a probe in it."""
    hub = Workspace(tmp_path_factory.mktemp("hub"))
    hub.write({"WORKSPACE": "", "BUILD": "", "requirements.bzl": HUB})
    workspace = Workspace(tmp_path_factory.mktemp("patterns"))
    workspace.write({"WORKSPACE": "workspace(name = 'shop')", "tools/BUILD": ""})
    workspace.write({f"tools/{file}": text for file, text in BZL.items()})
    workspace.write({f"{pattern}/{file}": "" for pattern in CALLS for file in FILES})
    with offline_bazel(workspace.root, pypi=hub.root) as bazel:

        def rules_of(change):
            workspace.write({f"{x}/BUILD": with_loads(change(calls)) for x, calls in CALLS.items()})
            return query(bazel)

        probed = {x: rules_of(lambda calls, x=x: with_probe(calls, x)) for x in PROBED}
        return workspace, rules_of(str), probed


class Reading:
    """One package, as buildgen and as Bazel have it."""

    def __init__(self, oracle, name):
        workspace, real, probed = oracle
        reader = Reader(lambda path: (workspace.root / path).read_bytes(), ("@shop//",))
        package = reader.package(name, "BUILD", workspace.read(f"{name}/BUILD").encode(), FILES)
        assert package.problem is None
        self.package, self.real = package, real[name]
        self.probed = {parameter: rules.get(name, {}) for parameter, rules in probed.items()}
        rules = package.rules + package.hidden_rules
        self.groups = [
            (rule, rule.expansion.names or (rule.name,))
            for rule in rules
            if rule.expansion and rule.expansion.symbol
        ]
        self.others = {rule.name: rule for rule in rules if not rule.expansion}

    def labels(self, texts):
        return {absolute(text.replace("@shop//", "//"), self.package.name) for text in texts}

    def real_union(self, names, attr):
        return {text for name in names for text in self.real[name](attr)}

    def fed_by(self, parameter):
        """The rules that get a label in this argument as a dep; none if any loses a dep by it."""
        rules = self.probed[parameter]
        python = {name: rule for name, rule in self.real.items() if rule.kind in PYTHON_KINDS}
        if any(x not in rules or rule("deps") - rules[x]("deps") for x, rule in python.items()):
            return set()
        return {name for name in python if PROBE in rules[name]("deps")}


@pytest.fixture
def reading(oracle, pattern):
    return Reading(oracle, pattern)


def test_every_macro_is_called():
    macros = set(re.findall(r"(?m)^def (\w+)", BZL["macros.bzl"]))
    assert macros - set(re.findall(r"(\w+)\(", " ".join(CALLS.values()))) == set()


@each_pattern
def test_names(reading):
    grouped = {name for _, names in reading.groups for name in names}
    assert grouped | reading.others.keys() == reading.real.keys()
    assert not reading.package.has_unknown_names


@each_pattern
def test_kinds(reading):
    grouped = {name for _, names in reading.groups for name in names}
    for rule, names in reading.groups:
        kinds = {name: reading.real[name].kind for name in names}
        if kinds[names[0]] == "alias":
            assert reading.real[names[0]]("actual") == reading.labels(names[1:2])
            del kinds[names[0]]
            names = names[1:]
        assert set(kinds.values()) <= set(PYTHON_KINDS)
        assert rule.expansion.symbol == kinds.get(rule.name, kinds[names[0]])
        assert rule.expansion.has_library == kinds[names[0]].endswith("library")
        assert rule.expansion.has_library == any(x.endswith("library") for x in kinds.values())
    for name, rule in reading.others.items():
        assert rule.symbol == reading.real[name].kind
        assert name in grouped or rule.editable or rule.symbol not in PYTHON_KINDS


@each_pattern
def test_files(reading):
    grouped = {name for _, names in reading.groups for name in names}
    others = [(rule, [name]) for name, rule in reading.others.items() if name not in grouped]
    for rule, names in reading.groups + others:
        for attr in ("srcs", "data") if rule.expansion else ("srcs", "outs", "out", "actual"):
            assert reading.labels(rule.values(attr)) == reading.real_union(names, attr)
        assert "srcs" not in rule.attrs or rule.attrs["srcs"].complete
    for rule, names in reading.groups:
        main = reading.real[rule.name if rule.name in names else names[0]]
        assert reading.labels(rule.values("main")) == main("main")
        assert set(rule.values("imports")) == reading.real_union(names, "imports")


@each_pattern
def test_deps(reading):
    for rule, names in reading.groups:
        written = rule.attrs.get(rule.expansion.deps_attr)
        own = reading.labels(written.values if written else ())
        calls = [x for x in written.calls if x.function == "requirement"] if written else []
        own |= reading.labels(f"@pypi//{call.arguments[0].lower()}" for call in calls)
        real = reading.real_union(names, "deps") - reading.labels(names)
        assert own <= real
        assert set(rule.expansion.implicit_deps) == real - own


@each_pattern
def test_testonly(reading):
    for rule, names in reading.groups:
        is_testonly = reading.real_union(names, "testonly") == {True}
        assert rule.expansion.is_testonly == is_testonly
        if "testonly" in rule.attrs and not rule.expansion.names:
            assert rule.text("testonly") == str(is_testonly)


@each_pattern
def test_visibility(reading):
    # As `Packages.declared` does, a label leads to the call before the rules of its macro.
    calls = {rule.name: rule for rule in reading.package.rules if rule.expansion}
    by_name = {rule.name: rule for rule in reading.package.hidden_rules} | calls
    for name, real in reading.real.items():
        if name in by_name or not real.kind.endswith("test"):
            rule = by_name.get(name) or reading.others[name]
            expected = (real("visibility") or {PRIVATE}) if "visibility" in real.attrs else set()
            assert reading.labels(rule.values("visibility")) == expected, name


@pytest.mark.parametrize("pattern", [x for x, calls in CALLS.items() if "lint(" not in calls])
def test_the_argument_that_leads_to_deps(reading):
    last = max(rule.line for rule in reading.package.rules + reading.package.hidden_rules)
    for rule, names in (group for group in reading.groups if group[0].line == last):
        if not rule.expansion.deps_attr:
            # An argument that reaches other targets too is of no use.
            assert [x for x in PROBED if set() < reading.fed_by(x) <= set(names)] == []
            continue
        fed = reading.fed_by(rule.expansion.deps_attr)
        for name in names:
            deps = reading.real[name]("deps") | reading.real[name]("actual")
            near = {name_of(dep) for dep in deps if package_of(dep) == reading.package.name}
            assert fed & {name, *near}
        assert fed <= {*names, *rule.expansion.sharers} or not rule.call
