import json
import os
import shlex
import shutil
import subprocess
import sys
from typing import get_args

import pytest
from support.git import git, new_repository
from support.workspace import Workspace, build_file, rule

from buildgen._findings import Code, RunCode
from buildgen._report.result import SUMMARIES

IMPORTS_IT = "import os\nimport bank.tax\n"
DRIFT = {"shop/cart.py": IMPORTS_IT}


def lines_of(workspace, *arguments):
    return workspace.run("check", *arguments).stdout.splitlines()


def sarif_run(workspace):
    return json.loads(workspace.run("check", "--format", "sarif").stdout)["runs"][0]


def code_quality(workspace):
    return json.loads(workspace.run("check", "--format", "gitlab").stdout)


@pytest.mark.parametrize("form", ["text", "diff", "json", "github", "gitlab", "sarif"])
def test_every_format_has_the_same_status_and_writes_nothing(shop, form):
    assert shop.run("check", "--format", form).exit_code == 0
    before = shop.write(DRIFT).contents()
    assert shop.run("check", "--format", form).exit_code == 1
    assert shop.contents() == before


def test_text_points_at_the_import_and_the_dep_and_ends_with_the_command(shop):
    assert lines_of(shop) == ["No drift."]
    unused, missing, last = lines_of(shop.write(DRIFT))
    assert unused.startswith("shop/BUILD:8: unused-dep: ")
    assert missing.startswith("shop/cart.py:2: missing-dep: ")
    assert last == "2 changes needed in 1 BUILD file. To fix the drift, run: buildgen sync"


@pytest.mark.parametrize(
    "arguments", [["check", "a b/it's.py"], ["-C", "a b", "check", "."], ["check", "--", "-x"]]
)
def test_the_printed_command_fixes_what_was_reported_and_no_more(shop, arguments):
    shop.write(DRIFT | {"a b/it's.py": IMPORTS_IT, "-x/y.py": IMPORTS_IT})
    result = shop.run(*arguments)
    assert result.exit_code == 1
    program, *words = shlex.split(result.stdout.rpartition("run: ")[2])
    assert (program, shop.run(*words).exit_code) == ("buildgen", 0)
    assert shop.run(*arguments).exit_code == 0
    assert shop.deps("//shop:cart") == [":pricing"]


def test_repeats_of_a_finding_are_grouped(shop):
    lines = lines_of(shop.write({"bank/tax.py": "#\n" * 6 + "import nowhere\n" * 8}))
    assert lines[0] == "bank/tax.py:7: unresolved-import: nothing provides nowhere (8 places)"
    places = ", ".join(f"bank/tax.py:{line}" for line in range(8, 13))
    assert lines[1] == f"    also at {places} and 2 more"
    assert lines[3:] == ["No drift; 8 errors to settle."]


def test_a_warning_does_not_fail_the_check(shop):
    shop.write(
        {"buildgen.toml": 'severity.missing-dep = "warning"', "bank/tax.py": "import bank.rates"}
    )
    result = shop.run("check", "--format", "github")
    assert result.exit_code == 0
    assert result.stdout.startswith("::warning file=bank/tax.py,line=1,")


@pytest.mark.parametrize("form", ["text", "diff"])
@pytest.mark.parametrize(("no_color", "has_colour"), [("", True), ("1", False)])
def test_a_terminal_gets_colour_unless_no_color_is_set(shop, form, no_color, has_colour):
    pty = pytest.importorskip("pty")
    reading, terminal = pty.openpty()
    command = [sys.executable, "-m", "buildgen", "check", "--format", form]
    environment = os.environ | {"NO_COLOR": no_color}
    subprocess.run(command, cwd=shop.write(DRIFT).root, env=environment, stdout=terminal)
    shown = os.read(reading, 10_000)
    os.close(reading)
    os.close(terminal)
    assert b"shop/BUILD" in shown
    assert (b"\x1b[" in shown) == has_colour


def test_json(shop):
    shop.write({"bank/tax.py": "import bank.rates\n"})
    document = json.loads(shop.run("check", "--format", "json").stdout)
    finding = {
        "code": "missing-dep",
        "severity": "error",
        "path": "bank/tax.py",
        "line": 1,
        "message": "//bank:tax needs //bank:rates for bank.rates",
        "target": "//bank:tax",
        "subject": "//bank:rates",
        "details": [],
        "remedy": "Run `buildgen sync`.",
        "fixable": True,
        "build_file": "bank/BUILD",
    }
    expected = {"findings": [finding], "in_baseline": 0, "fix_command": "buildgen sync"}
    assert document == {"version": 1, **expected}


def test_annotations_stand_at_the_import_and_the_dep(shop):
    unused, missing, _ = lines_of(shop.write(DRIFT), "--format", "github")
    assert unused.startswith("::error file=shop/BUILD,line=8,title=buildgen unused-dep::")
    assert missing == (
        "::error file=shop/cart.py,line=2,title=buildgen missing-dep::shop/cart.py:2: "
        "//shop:cart needs //bank:tax for bank.tax%0ARun `buildgen sync`."
    )


def test_a_file_name_stays_text(shop):
    shop.write({"shop/50%,a\n::error::\x1b[2J.py": "x = 1\n"})
    annotation, _ = lines_of(shop, "--format", "github")
    assert " file=shop/50%25%2Ca%0A%3A%3Aerror%3A%3A" in annotation
    assert r"::shop/50%25,a\n::error::\x1b[2J.py:1: " in annotation
    assert lines_of(shop)[0].startswith(r"shop/50%,a\n::error::\x1b[2J.py:1: ")


def test_a_file_name_begins_no_workflow_command(shop):
    assert lines_of(shop.write({"::error::a.py": "x = 1\n"}))[0].startswith("./::error::a.py:1: ")


def test_forges_get_paths_from_the_top_of_the_repository(shop):
    new_repository(shop.write(DRIFT).root.parent, {})
    assert " file=workspace/shop/cart.py," in lines_of(shop, "--format", "github")[1]
    location = sarif_run(shop)["results"][1]["locations"][0]["physicalLocation"]
    assert location["artifactLocation"] == {"uri": "workspace/shop/cart.py"}
    assert code_quality(shop)[1]["location"]["path"] == "workspace/shop/cart.py"
    assert shop.findings()[1]["path"] == "shop/cart.py"


def test_sarif_has_what_code_scanning_requires(shop):
    shop.write(DRIFT | {"bank/tax.py": "import nowhere\n" * 2, "bank/é [1].py": "x = 1\n"})
    log = json.loads(shop.run("check", "--format", "sarif").stdout)
    assert log["$schema"].endswith("/sarif-2.1.0.json")
    assert log["version"] == "2.1.0"
    driver, results = log["runs"][0]["tool"]["driver"], log["runs"][0]["results"]
    assert driver["name"] == "buildgen"
    for described in driver["rules"]:
        for key in ("shortDescription", "fullDescription", "help"):
            assert 0 < len(described[key]["text"]) <= 1024
    assert {result["ruleId"] for result in results} <= {rule["id"] for rule in driver["rules"]}
    assert len({r["partialFingerprints"]["buildgenFinding/v1"] for r in results}) == 5
    places = [result["locations"][0]["physicalLocation"] for result in results]
    assert places[2]["artifactLocation"]["uri"] == "bank/%C3%A9%20%5B1%5D.py"
    assert r"bank/é \[1\].py" in results[2]["message"]["text"]
    assert places[4]["region"] == {"startLine": 2, "startColumn": 1, "endLine": 2, "endColumn": 16}


def test_sarif_fingerprints_outlast_moved_lines(shop):
    before = sarif_run(shop.write(DRIFT))["results"]
    after = sarif_run(shop.write({"shop/cart.py": "# Moved.\n" + IMPORTS_IT}))["results"]
    assert before != after
    assert [r["partialFingerprints"] for r in before] == [r["partialFingerprints"] for r in after]


# The hashes are what `hash` in src/fingerprints.ts of github/codeql-action gives for these files.
@pytest.mark.parametrize(
    ("source", "hashes"),
    [
        (b"import nowhere\n", ["649a099644eae2c0:1"]),
        (b"import os\r\n\r\nif os:\r\n\timport  nowhere", ["69197499ca545a72:1"]),
        ("\ufeffimport nowhere  # é 😀\n".encode(), ["4f026f9726ddf554:1"]),
        (b"# coding: latin-1\nimport nowhere  # caf\xe9\n", ["dc91c442ec1f1fda:1"]),
        (
            ("# 😀\n" + f"import nowhere  # {'-' * 100}\n" * 2).encode(),
            ["daec184136143b20:1", "daec184136143b20:2"],
        ),
    ],
    ids=["plain", "crlf", "bom", "latin-1", "repeated"],
)
def test_sarif_has_the_line_hash_that_github_computes(shop, source, hashes):
    results = sarif_run(shop.write({"bank/tax.py": source}))["results"]
    assert [r["partialFingerprints"]["primaryLocationLineHash"] for r in results] == hashes


def test_sarif_has_a_line_hash_where_there_is_no_file_to_read(shop):
    (shop.root / "loop").symlink_to("loop")
    [result] = sarif_run(shop)["results"]
    names = result["partialFingerprints"]
    assert names["primaryLocationLineHash"] == names["buildgenFinding/v1"]


def test_gitlab_gets_the_fields_of_a_code_quality_report(shop):
    assert code_quality(shop) == []
    shop.write(DRIFT | {"buildgen.toml": 'severity.unused-dep = "warning"'})
    unused, missing = code_quality(shop)
    assert (unused["check_name"], unused["severity"]) == ("unused-dep", "minor")
    assert isinstance(missing.pop("fingerprint"), str)
    assert missing == {
        "check_name": "missing-dep",
        "description": "//shop:cart needs //bank:tax for bank.tax\nRun `buildgen sync`.",
        "severity": "major",
        "location": {"path": "shop/cart.py", "lines": {"begin": 2}},
    }


def test_gitlab_fingerprints_are_unique_and_outlast_other_edits(shop):
    twice = "import nowhere\n" * 2
    before = {x["fingerprint"] for x in code_quality(shop.write({"bank/tax.py": twice}))}
    shop.write({"bank/tax.py": f"# Moved.\nimport elsewhere\n{twice}"})
    other, *after = (x["fingerprint"] for x in code_quality(shop))
    assert len(before) == 2
    assert set(after) == before
    assert other not in before


def test_two_workspaces_of_a_repository_share_no_gitlab_fingerprint(shop):
    top = shop.write(DRIFT).root.parent
    twin = Workspace(shutil.copytree(shop.root, top / "twin"))
    new_repository(top, {})
    assert len({x["fingerprint"] for x in code_quality(shop) + code_quality(twin)}) == 4


def test_gitlab_gets_valid_text_for_a_file_name_that_is_not_utf8(shop):
    [issue] = code_quality(shop.write({os.fsdecode(b"shop/caf\xe9.py"): "x = 1\n"}))
    assert issue["location"]["path"] == r"shop/caf\udce9.py"


def test_every_code_has_a_summary():
    assert set(SUMMARIES) == {*get_args(Code), *get_args(RunCode)}


@pytest.mark.parametrize("command", [["check", "--format", "diff"], ["sync", "--diff"]])
@pytest.mark.parametrize("is_in_subfolder", [False, True])
def test_git_applies_the_diff(shop, tmp_path, command, is_in_subfolder):
    one_rule = build_file(rule("a"))
    builds = {
        "crlf": one_rule.replace("\n", "\r\n").encode(),
        "no_newline": one_rule.rstrip().encode(),
        "latin": b"# caf\xe9 \x0c\n" + one_rule.encode(),
        'é "q"': one_rule,
        "a space": one_rule,
    }
    shop.write({f"{folder}/BUILD": text for folder, text in builds.items()})
    shop.write({f"{folder}/a.py": IMPORTS_IT for folder in [*builds, "new", "new space"]})
    new_repository(tmp_path if is_in_subfolder else shop.root, {})
    result = shop.run(*command)
    assert result.stderr.endswith("run: buildgen sync\n")
    (tmp_path / "patch").write_bytes(result.stdout_bytes)
    git(shop.root, "apply", tmp_path / "patch")
    patched = shop.contents()
    git(shop.root, "apply", "--reverse", tmp_path / "patch")
    assert shop.contents() != patched
    shop.run("sync")
    assert shop.contents() == patched
