"""A pull request asks nobody to settle what the baseline accepts."""

import json

import pytest
from support.workspace import MODULE, build_file, rule

from buildgen._pipeline import sync_workspace

FILES = {
    "MODULE.bazel": MODULE,
    "shop/BUILD": build_file(rule("lib"), rule("tax")),
    "shop/lib.py": "import old_sdk\nimport new_sdk\nimport shop.tax\n",
    "shop/tax.py": "VAT = 20\n",
}
ACCEPTED = [
    {"code": code, "path": "shop/lib.py", "target": "//shop:lib", "subject": subject}
    for code, subject in [("unresolved-import", "old_sdk"), ("missing-dep", "//shop:tax")]
]


@pytest.mark.parametrize(
    ("baseline", "lists_old"),
    [(json.dumps({"version": 1, "findings": ACCEPTED}), False), ("<<<<<<< HEAD", True)],
    ids=["sound", "damaged"],
)
def test_the_body_has_every_change_and_only_new_findings(one_team, baseline, lists_old):
    one_team.push(FILES | {"buildgen-baseline.json": baseline})
    one_team.run(sync=sync_workspace)
    body = one_team.forge.pulls[0].body
    assert "needs //shop:tax" in body
    assert "new_sdk" in body
    assert ("old_sdk" in body) == lists_old
