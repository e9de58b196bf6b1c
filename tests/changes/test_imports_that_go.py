"""An import that has just come or gone settles its dep."""

import pytest
from support.git import git
from support.hub import hub, wheels
from support.learning import learned
from support.repository import code
from support.workspace import build_file, rule

CHANGES = {"buildgen.toml": 'strict_deps = "changes"'}
LIBRARIES = {
    "lib/BUILD": build_file(rule("a", ":b"), rule("b"), rule("c")),
    "lib/a.py": "import lib.b\n",
    "lib/b.py": code("b"),
    "lib/c.py": code("c"),
}


def app(text, *deps, **attrs):
    return LIBRARIES | {"app/BUILD": build_file(rule("main", *deps, **attrs)), "app/main.py": text}


def test_it_settles_its_dep_beside_an_unresolved_import(repository):
    repository.commit(app("import sdk, lib.c\n", "//lib:b", "//lib:c"))
    said = repository.write({"app/main.py": "import sdk\n"}).sync(status=1).stdout
    assert repository.deps("//app:main") == ["//lib:b"]
    assert "removed //lib:c from //app:main, as it was there for lib.c" in said


def test_once_committed_it_counts_under_since_alone(repository):
    repository.commit(app("import sdk, lib.c\n", "//lib:c")).commit({"app/main.py": "import sdk\n"})
    assert repository.codes() == ["unresolved-import"]
    repository.sync("--since", "HEAD~1", status=1)
    assert repository.deps("//app:main") == []


def test_a_cached_result_does_not_outlast_a_commit(repository):
    repository.commit(app("import sdk, lib.c\n", "//lib:c")).write({"app/main.py": "import sdk\n"})
    assert repository.codes() == ["unresolved-import", "unused-dep"]
    assert repository.commit().codes() == ["unresolved-import"]


def test_explain_agrees(repository):
    repository.commit(app("import sdk, lib.c\n", "//lib:c")).write({"app/main.py": "import sdk\n"})
    assert "was there for lib.c" in repository.run("explain", "//app:main").stdout


def test_it_settles_a_dep_that_would_be_unsure(repository):
    deps = wheels("psycopg2", "sqlalchemy")
    repository.commit(hub("psycopg2", "sqlalchemy") | app("import psycopg2, sqlalchemy\n", *deps))
    repository.write({"app/main.py": "import sqlalchemy\n"}).sync()
    assert repository.deps("//app:main") == wheels("sqlalchemy")


def test_a_wheel_that_left_the_lock_with_its_import_goes(repository):
    repository.commit(hub("pyyaml", "six") | app("import yaml\n", *wheels("pyyaml")))
    repository.write(hub("six") | {"app/main.py": ""}).sync()
    assert repository.deps("//app:main") == []


@pytest.mark.parametrize(
    ("after", "stays"), [("", False), ("import kit.other\n", True), ('X = "kit.tools"\n', True)]
)
def test_a_label_that_policy_names_goes_unless_it_may_serve_more(repository, after, stays):
    policy = {"buildgen.toml": 'resolve."kit.tools" = "@bundle"'}
    repository.commit(policy | app("import kit.tools\n", "@bundle"))
    repository.write({"app/main.py": after}).sync(status=int("import" in after))
    assert repository.deps("//app:main") == ["@bundle"] * stays


def test_a_namesake_is_a_guess_and_stays(repository):
    repository.commit(app("import numpy\n", "@numpy")).write({"app/main.py": ""}).sync()
    assert repository.deps("//app:main") == ["@numpy"]


@pytest.mark.parametrize(
    ("members", "after", "stays"),
    [
        ((":b", ":c"), "", False),
        ((":b", ":c"), "import numpy.linalg\n", True),
        ((":b", ":c"), "import lib.c\n", True),
        ((":b", "@numpy"), "", True),
        ((), "", True),
    ],
)
def test_a_namesake_goes_if_its_files_are_known_and_unused(repository, members, after, stays):
    libraries = {"lib/BUILD": LIBRARIES["lib/BUILD"] + rule("numpy", *members, srcs=[])}
    policy = {"buildgen.toml": 'strict_deps = "changes"\nresolve.numpy = "@wheel"'}
    repository.commit(app("import numpy\n", "//lib:numpy") | libraries | policy)
    repository.write({"app/main.py": after}).sync()
    assert ("//lib:numpy" in repository.deps("//app:main")) == stays


@pytest.mark.parametrize(
    "files",
    [
        {"buildgen.toml": "strict_deps = false"},
        {"buildgen.toml": "remove_deps = false"},
        {"app/BUILD": build_file(rule("main", "//lib:c").replace('c"],', 'c"],  # keep'))},
        CHANGES | {"app/BUILD": build_file(rule("main", "//lib:c", strict_deps=False))},
    ],
)
def test_what_people_have_stated_still_holds(repository, files):
    repository.commit(app("import lib.c\n", "//lib:c") | files).write({"app/main.py": ""}).sync()
    assert repository.deps("//app:main") == ["//lib:c"]


@pytest.mark.parametrize("policy", ['strict_deps = "changes"', 'remove_deps = "changes"'])
def test_in_between_only_the_dep_of_the_import_goes(repository, policy):
    repository.commit(app("import lib.c\n", "//lib:a", "//lib:c") | {"buildgen.toml": policy})
    assert repository.findings() == []
    repository.write({"app/main.py": ""}).sync()
    assert repository.deps("//app:main") == ["//lib:a"]


def test_in_between_a_new_import_gets_its_dep_and_an_old_one_is_left(repository):
    old = {"app/BUILD": build_file(rule("main", "//lib:a"), rule("old", "//lib:a"))}
    old["app/old.py"] = "import lib.a, lib.b\n"
    repository.commit(app("import lib.a\n") | old | CHANGES)
    edits = {"app/main.py": "import lib.a, lib.b\n", "app/old.py": "import lib.a, lib.b, os\n"}
    repository.write(edits).sync()
    assert repository.deps("//app:main") == ["//lib:a", "//lib:b"]
    assert repository.deps("//app:old") == ["//lib:a"]


def test_false_keeps_its_meaning_for_a_new_import(repository):
    repository.commit(app("import lib.a\n", "//lib:a") | {"buildgen.toml": "strict_deps = false"})
    assert repository.write({"app/main.py": "import lib.a, lib.b\n"}).findings() == []


def test_in_between_a_hidden_owner_that_is_reached_anyway_is_no_finding(repository):
    hidden = build_file(rule("a", ":b"), rule("b", visibility=["//visibility:private"]), rule("c"))
    repository.commit(app("import lib.a\n", "//lib:a") | CHANGES | {"lib/BUILD": hidden})
    assert repository.write({"app/main.py": "import lib.a, lib.b\n"}).findings() == []


def test_a_dep_that_another_target_leans_on_stays(repository):
    repository.commit(app("import lib.a, lib.b\n", "//lib:a") | CHANGES)
    repository.write({"lib/a.py": ""}).sync()
    assert repository.deps("//lib:a") == [":b"]


def test_a_guarded_import_gets_a_dep_if_it_is_new(repository):
    guarded = "try:\n    import lib.{}\nexcept ImportError:\n    pass\n".format
    repository.commit(app(guarded("b")) | {"buildgen.toml": 'guarded_imports = "changes"'})
    repository.write({"app/main.py": guarded("b") + guarded("c")}).sync()
    assert repository.deps("//app:main") == ["//lib:c"]


def test_the_imports_of_a_deleted_source_have_gone(repository):
    files = app("import sdk\n", "//lib:c", srcs=["extra.py", "main.py"])
    repository.commit(files | {"app/extra.py": "import lib.c\n"})
    repository.write({"app/extra.py": None}).sync(status=1)
    assert repository.deps("//app:main") == []


@pytest.mark.parametrize(("others", "stays"), [((), False), ((":app",), True)])
def test_the_package_of_a_file_goes_if_its_neighbours_do_without(repository, others, stays):
    rules = rule("app", srcs=["__init__.py"]), rule("main", ":app"), rule("other", *others)
    files = {"app/__init__.py": "X = 1\n", "app/main.py": "from app import X\n", "app/other.py": ""}
    repository.commit(files | {"app/BUILD": build_file(*rules)}).write({"app/main.py": ""}).sync()
    assert repository.deps("//app:main") == [":app"] * stays


@pytest.mark.parametrize(("lax", "setting"), [(0, None), (3, "changes"), (20, False)])
def test_init_learns_how_strict_people_are(workspace, lax, setting):
    names = [f"m{number}" for number in range(20)]
    rules = [rule(x, "//lib:a", *["//lib:b"] * (n >= 2 * lax)) for n, x in enumerate(names)]
    files = {f"app/{name}.py": "import lib.a, lib.b\n" for name in names}
    workspace.write(LIBRARIES | files | {"app/BUILD": build_file(*rules)})
    assert learned(workspace).get("strict_deps") == setting


def test_a_repository_that_git_cannot_read_is_no_history(repository):
    repository.commit(app("import lib.c\n")).write({".git/index": b"broken"})
    assert repository.codes() == ["missing-dep"]


def test_check_writes_nothing_of_gits(repository):
    repository.commit(app("import lib.c\n", "//lib:c"))
    git(repository.root, "config", "core.fsmonitor", "touch ran; false")
    before = (repository.root / ".git/index").read_bytes()
    assert repository.write({"lib/b.py": code("b")}).findings() == []
    assert (repository.root / ".git/index").read_bytes() == before
    assert not (repository.root / "ran").exists()


def test_an_import_that_has_only_lost_its_module_has_not_gone(repository):
    repository.commit(hub("pyyaml", "six") | app("import yaml, lib.c\n", *wheels("pyyaml")))
    repository.write(hub("six") | {"app/main.py": "import yaml\n"}).sync(status=1)
    assert repository.deps("//app:main") == wheels("pyyaml")


def test_in_between_a_target_gets_what_it_reached_through_the_dep_that_goes(repository):
    repository.commit(app("import lib.a, lib.b\n", "//lib:a") | CHANGES)
    repository.write({"app/main.py": "import lib.b\n"}).sync()
    assert repository.deps("//app:main") == ["//lib:b"]


def test_since_also_counts_what_head_has(repository):
    repository.commit(app("") | CHANGES).commit(app("import lib.c\n", "//lib:c"))
    repository.write({"app/main.py": "X = 1\n"}).sync("--since", "HEAD~1")
    assert repository.deps("//app:main") == []


@pytest.mark.parametrize(("after", "stays"), [("import lib.b, os\n", True), ("", False)])
def test_a_target_that_gathers_others_goes_with_the_last_import_it_gave(repository, after, stays):
    libraries = {"lib/BUILD": LIBRARIES["lib/BUILD"] + rule("both", ":b", ":c", srcs=[])}
    repository.commit(app("import lib.b, lib.c\n", "//lib:both") | libraries | CHANGES)
    repository.write({"app/main.py": after}).sync()
    assert repository.deps("//app:main") == ["//lib:both"] * stays
