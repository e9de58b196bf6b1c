"""Each finding code is still known, and has the severity that it had."""

import json

from released.stored import FIRST


def test_every_code_is_still_listed(interface, workspace):
    [run] = json.loads(workspace.run("check", "--format", "sarif").stdout)["runs"]
    assert interface["codes"].keys() <= {rule["id"] for rule in run["tool"]["driver"]["rules"]}


def test_default_severities(tmp_path):
    workspace = FIRST.copy("findings", tmp_path).write({"severity.toml": ""})
    found = {each["code"]: each["severity"] for each in workspace.findings("--no-baseline")}
    codes = FIRST.json("interface.json")["codes"]
    assert found.items() <= codes.items()
    assert codes.keys() - found.keys() == {"bad-path", "stale-baseline", "write-failed"}
