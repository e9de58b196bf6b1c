"""The hub `@pypi` of rules_python 2.2, which routes each wheel to one of the other hubs."""

import pytest
from support.workspace import build_file, rule

MODULE = """
bazel_dep(name = "rules_python", version = "{version}")
pip = use_extension("@rules_python//python/extensions:pip.bzl", "pip")
pip.parse(hub_name = "web", python_version = "3.12", requirements_lock = "//:web.txt")
pip.parse(hub_name = "batch", python_version = "3.12", requirements_lock = "//:batch.txt")
"""
LOCKS = {
    "batch.txt": "both==1\ncrunch==1\nwinonly==1 ; sys_platform == 'win32'\n",
    "web.txt": "both==2\nserve==1\n",
}
UNIFIED = 'use_repo(pip, "pypi")\n'
VENV = "@rules_python//python/config_settings:venv"


def importing(workspace, modules, lines=UNIFIED, *deps, version="2.2.0", **attrs):
    files = {"MODULE.bazel": MODULE.format(version=version) + lines, "a/x.py": f"import {modules}"}
    return workspace.write(LOCKS | files | {"a/BUILD": build_file(rule("x", *deps, **attrs))})


@pytest.mark.parametrize(
    ("lines", "label"),
    [
        (UNIFIED, "@pypi//both"),
        ('use_repo(pip, "batch", "pypi", "web")', "@pypi//both"),
        ('use_repo(pip, *["pypi"])', "@pypi//both"),
        ('use_repo(pip, wheels = "pypi")', "@wheels//both"),
        ('use_repo(pip, pypi = "web", wheels = "pypi")', "@wheels//both"),
    ],
)
def test_a_new_dep_names_it_as_use_repo_does(workspace, lines, label):
    importing(workspace, "both", lines).sync()
    assert workspace.deps("//a:x") == [label]


def test_it_has_the_wheels_of_every_hub(workspace):
    importing(workspace, "crunch, serve", UNIFIED, "@pypi//both", "@pypi//crunch", "@pypi//serve")
    workspace.sync()
    assert workspace.deps("//a:x") == ["@pypi//crunch", "@pypi//serve"]
    assert workspace.codes() == []


def test_a_target_stays_with_the_hub_that_it_uses(workspace):
    importing(workspace, "both, serve", 'use_repo(pip, "pypi", "web")', "@web//serve").sync()
    assert workspace.deps("//a:x") == ["@web//both", "@web//serve"]


@pytest.mark.parametrize(
    ("default", "held", "lacked", "lock"),
    [
        ("", "crunch", "serve", "batch.txt"),
        ('pip.default(default_hub = "web")', "serve", "crunch", "web.txt"),
    ],
)
def test_a_wheel_that_the_default_hub_lacks_is_not_written(workspace, default, held, lacked, lock):
    importing(workspace, f"{held}, {lacked}, nowhere", UNIFIED + default).sync(status=1)
    assert workspace.deps("//a:x") == [f"@pypi//{held}"]
    findings = workspace.findings()
    assert [x["code"] for x in findings] == ["unresolved-import"] * 2
    assert all(lock in x["remedy"] for x in findings)


def test_a_guarded_import_of_such_a_wheel_is_no_finding(workspace):
    source = "try:\n    import serve\nexcept ImportError:\n    pass\n"
    importing(workspace, "os").write({"a/x.py": source}).sync()
    assert (workspace.deps("//a:x"), workspace.codes()) == ([], [])


def test_a_target_or_the_policy_may_choose_the_hub(workspace):
    importing(workspace, "serve", kind="py_binary", config_settings={VENV: "web"}).sync()
    assert workspace.deps("//a:x") == ["@pypi//serve"]
    importing(workspace, "serve").write({"a/buildgen.toml": 'pip.hub = "web"'}).sync()
    assert workspace.deps("//a:x") == ["@pypi//serve"]


def test_a_wheel_of_some_platforms_comes_from_its_own_hub(workspace):
    importing(workspace, "winonly").sync(status=1)
    assert workspace.deps("//a:x") == []
    importing(workspace, "winonly", 'use_repo(pip, "batch", "pypi")').sync()
    assert "@batch//winonly" in workspace.deps("//a:x")


def test_a_wheel_that_another_module_is_to_supply(workspace):
    importing(workspace, "yaml", UNIFIED + 'pip.dep(name = "PyYAML")').sync()
    assert workspace.deps("//a:x") == ["@pypi//pyyaml"]


def test_a_hidden_hub_may_have_the_name_that_the_unified_one_is_given(workspace):
    importing(workspace, "crunch", 'use_repo(pip, web = "pypi")').sync()
    assert workspace.deps("//a:x") == ["@web//crunch"]


def test_the_hub_of_another_module_may_have_an_unknown_wheel(workspace):
    workspace.write({"buildgen.toml": "managed = true"})
    importing(workspace, "both", UNIFIED, "@pypi//both", "@pypi//theirs").sync()
    assert workspace.deps("//a:x") == ["@pypi//both", "@pypi//theirs"]


@pytest.mark.parametrize(
    ("lines", "version"),
    [
        ('use_repo(pip, "batch", "pypi")', "2.1.0"),
        ('other = use_extension("//:e.bzl", "e")\nuse_repo(other, "pypi")', "2.2.0"),
    ],
)
def test_other_repositories_of_that_name(workspace, lines, version):
    importing(workspace, "crunch", lines, version=version).sync()
    assert workspace.deps("//a:x") == ["@batch//crunch"]


@pytest.mark.parametrize(
    ("ours", "theirs", "label"),
    [
        ('"pypi"', 'alias = "web"', "@pypi//serve"),
        ('site = "web"', '"web"', "@site//serve"),
    ],
)
def test_another_extension_may_have_a_repository_named_as_a_hub(workspace, ours, theirs, label):
    lines = f'use_repo(pip, {ours})\npip.default(default_hub = "web")\n'
    lines += f'other = use_extension("//:e.bzl", "e")\nuse_repo(other, {theirs})'
    importing(workspace, "serve", lines).sync()
    assert workspace.deps("//a:x") == [label]
