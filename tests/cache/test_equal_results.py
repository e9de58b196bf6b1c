"""Cached, watched and uncached runs agree, whatever changes.

`benchmarks/equal_results.py` makes random changes at length, and can keep a workspace that fails.
"""

from collections import Counter

import pytest
from support.equality.features import FEATURES
from support.equality.trial import CACHED, UNCACHED, Copy, Trial, compare
from support.equality.workspaces import (
    HANDS,
    features_of,
    is_about_deps,
    new_workspace,
    switches_of,
)

from buildgen import _memo
from buildgen._facts import facts
from buildgen._pipeline import check_workspace, sync_workspace
from buildgen._workspace import cache


@pytest.mark.parametrize("feature", FEATURES)
def test_each_switch_in_turn(tmp_path, feature):
    copy = Copy(tmp_path)
    copy.write(new_workspace([feature]))
    sync_workspace(copy.root, [], None, CACHED)
    results = {tuple(check_workspace(copy.root, [], None, CACHED))}
    synced = copy.read()
    for switch in filter(is_about_deps, switches_of(feature)):
        flipped = dict(synced)
        switch.turn(flipped, not switch.is_on(synced))
        changed = [path for path in synced if flipped[path] != synced[path]]
        copy.write({path: flipped[path] for path in changed})
        expected = check_workspace(copy.root, [], None, UNCACHED)
        compare(f"cached, after {switch}", expected, check_workspace(copy.root, [], None, CACHED))
        results.add(tuple(expected))
        copy.write({path: synced[path] for path in changed})
    assert len(results) > 1


def test_random_changes(tmp_path):
    trials = [Trial(tmp_path / str(seed), seed).run(12) for seed in range(HANDS)]
    assert {name for trial in trials for name in features_of(trial.seed)} == FEATURES.keys()
    assert min(len(trial.results) for trial in trials) > 2
    seen = sum((trial.seen for trial in trials), Counter())
    assert {"cycle closed", "cycle opened", "moved-source"} <= seen.keys()
    assert seen["result without drift"] > seen["result"] / 3
    assert seen["partial plans"] > 50


@pytest.mark.parametrize("seed", range(HANDS))
def test_saving_memory_changes_no_result(tmp_path, monkeypatch, seed):
    copy = Copy(tmp_path)
    copy.write(new_workspace(features_of(seed)))
    expected = sync_workspace(copy.root, [], None, UNCACHED, dry_run=True)
    assert expected.rewrites
    monkeypatch.setattr(_memo, "_MOST_ENTRIES", 1)
    monkeypatch.setattr(facts, "_MANY_SOURCES", 0)
    monkeypatch.setattr(cache, "_MOST_UNWRITTEN_BYTES", 0)
    compare("frugal", expected, sync_workspace(copy.root, [], None, CACHED))
