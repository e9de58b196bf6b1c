"""A run plans only the targets that a change can reach. `checked` holds its result to be right."""

import shutil

import pytest
from support.caching import age_all_files, change, checked, record_work
from support.git import commit, git, new_repository
from support.trust import PIP_MODULE
from support.workspace import Workspace, build_file, rule

from buildgen._facts import survey
from buildgen._pipeline import Resident
from buildgen._plan.deps.judge import Judge

PROJECT = {
    "MODULE.bazel": PIP_MODULE,
    "requirements.txt": "six==1.16\n",
    "buildgen.toml": "subtree.lax.strict_deps = false\n",
    "app/BUILD": build_file(rule("main", "//lib:top"), rule("other", "//lib:base")),
    "app/main.py": "import lib.top\n",
    "app/other.py": "import lib.base\nimport nowhere\n",
    "lib/BUILD": build_file(rule("base"), rule("spare"), rule("top", ":base")),
    "lib/base.py": "BASE = 1\n",
    "lib/spare.py": "SPARE = 1\n",
    "lib/top.py": "import lib.base\n",
    "lax/BUILD": build_file(rule("user", "//lib:top")),
    "lax/user.py": "import lib.top\nimport lib.spare\n",
    "made/a.py": "import made.b\n",
    "made/b.py": "B = 1\n",
    "made/buildgen.toml": "managed = true\n",
    "tools/run.py": "RUN = 1\n",
    "tools/buildgen.toml": "managed = true\n",
    "native/BUILD": 'cc_library(name = "fast", srcs = ["fast.cc"])\n',
}
WITH_SPARE = {"app/main.py": "import lib.spare\nimport lib.top\n"}
WHOLE = "the whole workspace"


@pytest.fixture
def project(workspace, monkeypatch):
    age_all_files(monkeypatch)
    workspace.write(PROJECT).sync(status=1)
    workspace.findings()
    return workspace


@pytest.fixture
def judged(monkeypatch):
    """A set that collects the labels which runs with a cache judge."""
    found, verdicts = set(), Judge.verdicts

    def recording(judge, labels):
        if judge._index.facts._table._path:
            found.update(labels if judge._index.part else [WHOLE])
        return verdicts(judge, labels)

    monkeypatch.setattr(Judge, "verdicts", recording)
    return found


EVERYDAY = {
    "an import comes": (WITH_SPARE, {"//app:main"}),
    "an import goes": ({"app/main.py": "MAIN = 1\n"}, {"//app:main"}),
    "a finding moves down": (
        {"app/other.py": "# Ours.\n" + PROJECT["app/other.py"]},
        {"//app:other"},
    ),
    "a dep is deleted by hand": (
        {"app/BUILD": build_file(rule("main"), rule("other", "//lib:base"))},
        {"//app:main"},
    ),
    "a target is hidden from its users": (
        {
            "lib/BUILD": build_file(
                rule("base", visibility=["//visibility:private"]),
                rule("spare"),
                rule("top", ":base"),
            )
        },
        {"//lib:base", "//app:other"},
    ),
    "a managed target gets a viewer": (
        {"tools/run.py": "import made.b\n"},
        {"//tools:run", "//made:b"},
    ),
    "a comment in a BUILD file": ({"app/BUILD": "# Ours.\n" + PROJECT["app/BUILD"]}, set()),
    "a BUILD file without Python": ({"native/BUILD": 'cc_library(name = "slow")\n'}, set()),
}


@pytest.mark.parametrize(("contents", "reached"), EVERYDAY.values(), ids=EVERYDAY)
def test_an_everyday_change_reaches_few_targets(project, judged, contents, reached):
    change(project, contents)
    checked(project)
    assert judged == reached
    project.run("sync")
    checked(project)
    assert judged == reached


def test_a_lax_target_is_judged_again_when_it_may_reach_something_else(project, judged):
    change(project, {"lax/user.py": "import lib.top\nimport lib.base\n"})
    project.run("sync")
    checked(project)
    judged.clear()
    change(project, {"lib/BUILD": build_file(rule("base"), rule("spare"), rule("top"))})
    assert "//lax:user needs //lib:base" in checked(project)
    assert judged == {"//lib:top", "//lax:user"}


DEEP = {
    "may lie on a cycle": {"lib/base.py": "import lib.top\n"},
    "files have come or gone": {"lib/new.py": "NEW = 1\n"},
    "requirements.txt has changed": {"requirements.txt": "six==1.17\n"},
    "buildgen.toml has changed": {"buildgen.toml": ""},
    "beyond its deps and visibility": {
        "lax/BUILD": build_file(rule("user", "//lib:top", "//lib:spare", testonly=True))
    },
    "shows other targets something new": {"lib/base.py": "def broken(:\n'''"},
}


@pytest.mark.parametrize("reason", DEEP)
def test_a_deeper_change_gets_a_whole_plan_and_the_profile_says_why(project, judged, reason):
    change(project, DEEP[reason])
    assert reason in project.run("check", "--profile").stderr
    assert WHOLE in judged
    checked(project)


def library(name, *deps, **attrs):
    return build_file(rule(name, *deps, **attrs), public=False)


X, MANAGED = "X = 1\n", "# buildgen: managed\n"
FOR_TYPES = "from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    import low.l\n"
WIDENING = {"buildgen.toml": 'visibility.on_violation = "widen"\n', "lib/a.py": X, "app/u.py": X}
READING = "from pathlib import Path\nopen(Path(__file__).parent / '{}.csv')\n"
WIRE = {
    "wire/BUILD": MANAGED
    + 'proto_library(name = "a_proto", srcs = ["a.proto"])\n\n'
    + rule("a_py", ":a_proto", kind="py_proto_library", srcs=[], visibility=["//old:__pkg__"]),
    "wire/a.proto": "",
    "old/BUILD": library("o", "//wire:a_py"),
    "old/o.py": "import wire.a_pb2\n",
    "app/BUILD": library("u"),
    "app/u.py": X,
}
# The workspace, the change to it, and the PATHS of the run after that.
FAR_REACHING = {
    "a target becomes an alias": (
        {"a/BUILD": build_file(rule("a"), rule("b", imports=["."])), "a/a.py": X, "a/b.py": X},
        {
            "a/BUILD": build_file(rule("a"), 'alias(name = "b", actual = ":a")\n'),
            "a/a.py": "import b\n",
        },
        [],
    ),
    "an unused dep stays outside PATHS, and must be visible": (
        WIDENING | {"lib/BUILD": library("a"), "app/BUILD": library("u", "//lib:a")},
        {},
        ["lib"],
    ),
    "a rule of another language is hidden from a target outside PATHS": (
        WIDENING
        | {"lib/BUILD": library("a") + 'cc_library(name = "x")\n', "app/BUILD": library("u")},
        {"app/BUILD": library("u", "//lib:x")},
        ["lib"],
    ),
    "a preferred umbrella becomes visible": (
        {
            "buildgen.toml": 'umbrellas."//api:all" = "prefer"\n',
            "impl/BUILD": library("a", visibility=["//api:__pkg__"]),
            "impl/a.py": X,
            "api/BUILD": library("all", "//impl:a", srcs=[], visibility=["//other:__pkg__"]),
            "app/BUILD": library("u"),
            "app/u.py": "import impl.a\n",
        },
        {"api/BUILD": library("all", "//impl:a", srcs=[], visibility=["//visibility:public"])},
        [],
    ),
    "a rule of a managed file that is no Python target gets a user": (
        WIRE,
        {"app/u.py": "import wire.a_pb2\n"},
        [],
    ),
    "a test reads another file": (
        {"buildgen.toml": 'add_data = "changes"\n', "a/x.csv": "", "a/y.csv": ""}
        | {"a/BUILD": library("a", data=["x.csv"]), "a/a.py": READING.format("x")},
        {"a/a.py": READING.format("y")},
        [],
    ),
    "an empty target that stands for a library gets a dep": (
        {
            "a/BUILD": library("a", "//tp:py_numpy"),
            "a/a.py": "import numpy\n",
            "tp/BUILD": build_file(rule("py_numpy", srcs=[], tags=["avoid_dep"])),
        },
        {"tp/BUILD": build_file(rule("py_numpy", "@far//:x", srcs=[], tags=["avoid_dep"]))},
        [],
    ),
    "a dep on the way of a lax target moves to pyi_deps": (
        {
            "top/buildgen.toml": "strict_deps = false\n",
            "top/BUILD": library("t", "//mid:m"),
            "top/t.py": "import mid.m\nimport low.l\n",
            "mid/BUILD": MANAGED + library("m", "//low:l", visibility=["//top:__pkg__"]),
            "mid/m.py": FOR_TYPES,
            "low/BUILD": build_file(rule("l")),
            "low/l.py": X,
        },
        {"mid/BUILD": MANAGED + library("m", pyi_deps=["//low:l"], visibility=["//top:__pkg__"])},
        [],
    ),
}


@pytest.mark.parametrize(("files", "contents", "paths"), FAR_REACHING.values(), ids=FAR_REACHING)
def test_a_change_that_bears_on_another_target(workspace, files, contents, paths):
    new_repository(workspace.write(files).root, {})
    before = checked(workspace)
    change(workspace, contents)
    assert checked(workspace, *paths) != before


@pytest.mark.parametrize("deps", [[], ["//wire:a_py"]], ids=["new dep", "dep by hand"])
def test_a_rule_that_is_no_python_target_is_widened_and_keeps_its_users(workspace, deps):
    workspace.write(WIRE).findings()
    workspace.write({"app/u.py": "import wire.a_pb2\n", "app/BUILD": library("u", *deps)}).sync()
    assert workspace.attr("//wire:a_py", "visibility") == ["//app:__pkg__", "//old:__pkg__"]


def test_a_tie_between_spellings_does_not_depend_on_earlier_runs(workspace):
    def user(name, wheel="", label=None):
        deps = [label or f"@pypi//{wheel}"] if wheel and label != "" else []
        return {
            f"{name}/BUILD": library(name, *deps),
            f"{name}/{name}.py": f"import {wheel or 'os'}",
        }

    workspace.write({"MODULE.bazel": PIP_MODULE, "requirements.txt": "six==1\nrich==1\n"})
    checked(
        workspace.write(
            user("a", "six") | user("m", "rich", "@pypi//rich:pkg") | user("n") | user("z")
        )
    )
    checked(workspace.write(user("a") | user("z", "six")))
    assert "missing-dep" in checked(workspace.write(user("n", "six", "")))


def test_a_build_file_that_becomes_unreadable(project):
    (project.root / "app/BUILD").unlink()
    (project.root / "app/BUILD").symlink_to("nowhere")
    assert "bad-build-file" in checked(project)


def test_a_resident_keeps_nothing_of_a_build_file_that_was_broken(workspace):
    sound = "# gazelle:resolve py foo //third:foo\n" + library("a")
    third = build_file('cc_library(name = "foo")')
    workspace.write({"a/BUILD": sound, "a/a.py": X, "third/BUILD": third}).findings()
    resident = Resident(workspace.write({"a/BUILD": f"{sound}py_library(\n"}).root, [])
    resident.sync()
    for contents in ({"a/BUILD": sound}, {"a/a.py": "import foo\n"}):
        workspace.write(contents)
        resident.sync(contents)
    assert workspace.deps("//a:a") == ["//third:foo"]


def test_a_resident_does_not_plan_ahead_when_no_plan_can_be_kept(workspace, judged):
    resident = Resident(workspace.write({"a/BUILD": "py_library(\n"}).root, [])
    resident.sync()
    judged.clear()
    resident.get_ready([])
    assert not judged


def test_a_dep_in_transitive_use_is_not_removed(project):
    change(project, {"lax/user.py": "import lib.top\nimport lib.base\n"})
    project.run("sync")
    checked(project)
    change(project, {"lib/top.py": "TOP = 1\n"})
    assert "through an unused dep" in project.run("sync", "--profile").stderr
    assert project.deps("//lib:top") == [":base"]


def test_one_edit_decodes_only_the_files_that_it_needs(project, monkeypatch):
    change(project, WITH_SPARE)
    asked, start = [], survey.Table.get_all
    monkeypatch.setattr(
        survey.Table, "get_all", lambda table, keys: asked.append(len(keys)) or start(table, keys)
    )
    assert "missing-dep" in project.codes()
    assert max(asked) <= 2


def test_paths_build_on_the_plan_for_the_whole_workspace(project, judged):
    change(project, WITH_SPARE)
    assert "missing-dep" not in checked(project, "lax")
    assert judged == {"//app:main", "//lax:user"}


def test_the_same_paths_build_on_their_own_last_plan(workspace, judged):
    checked(workspace.write(PROJECT), "app")
    judged.clear()
    change(workspace, WITH_SPARE)
    assert "missing-dep" in checked(workspace, "app")
    assert judged == {"//app:main"}


def test_since_in_a_fresh_checkout_with_a_restored_cache(project, tmp_path, judged, monkeypatch):
    new_repository(project.root, {})
    project.findings()
    commit(project.root, WITH_SPARE)
    git(tmp_path, "clone", str(project.root), clone := str(tmp_path / "ci" / project.root.name))
    checkout = Workspace(tmp_path / clone)
    shutil.rmtree(project.root)
    judged.clear()
    work = record_work(monkeypatch)
    assert checkout.codes("--since", "HEAD~") == ["missing-dep"]
    assert (judged, work) == ({"//app:main"}, ["app/main.py"])


def test_a_resident_neither_lists_nor_plans_everything_again(workspace, judged, monkeypatch):
    resident = Resident(workspace.write(PROJECT).root, [])
    written = resident.sync().written
    resident.get_ready(written)
    judged.clear()
    monkeypatch.setattr(survey, "walk", None)
    change(workspace, WITH_SPARE)
    assert resident.sync([*written, *WITH_SPARE]).written == ("app/BUILD",)
    assert judged == {"//app:main"}
