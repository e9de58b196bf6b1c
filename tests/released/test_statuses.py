"""The exit statuses that the stored JSON documents do not show."""

import pytest
from released.stored import FIRST


@pytest.mark.parametrize(
    ("name", "arguments", "status"),
    [
        ("managed", "--version", 0),
        ("managed", "-h", 0),
        ("managed", "-C shop check -j 1 --no-cache --profile cart.py", 0),
        ("managed", "baseline", 0),
        ("managed", "init", 0),
        ("managed", "graph --format mermaid", 0),
        ("pip", "sync --diff", 0),
        ("pip", "init --print", 0),
        ("pip", "init --force", 0),
        ("pip", "check", 1),
        ("pip", "check --format diff", 1),
        ("pip", "check --format github", 1),
        ("questions", "sync --diff", 1),
        ("questions", "owner nowhere", 1),
        ("questions", "explain //base:money //shop:cart", 1),
        ("pip", "init", 2),
        ("managed", "baseline --prune", 2),
        ("managed", "check --no-such-flag", 2),
        ("managed", "check --since no-such-revision", 2),
        ("managed", "explain //shop:absent", 2),
        ("managed", "affected", 2),
    ],
)
def test_status(name, arguments, status, tmp_path):
    result = FIRST.copy(name, tmp_path).run(*arguments.split())
    assert result.exit_code == status, result.output


@pytest.mark.parametrize(
    "files",
    [
        {"buildgen.toml": "no_such_key = true"},
        {"buildgen.toml": 'required_version = "<0.1"'},
        {"buildgen-baseline.json": "{"},
    ],
    ids=str,
)
def test_unusable_settings_are_status_2_and_nothing_is_written(files, tmp_path):
    workspace = FIRST.copy("markers", tmp_path).write(files)
    before = workspace.contents()
    assert workspace.run("sync").exit_code == 2
    assert workspace.contents() == before
