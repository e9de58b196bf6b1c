"""Cached, watched and uncached runs agree, whatever changes.

`benchmarks/equal_results.py` does the same at length, and can keep a workspace that fails.
"""

from collections import Counter

from support.equality.features import FEATURES
from support.equality.trial import Trial
from support.equality.workspaces import HANDS, features_of

CHANGES = 25


def test_random_changes(tmp_path):
    trials = [Trial(tmp_path / str(seed), seed).run(CHANGES) for seed in range(HANDS)]
    assert {name for trial in trials for name in features_of(trial.seed)} == FEATURES.keys()
    assert all(len(trial.results) > CHANGES / 3 for trial in trials)
    seen = sum((trial.seen for trial in trials), Counter())
    assert {"cycle closed", "cycle opened", "moved-source", "regrouped-source"} <= seen.keys()
    assert seen["result without drift"] > seen["result"] / 3
