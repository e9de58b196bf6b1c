"""Learns a policy in rounds: each looks at what the policy so far leaves unexplained."""

import gc
from pathlib import Path
from typing import NamedTuple

from buildgen import __version__
from buildgen._errors import BuildgenError
from buildgen._facts.facts import Facts
from buildgen._facts.survey import Settings, Survey
from buildgen._findings import Finding
from buildgen._history.reading import Span, read_change
from buildgen._history.repository import Repository
from buildgen._learn.document import Document
from buildgen._learn.evidence import Evidence
from buildgen._learn.generated import learn_generated
from buildgen._learn.habits import learn_habits
from buildgen._learn.helpers import learn_helpers
from buildgen._learn.labels import Labels
from buildgen._learn.layout import learn_exclusions, learn_roots, learn_scripts
from buildgen._learn.macros import learn_macros
from buildgen._learn.module_file import starting_files
from buildgen._learn.new_targets import learn_new_targets
from buildgen._learn.offers import learn_named_modules, learn_offers
from buildgen._learn.owners import learn_owners
from buildgen._learn.tool_files import learn_tool_files, learn_unrunnable
from buildgen._learn.trial import learn_caution, learn_lacking_data, report
from buildgen._learn.undeclared import learn_undeclared
from buildgen._plan.plan import make_plan
from buildgen._plan.scope import Scope
from buildgen._resolve.index import build_index
from buildgen._workspace.tree import POLICY_FILE
from buildgen._workspace.writing import write_settings

_STARTING_POINTS = (
    "There are no Python targets to learn from yet. Keys that are often changed:",
    'generate.skip = ["examples/"]    # no targets there',
    'generate.mode = "package"    # one library for each folder, not each file',
    'visibility.new = ["//visibility:public"]',
)


class Learned(NamedTuple):
    policy: str
    report: str


def initialise(
    root: Path, settings: Settings, *, write: bool, force: bool, with_module: bool = False
) -> Learned:
    """`with_module` starts a workspace first."""
    if write and not force and (root / POLICY_FILE).exists():
        raise BuildgenError(
            f"{POLICY_FILE} exists; use --force to replace it, or --print to compare"
        )
    starting = starting_files(root) if with_module else {}
    document = Document()
    document.table().note("Learned by `buildgen init`. Review it, and edit it freely.")
    document.table().set("required_version", f">={__version__}")
    with Survey(root, settings) as survey:
        workspace = survey.facts.as_if(starting) if starting else survey.facts

        def look(facts: Facts = workspace) -> Evidence:
            gc.collect()  # the collector is off, and earlier evidence refers to itself
            index = build_index(facts, settings.stage, document.text())
            settings.stage("learn")
            return Evidence(index)

        def try_policy() -> tuple[Evidence, list[Finding]]:
            evidence = look()
            settings.stage("plan")
            while (plan := make_plan(evidence.index, Scope())).wanted_files:
                evidence = look(evidence.index.facts.as_if(plan.wanted_files))
            return evidence, plan.findings

        evidence = look()
        if not any(policy.enabled for policy in evidence.index.policies.distinct.values()):
            document.table().set("enabled", True, "Gazelle's directive turns Python off everywhere")
            evidence = look()
        learn_roots(evidence, document)
        if evidence.targets:
            learn_named_modules(evidence, document)
            evidence = look()
            learn_generated(evidence, document)
            learn_helpers(evidence, document)
            evidence = look()
            Labels(evidence).learn(document)
            learn_owners(evidence, document)
            evidence = look()
            learn_offers(evidence, document)
            learn_macros(evidence, document)
            evidence = look()
            learn_undeclared(evidence, document)
            learn_habits(evidence, document)
            learn_new_targets(evidence, document)
            learn_scripts(evidence, document)
            change = read_change(
                Repository(survey.root),
                survey.tree,
                survey.files,
                Span(survey.head, survey.head, 0, 1),
            )
            learn_exclusions(evidence, document, set(change.moves.values()))
        else:
            learn_offers(evidence, document)
            for line in _STARTING_POINTS:
                document.table().note(line)
        left_out = learn_tool_files(look() if evidence.targets else evidence, document)
        evidence, findings = try_policy()
        unrunnable = learn_unrunnable(evidence, findings, document)
        lacks_data = learn_lacking_data(evidence, findings, document)
        if learn_caution(evidence, findings, document) or unrunnable or lacks_data:
            evidence, findings = try_policy()
        wrote = [f"Wrote {name}." for name in (*starting, POLICY_FILE) if write]
        lines = [*wrote, *left_out, *unrunnable, *report(evidence, findings)]
    if write:
        for name, data in starting.items():
            write_settings(root, name, data.decode())
        write_settings(root, POLICY_FILE, document.text())
    return Learned(document.text(), "\n".join(lines))
