import shlex

import pytest
from support.git import commit, git, new_repository
from support.workspace import Workspace, build_file, rule


@pytest.fixture(params=["at the top", "in a subfolder"])
def branch(shop, request):
    """A branch of a `main` that has drift: //shop:stock lacks its dep on //bank:rates."""
    shop.write({"shop/stock.py": "import bank.rates\n"})
    new_repository(shop.root if request.param == "at the top" else shop.root.parent, {})
    git(shop.root, "switch", "--create", "work")
    return shop


def reported(workspace, *paths):
    return sorted((f["code"], f["target"]) for f in workspace.findings("--since", "main", *paths))


def fix(workspace):
    """Run the printed command, and confirm that it settles the change but not the old drift."""
    output = workspace.run("check", "--since", "main").stdout
    workspace.sync(*shlex.split(output.rpartition("run: buildgen sync")[2]))
    assert reported(workspace) == []
    assert workspace.deps("//shop:stock") == []


def test_old_drift_stays_out(branch):
    assert reported(branch) == []
    assert reported(branch.write({"README.md": "Words.\n"})) == []


def test_committed_uncommitted_and_untracked_changes_count(branch):
    commit(branch.root, {"shop/cart.py": ""})
    branch.write({"shop/pricing.py": "import bank.tax\n", "bank/fees.py": "FEE = 1\n"})
    assert reported(branch) == [
        ("missing-dep", "//shop:pricing"),
        ("missing-target", "//bank:fees"),
        ("unused-dep", "//shop:cart"),
    ]
    assert reported(branch, "bank") == [("missing-target", "//bank:fees")]
    fix(branch)


def test_later_commits_of_the_base_do_not_count(branch):
    git(branch.root, "switch", "main")
    commit(branch.root, {"shop/stock.py": ""})
    git(branch.root, "switch", "work")
    assert reported(branch) == []


def test_a_changed_file_brings_the_old_drift_of_its_own_target(branch):
    branch.write({"shop/stock.py": "import bank.rates  # Edited.\n"})
    assert reported(branch) == [("missing-dep", "//shop:stock")]


def test_a_deleted_file_reaches_its_importers(branch):
    branch.write({"shop/pricing.py": None})
    assert {("deleted-source", "//shop:pricing"), ("unresolved-import", "//shop:cart")} <= set(
        reported(branch)
    )
    fix(branch.write({"shop/cart.py": ""}))
    assert "pricing" not in branch.rules("shop")


def test_a_moved_file_redirects_an_unchanged_importer(branch):
    branch.write({"shop/pricing.py": None, "shop/pricing/__init__.py": "RATE = 1\n"})
    fix(branch)
    (owner,) = branch.run("owner", "shop.pricing").stdout.split()
    assert branch.run("explain", "//shop:cart", owner).stdout.count("directly") == 1


def test_a_changed_build_file_redirects_an_unchanged_importer(branch):
    rules = rule("cart", ":pricing"), rule("pricing", srcs=["other.py"]), rule("stock")
    prices = rule("prices", srcs=["pricing.py"])
    branch.write({"shop/BUILD": build_file(*rules, prices), "shop/other.py": ""})
    assert reported(branch) == [("missing-dep", "//shop:cart"), ("unused-dep", "//shop:cart")]
    fix(branch)


def test_a_changed_policy_redirects_an_unchanged_importer(branch):
    branch.write({"buildgen.toml": '[resolve]\n"shop.pricing" = "@prices//:lib"\n'})
    branch.write({"shop/BUILD": build_file(rule("cart"), rule("pricing"), rule("stock"))})
    fix(branch)
    assert branch.deps("//shop:cart") == ["@prices//:lib"]


def test_a_new_import_of_old_files_without_a_target_gives_them_one(branch):
    git(branch.root, "switch", "main")
    commit(
        branch.root, {"bank/a.py": "import bank.b\n", "bank/b.py": "B = 1\n", "bank/c.py": "C = 1"}
    )
    fix(branch.write({"bank/tax.py": "import bank.a\n"}))
    assert set(branch.rules("bank")) == {"a", "b", "rates", "tax"}


def test_a_new_finding_about_a_build_file_brings_none_of_its_old_drift(branch):
    branch.write({"shop/BUILD": "# gazelle:python_unheard_of 1\n" + branch.read("shop/BUILD")})
    assert reported(branch) == [("unsupported-directive", None)]


@pytest.mark.parametrize("revision", ["mian", "", "--all"])
def test_an_unknown_revision_is_status_2(branch, revision):
    result = branch.run("check", f"--since={revision}")
    assert (result.exit_code, result.stdout) == (2, "")


def test_a_workspace_outside_git_is_status_2(shop):
    result = shop.run("sync", "--since", "main")
    assert result.exit_code == 2
    assert "not a git repository" in result.stderr


def test_a_shallow_clone_is_told_how_to_deepen(shop, tmp_path):
    new_repository(shop.root, {})
    git(shop.root, "switch", "--create", "work")
    commit(shop.root, {"shop/cart.py": ""})
    git(tmp_path, "clone", "--depth=1", shop.root.as_uri(), "clone")
    clone = Workspace(tmp_path / "clone")
    result = clone.run("check", "--since", "origin/main")
    assert result.exit_code == 2
    git(clone.root, *shlex.split(result.stderr.split("`")[1])[1:])
    assert clone.codes("--since", "origin/main") == ["unused-dep"]
