"""Under pre-commit, or with `--tracked-only`, a run sees what the commit will hold."""

import pytest
from support.git import git
from support.workspace import build_file, rule

SCRATCH = "import nowhere\nimport shop.stock\n"
GLOB = 'py_library(\n    name = "bank",\n    srcs = glob(["*.py"]),\n)\n'
MACRO = 'def lib(name):\n    native.py_library(name = name, srcs = [name + ".py"])\n'


@pytest.fixture
def shop(repository, monkeypatch):
    monkeypatch.setenv("PRE_COMMIT", "1")
    return repository.commit(
        {
            ".gitignore": "local_*\n",
            "shop/BUILD": build_file(rule("cart"), rule("stock")),
            "shop/cart.py": "",
            "shop/stock.py": "COUNT = 1\n",
            "bank/BUILD": build_file(GLOB),
            "bank/tax.py": "",
        }
    )


def stage(shop, files):
    git(shop.write(files).root, "add", "--", *files)


@pytest.mark.parametrize("arguments", [[], ["--since", "HEAD"]], ids=["all", "since"])
@pytest.mark.parametrize(
    "untracked",
    [
        {"shop/scratch.py": SCRATCH},
        {"bank/in_the_glob.py": SCRATCH},
        {"bank/local_and_ignored.py": SCRATCH},
        {"new/deep/é.py": SCRATCH},
        {"new/BUILD": "("},
        {"shop/BUILD.bazel": "("},
        {"new/buildgen.toml": "["},
        {"shop/MODULE.bazel": ""},
    ],
    ids=lambda files: next(iter(files)),
)
def test_an_untracked_file_causes_no_finding_and_no_edit(shop, untracked, arguments):
    before = shop.write(untracked).contents()
    assert shop.findings(*arguments) == []

    stage(shop, {"shop/cart.py": "import shop.stock\n"})
    assert shop.codes(*arguments) == ["missing-dep"]
    assert shop.run("sync", *arguments).exit_code == 0
    changed = {path for path, data in shop.contents().items() if before.get(path) != data}
    assert changed == {"shop/BUILD", "shop/cart.py"}
    assert shop.read("shop/BUILD").count("stock") == 3
    assert shop.findings(*arguments) == []


def test_the_flags_outrank_the_variable_and_share_no_cached_result(shop, monkeypatch):
    shop.write({"shop/scratch.py": "X = 1\n"})
    assert shop.codes() == []
    assert shop.codes("--no-tracked-only") == ["missing-target"]
    monkeypatch.delenv("PRE_COMMIT")
    assert shop.codes("--tracked-only") == []
    assert shop.codes() == ["missing-target"]


def test_the_printed_command_leaves_untracked_files_out_too(shop):
    stage(shop, {"shop/cart.py": "import shop.stock\n"})
    assert shop.run("check").stdout.endswith("run: buildgen sync --tracked-only\n")


def test_a_file_counts_once_it_is_staged(shop):
    assert shop.write({"shop/new.py": "X = 1\n"}).codes() == []
    git(shop.root, "add", "shop/new.py")
    assert shop.codes() == ["missing-target"]


@pytest.mark.parametrize("options", [[], ["--cached"]])
def test_a_deletion_counts_even_if_the_file_stays_on_disk(shop, options):
    assert shop.codes() == []
    git(shop.root, "rm", *options, "shop/stock.py")
    assert shop.codes() == ["deleted-source"]
    assert shop.run("sync").exit_code == 0
    assert list(shop.rules("shop")) == ["cart"]


def test_a_listed_file_that_was_not_added_stops_the_commit_and_keeps_its_rule(shop):
    rules = build_file(rule("cart"), rule("stock"), rule("tax", tags=["by-hand"]))
    stage(shop.write({"shop/tax.py": "VAT = 20\n"}), {"shop/BUILD": rules})
    result = shop.run("sync")
    assert (result.exit_code, shop.read("shop/BUILD")) == (1, rules)
    assert "lists shop/tax.py, which git does not track" in result.stdout

    assert shop.write({"shop/tax.py": None}).run("sync").exit_code == 0
    assert list(shop.rules("shop")) == ["cart", "stock"]


def test_a_move_that_was_half_added_stops_the_commit_and_keeps_its_rule(shop):
    rules = build_file(rule("cart"), rule("stock", tags=["by-hand"]))
    shop.commit({"shop/BUILD": rules}).move("shop/stock.py", "shop/store.py")
    git(shop.root, "add", "--update")
    result = shop.run("sync")
    assert (result.exit_code, shop.read("shop/BUILD")) == (1, rules)
    assert "lists shop/stock.py, now shop/store.py, which git does not track" in result.stdout

    git(shop.root, "add", "shop/store.py")
    assert shop.run("sync").exit_code == 0
    assert shop.read("shop/BUILD") == rules.replace("stock", "store")


def test_what_is_a_half_added_move_is_not_cached(shop):
    git(shop.move("shop/stock.py", "shop/store.py").root, "add", "--update")
    for text, is_move in [("COUNT = 1\n", True), ("OTHER = 2\n", False), ("COUNT = 1\n", True)]:
        assert ("store.py" in shop.write({"shop/store.py": text}).run("check").stdout) == is_move


def test_a_package_whose_move_was_half_added_keeps_its_users(shop):
    rules = build_file(rule("cart", deps=["//bank"]), rule("stock"))
    shop.commit({"shop/BUILD": rules, "bank/tax.py": "VAT = 20\n"})
    (shop.root / "bank").rename(shop.root / "money")
    git(shop.root, "add", "--update")
    result = shop.run("sync")
    assert (result.exit_code, shop.read("shop/BUILD")) == (1, rules)
    assert "git does not track money/BUILD" in result.stdout


def test_an_import_of_a_file_that_the_commit_lacks_gets_no_dep(shop):
    stage(shop.write({"shop/forgotten.py": "X = 1\n"}), {"shop/cart.py": "import shop.forgotten\n"})
    assert shop.run("sync").exit_code == 1
    assert shop.codes() == ["unresolved-import"]
    assert "forgotten" not in shop.read("shop/BUILD")


def test_a_new_build_file_stops_the_commit_until_it_is_added(shop):
    stage(shop.write({"post/scratch.py": SCRATCH}), {"post/mail.py": "X = 1\n"})
    created = shop.run("sync")
    assert created.exit_code == 1
    assert created.stdout.endswith("Add the new files to the commit: git add -- post/BUILD\n")
    assert list(shop.rules("post")) == ["mail"]

    before = shop.write({"post/BUILD": shop.read("post/BUILD") + "# By hand.\n"}).contents()
    again = shop.run("sync")
    assert (again.exit_code, shop.contents()) == (1, before)
    assert "post/BUILD:1: write-failed: this file was not changed: git does not" in again.stdout

    git(shop.root, "add", "post/BUILD")
    assert (shop.run("sync").exit_code, shop.findings()) == (0, [])


def test_a_workspace_below_the_top_of_its_repository(shop):
    (shop.root / ".git").rename(shop.root.parent / ".git")
    refused = shop.run("check")
    assert refused.exit_code == 2
    assert "git tracks no file of this workspace" in refused.stderr

    git(shop.root.parent, "add", "--all")
    stage(shop.write({"shop/scratch.py": SCRATCH}), {"shop/cart.py": "import shop.stock\n"})
    assert shop.codes() == ["missing-dep"]


def test_the_index_of_another_repository_is_not_used(shop, tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_INDEX_FILE", str(tmp_path / "outer/.git/index.lock"))
    stage(shop, {"shop/cart.py": "import shop.stock\n"})
    assert shop.codes() == ["missing-dep"]


def test_it_needs_a_repository_and_cannot_watch(workspace):
    outside = workspace.run("check", "--tracked-only")
    assert outside.exit_code == 2
    assert "cannot tell which files are tracked" in outside.stderr
    watching = workspace.run("sync", "--tracked-only", "--watch")
    assert watching.exit_code == 2
    assert "--watch cannot be used with --tracked-only" in watching.stderr


def test_an_untracked_file_does_not_bring_up_old_drift(shop):
    shop.commit({"bank/tax.py": "import shop.stock\n"}).write({"bank/scratch.py": SCRATCH})
    stage(shop, {"shop/cart.py": "import shop.stock\n"})
    assert [finding["path"] for finding in shop.findings("--since", "HEAD")] == ["shop/cart.py"]


@pytest.mark.parametrize("module", ["local_made", "local_output.made"])
def test_an_ignored_file_that_its_build_file_names_is_seen(shop, module):
    path = module.replace(".", "/") + ".py"
    build = build_file(rule("cart"), rule("made", srcs=[path]), rule("stock"))
    sources = {f"shop/{path}": "import shop.stock\n", "shop/cart.py": f"import shop.{module}\n"}
    assert shop.commit({"shop/BUILD": build, **sources}).run("sync").exit_code == 0
    assert (shop.deps("//shop:cart"), shop.deps("//shop:made")) == ([":made"], [":stock"])


@pytest.mark.parametrize("path", ["buildgen.toml", "shop/buildgen.toml"])
def test_a_policy_that_was_not_added_still_protects_its_deps(shop, path):
    rules = build_file(rule("cart", deps=[":stock"]), rule("stock"))
    stage(shop.write({path: 'keep_deps = ["//shop:stock"]\n'}), {"shop/BUILD": rules})
    assert (shop.run("sync").exit_code, shop.read("shop/BUILD")) == (0, rules)


@pytest.mark.parametrize("added", [[], ["post/mail.py"]])
@pytest.mark.parametrize("source", ["", "import post.mail\n"])
def test_a_dep_on_a_package_that_was_not_added_stops_the_commit_and_stays(shop, source, added):
    mail = rule("mail", visibility=["//visibility:public"])
    shop.write({"post/BUILD": build_file(mail), "post/mail.py": "X = 1\n"})
    rules = build_file(rule("cart", deps=["//post:mail"]), rule("stock"))
    stage(shop, {"shop/BUILD": rules, "shop/cart.py": source})
    git(shop.root, "add", "shop", *added)
    result = shop.run("sync")
    assert (result.exit_code, shop.read("shop/BUILD")) == (1, rules)
    assert "depends on //post:mail, but git does not track post/BUILD" in result.stdout


def test_the_dep_on_a_package_goes_once_it_is_taken_out_of_the_index(shop):
    rules = build_file(rule("cart", deps=["//bank"]), rule("stock"))
    git(shop.commit({"shop/BUILD": rules}).root, "rm", "-r", "--cached", "bank")
    assert (shop.run("sync").exit_code, shop.deps("//shop:cart")) == (0, [])


def with_macro(label):
    return f'load("{label}", "lib")\n\nlib(name = "cart")\n\nlib(name = "stock")\n'


@pytest.mark.parametrize("loaded", ["//bank:lib.bzl", "//bank:all.bzl"])
def test_a_macro_that_was_not_added_stops_the_commit_and_all_edits_to_its_users(shop, loaded):
    passed_on = 'load(":lib.bzl", _lib = "lib")\n\nlib = _lib\n'
    shop.write({"bank/lib.bzl": MACRO})
    stage(shop, {"shop/BUILD": with_macro(loaded), "bank/all.bzl": passed_on})
    result = shop.run("sync")
    assert (result.exit_code, shop.read("shop/BUILD")) == (1, with_macro(loaded))
    assert "it loads bank/lib.bzl, which git does not track" in result.stdout

    git(shop.root, "add", "bank/lib.bzl")
    assert shop.findings() == []


def test_a_macro_that_git_ignores_is_seen(shop):
    shop.commit({"shop/BUILD": with_macro("//bank:local_lib.bzl"), "bank/local_lib.bzl": MACRO})
    assert shop.findings() == []


def test_a_module_file_that_was_not_added_still_names_the_wheels(shop):
    module = """
pip = use_extension("@rules_python//python/extensions:pip.bzl", "pip")
pip.parse(hub_name = "pypi", requirements_lock = "//:requirements.txt")
use_repo(pip, "pypi")
"""
    git(shop.root, "rm", "--cached", "MODULE.bazel")
    git(shop.root, "commit", "--message=Before Bazel")
    shop.write({"MODULE.bazel": module})
    stage(shop, {"requirements.txt": "six==1.0\n", "shop/cart.py": "import six\n"})
    assert shop.codes() == ["missing-dep"]
