"""The bot looks back to its last merged commit, however shallow the caller's clone is."""

from support.git import git
from support.workspace import MODULE, build_file, rule

from buildgen._pipeline import sync_workspace

START = {
    "MODULE.bazel": MODULE,
    "shop/BUILD": build_file(rule("lib", ":tax"), rule("tax", tags=["money"])),
    "shop/lib.py": "import sdk\nimport shop.tax\n",
    "shop/tax.py": "VAT = 20\n",
}


def proposed(team):
    return git(team.forge.bare, "show", f"{team.branch}:shop/BUILD") + "\n"


def test_it_sees_what_changed_some_commits_ago(one_team):
    one_team.push(START)
    one_team.push({"shop/lib.py": "import sdk\n", "shop/tax.py": None, "shop/vat.py": "VAT = 20\n"})
    one_team.push({"shop/BUILD": "# The shop.\n" + START["shop/BUILD"]})
    one_team.push({"README": "Shop\n"})
    one_team.run(sync=sync_workspace)
    expected = build_file(rule("lib"), rule("vat", tags=["money"]))
    assert proposed(one_team) == "# The shop.\n" + expected


def test_a_dep_that_a_person_put_back_is_not_proposed_again(one_team):
    one_team.push(START)
    one_team.push({"shop/lib.py": "import sdk\n"})
    one_team.run(sync=sync_workspace)
    one_team.push({"README": "Shop\n"})
    git(one_team.desk, "merge", "--no-edit", f"origin/{one_team.branch}")
    git(one_team.desk, "push", "origin", "HEAD:main")
    one_team.forge.end(one_team.forge.pulls[0], "merged")
    one_team.push({"shop/BUILD": START["shop/BUILD"]})
    assert "in step" in one_team.run(sync=sync_workspace).report


def test_it_deletes_a_build_file_that_is_left_empty(one_team):
    one_team.push(START)
    one_team.push({"shop/lib.py": None, "shop/tax.py": None})
    one_team.run(sync=sync_workspace)
    status = git(one_team.forge.bare, "diff", "--name-status", "main", one_team.branch)
    assert status == "D\tshop/BUILD"


def test_what_a_person_changed_with_its_build_file_is_settled(one_team):
    one_team.push(START)
    without = build_file(rule("lib"), rule("tax"))
    one_team.push({"shop/lib.py": "import sdk\n", "shop/BUILD": without})
    one_team.push({"shop/BUILD": START["shop/BUILD"]})
    assert "in step" in one_team.run(sync=sync_workspace).report


def test_it_sees_what_came_between_its_base_and_a_squash(one_team):
    other = {
        name.replace("shop/", "mail/"): text.replace("shop.", "mail.")
        for name, text in START.items()
    }
    one_team.push(START | other)
    one_team.push({"shop/lib.py": "import sdk\n"})
    one_team.run(sync=sync_workspace)
    one_team.push({"mail/lib.py": "import sdk\n"})
    git(one_team.desk, "cherry-pick", f"origin/{one_team.branch}")
    git(one_team.desk, "push", "origin", "HEAD:main")
    one_team.forge.end(one_team.forge.pulls[0], "merged")
    one_team.run(sync=sync_workspace)
    assert one_team.changed() == ["mail/BUILD"]
