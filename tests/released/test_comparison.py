"""The comparison lets through what the promise allows, and nothing else."""

import pytest
from released.comparison import breaks

OLD = {"code": "cycle", "line": 1, "target": None, "message": "a", "details": ["b"], "to": ["c"]}


def sarif(version, *codes, **result):
    driver = {"version": version, "rules": [{"id": code} for code in codes]}
    return {
        "runs": [{"tool": {"driver": driver}, "results": [{"message": {"text": "a"}} | result]}]
    }


@pytest.mark.parametrize(
    "change",
    [{}, {"added": 1}, {"message": "z"}, {"details": []}, {"details": ["y", "z"]}],
    ids=str,
)
def test_new_fields_and_new_wording_pass(change):
    assert breaks({"findings": [OLD]}, {"findings": [OLD | change]}) == []


@pytest.mark.parametrize(
    "change",
    [
        {"code": "ring"},
        {"line": 2},
        {"line": "1"},
        {"line": 1.0},
        {"line": True},
        {"target": ""},
        {"message": None},
        {"details": "b"},
        {"details": [{"text": "b"}]},
        {"to": []},
        {"to": ["c", "d"]},
    ],
    ids=str,
)
def test_a_changed_or_retyped_field_fails(change):
    [found] = breaks({"findings": [OLD]}, {"findings": [OLD | change]})
    assert found.startswith(f".findings[0].{next(iter(change))}: ")


@pytest.mark.parametrize("key", OLD)
def test_a_lost_or_renamed_field_fails(key):
    rest = {name: value for name, value in OLD.items() if name != key}
    assert breaks(OLD, rest) == breaks(OLD, rest | {"renamed": OLD[key]}) == [f".{key}: lost"]


def test_only_a_line_of_a_preset_may_move():
    preset, own = ({"path": path, "line": 1} for path in ("preset:rules_py", "buildgen.toml"))
    assert breaks(preset, preset | {"line": 2}) == []
    assert breaks(preset, preset | {"line": None})
    assert breaks(own, own | {"line": 2})


def test_sarif_may_gain_codes_and_a_version():
    old = sarif("0.1", "cycle")
    assert breaks(old, sarif("0.2", "another", "cycle", message={"text": "z"})) == []
    assert breaks(old, sarif("0.1", "another"))
    assert breaks(old, sarif("0.1", "cycle", message={"markdown": "a"}))
