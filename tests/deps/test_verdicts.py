"""Every dep has one verdict, and all that buildgen says or does about it follows from that."""

import json
from collections import Counter
from contextlib import contextmanager

import pytest
from support.tangles import tangle
from support.workspace import build_file, rule

from buildgen._facts.survey import Settings, Survey
from buildgen._plan.deps import judge, keep_reasons
from buildgen._plan.deps.keep_reasons import KeepReason
from buildgen._plan.plan import make_plan, verdicts_on
from buildgen._plan.scope import Scope
from buildgen._plan.verdict import Reason
from buildgen._resolve.index import build_index

SEEDS = range(40)


@contextmanager
def indexed(workspace):
    with Survey(workspace.root, Settings(use_cache=False)) as survey:
        yield build_index(survey.facts, lambda stage: None)


def summary(verdicts):
    return [(x.dep, x.action, x.reason, x.evidence, x.certainty) for x in verdicts]


def tables(index):
    rules = {name: dict(index.packages.rules(name)) for name in index.packages.python}
    generated = {stem: list(labels) for stem, labels in index.generated.known.items()}
    return rules, dict(index.targets.by_label), dict(index.targets.owners), generated


@pytest.mark.parametrize("seed", SEEDS)
def test_a_target_alone_gets_the_verdicts_that_it_gets_among_all(workspace, seed):
    with indexed(workspace.write(tangle(seed))) as index:
        for label, verdicts in verdicts_on(index, index.targets.by_label).items():
            assert summary(verdicts_on(index, [label])[label]) == summary(verdicts), label


@pytest.mark.parametrize("seed", SEEDS)
def test_no_dep_has_two_verdicts(workspace, seed):
    with indexed(workspace.write(tangle(seed))) as index:
        for label, verdicts in verdicts_on(index, index.targets.by_label).items():
            deps = Counter((x.dep.attr, x.dep.written) for x in verdicts if x.dep.label)
            assert set(deps.values()) <= {1}, label
            assert {x.label for x in index.graph.deps(label)} <= {x.dep.label for x in verdicts}


@pytest.mark.parametrize("seed", SEEDS)
def test_planning_leaves_the_index_as_it_was(workspace, seed):
    with indexed(workspace.write(tangle(seed))) as index:
        before = tables(index)
        plan = make_plan(index, Scope())
        assert plan.edits
        assert tables(index) == before
        assert make_plan(index, Scope()) == plan


@pytest.mark.parametrize("seed", SEEDS[:8])
def test_explain_foretells_the_deps_that_sync_leaves(workspace, seed):
    def deps(label, *notes):
        result = workspace.run("explain", "--json", label)
        links = json.loads(result.stdout)["deps"] if result.exit_code == 0 else []
        staying = [x for x in links if x["status"] in ("needed", "kept")]
        return {x["dep"] for x in staying + [x for x in links if x["note"].startswith(notes)]}

    with indexed(workspace.write(tangle(seed))) as index:
        foretold = {label: deps(label, "sync adds it") for label in index.targets.by_label}
    workspace.run("sync")
    with indexed(workspace) as index:
        assert foretold == {x: {dep.label for dep in index.graph.deps(x)} for x in foretold}


@pytest.fixture
def layers(workspace):
    """top -> middle -> bottom, and two targets that have nothing to do with those."""
    rules = rule("top", ":middle"), rule("middle", ":bottom"), rule("bottom")
    sources = {"top": "import p.middle", "middle": "import p.bottom", "bottom": "X = 1"}
    workspace.write({f"p/{name}.py": text for name, text in sources.items()})
    workspace.write({"q/BUILD": build_file(rule("a"), rule("b")), "q/a.py": "import q.b"})
    return workspace.write({"p/BUILD": build_file(*rules), "q/b.py": "X = 1"})


@pytest.mark.parametrize(
    ("middle", "planned"),
    [
        ("import p.bottom", {"//p:middle"}),
        ("import p.bottom, q.b", {"//p:middle", "//p:bottom", "//q:b"}),
        ("X = 1", {"//p:top", "//p:middle", "//p:bottom"}),
    ],
)
def test_only_the_targets_that_bear_on_one_are_planned(layers, monkeypatch, middle, planned):
    seen, decide = set(), judge.decide_until_stable

    def spy(draft, verdicts, additions):
        seen.update(verdicts)
        decide(draft, verdicts, additions)

    monkeypatch.setattr(judge, "decide_until_stable", spy)
    layers.write({"p/middle.py": middle}).run("explain", "//p:middle")
    assert seen == planned


def test_a_target_that_is_about_to_depend_on_one_bears_on_it(layers):
    layers.write({"p/middle.py": "X = 1", "q/a.py": "import p.middle\nimport p.bottom"})
    layers.write({"buildgen.toml": 'forbid = [{ from = "//q:a", to = "//p:bottom", reason = "" }]'})
    assert "//q:a reaches p.bottom through it" in layers.run("explain", "//p:middle").stdout


def test_the_other_members_of_a_preferred_umbrella_bear_on_its_user(workspace):
    rules = rule("early"), rule("late"), rule("tool"), rule("all", ":early", ":tool", srcs=[])
    workspace.write(
        {"p/BUILD": build_file(*rules), "buildgen.toml": 'umbrellas."//p:all" = "prefer"'}
    )
    workspace.write({"p/early.py": "import p.late", "p/late.py": "import p.tool", "p/tool.py": ""})
    assert "//p:tool: missing" in workspace.run("explain", "//p:late").stdout
    workspace.sync()
    assert workspace.deps("//p:late") == [":tool"]


def test_the_index_looks_backwards(layers):
    with indexed(layers) as index:
        assert [path for path, _ in index.resolver.importers("p/bottom.py")] == ["p/middle.py"]
        assert index.graph.dependents["//p:bottom"] == ["//p:middle"]
        assert index.matches.lacking == {"//q:b": ["//q:a"]}


@pytest.mark.parametrize(
    ("files", "action", "evidence", "certainty"),
    [
        ({}, "keep", ("p/middle.py", 1), "proven"),
        ({"p/middle.py": "X = 1"}, "remove", ("p/BUILD", 14), "proven"),
        ({"p/middle.py": "X = 1\nY = 'p.bottom'"}, "keep", ("p/middle.py", 2), "guessed"),
        ({"p/middle.py": "X = 1\nimport nowhere"}, "keep", ("p/middle.py", 2), "guessed"),
        (
            {
                "p/middle.py": "X = 1",
                "p/top.py": "import p.middle\n\nimport p.bottom",
                "buildgen.toml": 'exclude = ["p/top.py"]',
            },
            *("keep", ("p/top.py", 3), "proven"),
        ),
    ],
)
def test_a_verdict_has_its_evidence(layers, files, action, evidence, certainty):
    with indexed(layers.write(files)) as index:
        verdict = verdicts_on(index, ["//p:middle"])["//p:middle"][0]
    assert verdict.dep.label == "//p:bottom"
    assert (verdict.action, verdict.evidence, verdict.certainty) == (action, evidence, certainty)


def test_a_new_keep_reason_is_one_function_and_one_row(layers, monkeypatch):
    def at_the_bottom(case):
        if case.dep.label.endswith("bottom"):
            yield Reason("it lies at the bottom")

    layers.write({"p/middle.py": "X = 1"})
    assert "unused-dep" in layers.codes("--no-cache")
    rows = (*keep_reasons.KEEP_REASONS, KeepReason(at_the_bottom, "guessed"))
    monkeypatch.setattr(keep_reasons, "KEEP_REASONS", rows)
    layers.sync()
    assert layers.deps("//p:middle") == [":bottom"]
    assert "but it lies at the bottom (guessed)" in layers.run("explain", "//p:middle").stdout


class TestManagedFiles:
    def write(self, workspace, *rules, **sources):
        files = {f"p/{name}.py": text for name, text in sources.items()}
        return workspace.write(files | {"p/BUILD": "# buildgen: managed\n" + build_file(*rules)})

    def test_a_dep_on_a_target_that_comes_back_is_no_drift(self, workspace):
        self.write(workspace, rule("a", ":b"), a="import p.b", b="X = 1")
        assert workspace.codes() == ["missing-target"]

    def test_a_keep_mark_on_the_rule_covers_a_dep_that_does_not_exist(self, workspace):
        self.write(workspace, "# keep\n" + rule("a", ":gone"), rule("b", ":gone"), a="", b="")
        workspace.sync()
        assert (workspace.deps("//p:a"), workspace.deps("//p:b")) == ([":gone"], [])

    def test_a_type_only_dep_on_a_cycle_goes_though_nothing_else_has_drifted(self, workspace):
        for_types = "if TYPE_CHECKING:\n    import p.b\n"
        self.write(
            workspace, rule("a", pyi_deps=[":b"]), rule("b", ":a"), a=for_types, b="import p.a"
        )
        assert workspace.codes() == ["lazy-cycle", "unused-dep"]


def test_an_unused_dep_for_types_goes_beside_one_in_transitive_use(workspace):
    rules = rule("top", ":way", strict_deps=False), rule("way", ":far", pyi_deps=[":near"])
    workspace.write({"p/BUILD": build_file(*rules, rule("near", ":far"), rule("far"))})
    workspace.write({"p/top.py": "import p.way, p.far", "p/near.py": "import p.far"})
    workspace.write({"p/way.py": "X = 1", "p/far.py": "X = 1"}).sync()
    assert (workspace.deps("//p:way"), workspace.attr("//p:way", "pyi_deps")) == ([":far"], [])


def test_a_preferred_umbrella_in_pyi_deps_serves_its_members(workspace):
    rules = rule("user"), rule("a"), rule("b"), rule("all", ":a", ":b", srcs=[])
    workspace.write({"p/BUILD": build_file(*rules), "p/a.py": "", "p/b.py": ""})
    workspace.write({"buildgen.toml": 'umbrellas."//p:all" = "prefer"'})
    workspace.write({"p/user.py": "if TYPE_CHECKING:\n    import p.a\n"}).sync()
    assert workspace.attr("//p:user", "pyi_deps") == [":all"]


def test_a_keep_reason_sees_the_parses_of_its_own_target_alone(layers, monkeypatch):
    def any_source_says_so(case):
        if any("hold.on" in audit.mentions for audit in case.usage.audits.values()):
            yield Reason("a source says so")

    rows = (*keep_reasons.KEEP_REASONS, KeepReason(any_source_says_so, "guessed", needs_parse=True))
    monkeypatch.setattr(keep_reasons, "KEEP_REASONS", rows)
    layers.write({"p/top.py": "X = 'hold.on'", "p/middle.py": "X = 1"}).sync()
    assert (layers.deps("//p:top"), layers.deps("//p:middle")) == ([":middle"], [])


def test_the_label_that_policy_gives_an_empty_module_stays_if_an_import_tries_it(workspace):
    rules = rule("user", ":on"), rule("probe", ":on"), rule("on"), rule("flag")
    workspace.write({"p/BUILD": build_file(*rules), "p/user.py": "X = 1", "p/on.py": "X = 1"})
    workspace.write({"p/probe.py": "try:\n    import p.flag\nexcept ImportError:\n    pass\n"})
    workspace.write({"p/flag.py": "", "buildgen.toml": 'resolve."p.flag" = "//p:on"'}).sync()
    assert workspace.deps("//p:user") == [":on"]


def test_explain_shows_the_entry_that_goes_of_a_label_written_twice(workspace):
    lists = 'pyi_deps = [":x"],\n deps = [\n":x",  # keep\n]'
    build = build_file(f'py_library(name = "a", srcs = ["a.py"], {lists})\n', rule("x"))
    workspace.write({"p/BUILD": build, "p/a.py": "X = 1", "p/x.py": "X = 1"})
    assert workspace.codes() == ["unused-dep"]
    links = json.loads(workspace.run("explain", "--json", "//p:a").stdout)["deps"]
    assert [link["status"] for link in links] == ["unused"]


def test_a_target_needs_a_dep_for_as_long_as_it_lists_the_file_that_imports_it(workspace):
    build = "# buildgen: managed\n" + build_file(rule("a", srcs=["a.py", "b.py"]), rule("c"))
    workspace.write(
        {"p/BUILD": build, "p/a.py": "X = 1", "p/b.py": "import p.c", "p/c.py": "X = 1"}
    )
    result = workspace.run("explain", "//p:a", "//p:c")
    assert (result.exit_code, "sync moves files" in result.stdout) == (0, True)
    workspace.sync()
    assert workspace.run("explain", "//p:a", "//p:c").exit_code == 1
