"""A bad policy is status 2, with its file and key, and nothing is written."""

import pytest
from support.trust import DRIFTED

BAD = [
    ("strict_dep = true", "strict_dep: unknown key; did you mean `strict_deps`?"),
    ('[generate]\nmod = "file"', "generate.mod: unknown key; did you mean `mode`?"),
    ('[[macros]]\nname = "m"\nroll = "test"', "macros[0].roll: unknown key; did you mean `role`?"),
    ('[severity]\ncycles = "off"', "severity.cycles: unknown key; did you mean `cycle`?"),
    ("[subtree.x.pip]\nhubz = {}", "subtree.x.pip.hubz: unknown key; did you mean `hub"),
    ('[[forbid]]\nfrm = "//a"', "forbid[0].frm: unknown key; did you mean `from`?"),
    ("zzz = 1", "zzz: unknown key; the keys are "),
    ("str = 1", "str: unknown key"),
    ('remove_deps = "no"', "remove_deps: should be a valid boolean"),
    ('exclude = "vendor"', "exclude: should be a valid array"),
    ("python_version = 3.12", "python_version: should be a valid string"),
    ("[visibility]\nmax_packages = nan", "visibility.max_packages: "),
    ('[generate]\nmode = "files"', "generate.mode: should be 'auto', 'file', 'package' or 'off'"),
    ('[generate]\ntest_name = "{file}"', "generate.test_name: {file} is not known"),
    ('[generate]\nrules = [{ macro = "py_lib" }]', "generate.rules.macro: "),
    ('[resolve]\nnumpy = "numpy"', "resolve.numpy: 'numpy' should be a label"),
    ('[resolve]\nabsl.app = "@absl//:app"', "resolve.absl"),
    ('required_version = ">=99"', "required_version: this is buildgen "),
    ('extends = ["tensorflo"]', "extends: there is no preset 'tensorflo'"),
    ('extends = ["buildgen.toml"]', "extends: a cycle: "),
    ('extends = ["../../other.toml"]', "extends: ../../other.toml is outside the workspace"),
    ('roots = ["../.."]', "roots: '../..' should be a folder below"),
    ('[subtree.".."]\nmanaged = true', "subtree: '..' should be a folder below"),
    ("managed = true\nmanaged = false", "not valid TOML: "),
]


@pytest.mark.parametrize(("policy", "message"), BAD, ids=[policy for policy, _ in BAD])
def test_the_message_has_file_and_key(workspace, policy, message):
    before = workspace.write(DRIFTED | {"app/buildgen.toml": policy}).contents()
    result = workspace.run("sync")
    assert (result.exit_code, result.stdout) == (2, "")
    assert f"buildgen: app/buildgen.toml: {message}" in result.stderr
    assert workspace.contents() == before


def test_a_cycle_of_extends_is_spelled_out(workspace):
    names = {"buildgen.toml": "a.toml", "a.toml": "b.toml", "b.toml": "a.toml"}
    workspace.write({name: f'extends = ["{other}"]' for name, other in names.items()})
    result = workspace.run("check")
    assert result.exit_code == 2
    assert "buildgen.toml -> a.toml -> b.toml -> a.toml" in result.stderr


def test_a_missing_extended_file_is_named(workspace):
    result = workspace.write({"buildgen.toml": 'extends = ["base.toml"]'}).run("check")
    assert result.exit_code == 2
    assert "base.toml: cannot read this policy: No such file" in result.stderr
