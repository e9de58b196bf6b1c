import json

import pytest

FILE = "buildgen-baseline.json"


@pytest.fixture
def recorded(shop):
    """With one finding for a person, and one of drift, in the baseline."""
    shop.write({"shop/stock.py": "import nowhere\n", "bank/tax.py": "import bank.rates\n"})
    assert shop.run("baseline").stdout == f"{FILE} holds 2 findings.\n"
    return shop


def codes_in_file(workspace):
    return [row["code"] for row in json.loads(workspace.read(FILE))["findings"]]


def test_the_file_has_one_finding_to_a_line(recorded):
    assert recorded.read(FILE).splitlines() == [
        "{",
        '  "version": 1,',
        '  "findings": [',
        '    {"code": "missing-dep", "path": "bank/tax.py", "target": "//bank:tax", '
        '"subject": "//bank:rates"},',
        '    {"code": "unresolved-import", "path": "shop/stock.py", "target": "//shop:stock", '
        '"subject": "nowhere"}',
        "  ]",
        "}",
    ]


def test_recorded_findings_pass_also_when_lines_move(recorded):
    before = recorded.read(FILE)
    recorded.write({"shop/stock.py": "# Moved.\nimport nowhere\n"})
    result = recorded.run("check")
    assert (result.exit_code, result.stdout) == (0, "No drift; 2 findings in the baseline.\n")
    recorded.run("baseline")
    assert recorded.read(FILE) == before


def test_only_new_findings_fail(recorded):
    recorded.write({"shop/stock.py": "import nowhere\nimport elsewhere\n"})
    assert recorded.run("check").exit_code == 1
    assert [finding["subject"] for finding in recorded.findings()] == ["elsewhere"]
    assert len(recorded.findings("--no-baseline")) == 3


def test_the_diff_of_check_leaves_out_recorded_drift(recorded):
    assert recorded.run("check", "--format", "diff").stdout == ""
    patch = recorded.write({"shop/cart.py": ""}).run("check", "--format", "diff").stdout
    assert "b/shop/BUILD" in patch
    assert "b/bank/BUILD" not in patch
    assert "b/bank/BUILD" in recorded.run("sync", "--diff").stdout


def test_a_fixed_finding_is_a_warning_at_its_line_until_pruned(recorded):
    recorded.write({"shop/stock.py": ""})
    assert recorded.run("check").exit_code == 0
    (stale,) = recorded.findings()
    assert (stale["code"], stale["path"], stale["line"]) == ("stale-baseline", FILE, 5)
    recorded.write({"shop/stock.py": "import elsewhere\n"}).run("baseline", "--prune")
    assert codes_in_file(recorded) == ["missing-dep"]


def test_sync_prunes_what_it_fixes_and_keeps_the_line_ends(recorded):
    recorded.write({FILE: recorded.read(FILE).replace("\n", "\r\n").encode()})
    result = recorded.run("sync")
    assert result.exit_code == 0
    assert "Pruned 1 fixed finding" in result.stdout
    assert codes_in_file(recorded) == ["unresolved-import"]
    assert recorded.read(FILE).count("\r\n") == 6


def test_a_partial_run_prunes_nothing(recorded):
    assert recorded.findings("shop") == []
    recorded.run("sync", "shop")
    recorded.run("sync", "--diff")
    assert len(codes_in_file(recorded)) == 2


def test_a_broken_file_does_not_make_its_findings_seem_fixed(recorded):
    recorded.write({"shop/BUILD": "<<<<<<< ours\n"})
    assert recorded.codes() == ["bad-build-file"]
    recorded.run("sync")
    assert recorded.run("baseline", "--prune").exit_code == 2
    assert "unresolved-import" in codes_in_file(recorded)


def test_an_empty_baseline_is_valid(shop):
    assert shop.run("baseline", "--prune").exit_code == 2
    shop.run("baseline")
    assert codes_in_file(shop) == []
    assert shop.run("check").exit_code == 0


@pytest.mark.parametrize(
    "content",
    [
        b"<<<<<<< ours\n",
        b"\xff\xfe",
        b"[" * 100_000,
        b"[]",
        b'{"version": 2}',
        b'{"version": 1, "findings": {}}',
        b'{"version": 1, "findings": [7]}',
        b'{"version": 1, "findings": [{"code": "cycle"}]}',
    ],
    ids=range(8),
)
def test_a_bad_file_stops_the_run_and_can_be_recorded_afresh(recorded, content):
    before = recorded.write({FILE: content}).contents()
    for command in (["check"], ["sync"], ["baseline", "--prune"]):
        result = recorded.run(*command)
        assert result.exit_code == 2
        assert FILE in result.stderr
    assert recorded.contents() == before
    assert recorded.run("check", "--no-baseline").exit_code == 1
    recorded.run("baseline")
    assert recorded.run("check").exit_code == 0
