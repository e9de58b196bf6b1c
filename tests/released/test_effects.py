"""Taking out any stored key or marker changes the stored results, so ignoring it would fail."""

import json
import re

import pytest
from released.comparison import breaks
from released.stored import FIRST, build_files

KEY = re.compile(r"^[\w\"].* = .*", re.MULTILINE)
COMMENT = re.compile(r"#.*")
# `managed` has test_managed.py, and `questions` only repeats keys that others prove.
NAMES = sorted(FIRST.json("synced/statuses.json").keys() - {"managed", "questions"})
WITHOUT_EFFECT = {
    "deps": ['required_version = ">=0.1"'],  # see test_statuses.py
    "findings": ['bad-path = "error"'],  # not every file system can store a bad path
    "gazelle_deps": [  # these ask for what buildgen always does, and only must not warn
        "# gazelle:python_experimental_allow_relative_imports true",
        "# gazelle:python_generate_proto false",
        "# gazelle:python_generation_mode_per_file_include_init false",
        "# gazelle:python_generation_mode_per_package_require_test_entry_point true",
    ],
    "markers": ["# keep sorted"],  # no marker
}


def settings(workspace):
    """Each key or comment, with the file that holds it and that file's text without it."""
    for path, data in sorted(workspace.contents().items()):
        text = data.decode()
        for found in (KEY if path.endswith(".toml") else COMMENT).finditer(text):
            # The line stays, so that no finding moves.
            yield found[0], path, f"{text[: found.start()]}#{text[found.end() :]}"


def gives_stored_results(workspace, name):
    check = workspace.run("check", "--format", "json", "--no-baseline")
    stored = FIRST.json(f"printed/{name}/check.json")
    if check.exit_code == 2 or breaks(stored, json.loads(check.stdout)):
        return False
    before = workspace.contents()
    workspace.run("sync")
    synced, after = build_files(workspace), workspace.contents()
    workspace.write({path: before.get(path) for path in after if after[path] != before.get(path)})
    return synced == FIRST.synced(name)


@pytest.mark.parametrize("name", NAMES)
def test_each_setting_counts(name, tmp_path):
    workspace = FIRST.copy(name, tmp_path)
    idle = []
    for setting, path, without in settings(workspace):
        whole = workspace.read(path)
        if gives_stored_results(workspace.write({path: without.encode()}), name):
            idle.append(setting)
        workspace.write({path: whole.encode()})
    assert idle == WITHOUT_EFFECT.get(name, [])
    assert gives_stored_results(workspace, name)


def test_the_reason_of_a_forbid_rule_is_shown(tmp_path):
    assert "core stays reusable" in FIRST.copy("visibility", tmp_path).run("check").stdout
