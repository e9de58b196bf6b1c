"""Finding hubs and their lock files, and looking imports up in them."""

import re

import pytest
from support.workspace import MODULE, build_file, rule

PIP = MODULE + 'pip = use_extension("@rules_python//python/extensions:pip.bzl", "pip")\n'
UV = MODULE + 'uv = use_extension("@aspect_rules_py//uv/unstable:extension.bzl", "uv")\n'
LOCKS = {
    "one.txt": "one==1 \\\n    --hash=sha256:00\n",
    "locks/two.txt": "two[x]==2 ; python_version >= '3'\n",
    "locks/both.txt": "-r ../one.txt\n-r two.txt\n-r both.txt\n",
    "uv.lock": 'version = 1\n[[package]]\nname = "one"\n[[package]]\nname = "two"\n',
    "pylock.toml": 'lock-version = "1.0"\npackages = [{name = "one"}, {name = "two"}]\n',
}
MANIFEST = "manifest:\n  modules_mapping: {%s}\n  pip_repository:\n    name: pypi\n"


def parse(lock, hub="pypi", version="3.11"):
    return f'pip.parse(hub_name="{hub}", python_version="{version}", requirements_lock="{lock}")\n'


def wheels_in_any_branch(workspace, label):
    return sorted(set(re.findall(r"@pypi//\w+", str(workspace.deps(label)))))


def importing(workspace, source, locked="", files=None, version="3.11"):
    module = PIP + parse("//:lock.txt", version=version)
    base = {"MODULE.bazel": module, "lock.txt": "".join(f"{name}==1\n" for name in locked.split())}
    base |= {"a/BUILD": build_file(rule("x")), "a/x.py": source}
    return workspace.write(base | (files or {}))


@pytest.mark.parametrize(
    "module",
    [
        PIP + parse("//locks:both.txt"),
        PIP + parse("//:uv.lock"),
        PIP + parse(":pylock.toml"),
        PIP + parse("//locks:both.txt", "inner") + 'use_repo(pip, pypi = "inner")',
        PIP + parse("//:one.txt") + parse("//locks:two.txt", version="3.12"),
        PIP + 'pip.parse(hub_name="pypi", requirements_lock="//:one.txt",'
        ' requirements_windows="//locks:two.txt")',
        PIP + 'pip.parse(hub_name="pypi", requirements_by_platform='
        '{"//:one.txt": "linux_*,osx_*", "//locks:two.txt": "cp3.13_windows_x86_64"})',
        PIP + '[pip.parse(hub_name="pypi", python_version=v, requirements_lock="//%s.txt" % f)'
        ' for v, f in {"3.11": ":one", "3.12": "locks:two"}.items()]',
        UV + 'uv.declare_hub(hub_name="pypi")\nuv.project(hub_name="pypi", lock="//:uv.lock")',
        UV + 'uv.lockfile(hub_name="pypi", venv_name="v", src="//:uv.lock")',
        MODULE + 'include("//:py.MODULE.bazel")',
    ],
)
def test_hubs_in_a_module(workspace, module):
    files = {"MODULE.bazel": module, "py.MODULE.bazel": PIP + parse("//:uv.lock")}
    importing(workspace, "import one, two\n", files=LOCKS | files).sync()
    assert wheels_in_any_branch(workspace, "//a:x") == ["@pypi//one", "@pypi//two"]


@pytest.mark.parametrize(
    "text",
    [
        'load("@rules_python//python:pip.bzl", "pip_parse")\n'
        'pip_parse(name = "pypi", requirements_lock = "//locks:both.txt")',
        'load("@rules_python//python:pip.bzl", parse = "pip_parse")\n'
        'parse(name = "pypi", requirements_lock = "@//locks:both.txt")',
        'load("//:deps.bzl", "deps")\ndeps()',
        'load("@far//:init.bzl", "init")\n'
        'init(requirements = {"3.11": "//:one.txt", "3.12": "//locks:two.txt"})\n'
        'load("@pypi//:requirements.bzl", "install_deps")',
    ],
)
def test_hubs_in_a_workspace_file(workspace, text):
    macro = """
        load("@rules_python//python:pip.bzl", "pip_parse")
        def deps():
            pip_parse(name = "pypi", requirements_lock = "//locks:both.txt")
    """
    files = {"MODULE.bazel": None, "WORKSPACE": text, "deps.bzl": macro, "BUILD": ""}
    importing(workspace, "import one, two\n", files=LOCKS | files).sync()
    assert wheels_in_any_branch(workspace, "//a:x") == ["@pypi//one", "@pypi//two"]


def test_a_bare_wheel_file_is_in_a_hub_only_if_pip_reads_the_lock(workspace):
    importing(workspace, "import one\n", files={"lock.txt": "./one-1.0-py3-none-any.whl\n"})
    workspace.sync(status=1)
    assert workspace.codes() == ["bad-lock-file", "unresolved-import"]
    text = 'pip_install(name = "pypi", requirements = "//:lock.txt")'
    workspace.write({"MODULE.bazel": None, "WORKSPACE": text}).sync()
    assert workspace.deps("//a:x") == ["@pypi//one"]


def test_each_subtree_takes_its_own_hub(workspace):
    files = {"MODULE.bazel": PIP + parse("//a:lock.txt", "ha") + parse("//b:lock.txt", "hb")}
    files |= {"a/lock.txt": "one==1\n", "b/lock.txt": "one==2\n"}
    files["c/buildgen.toml"] = 'pip.hub = "hb"\n'
    for folder in "abc":
        files |= {f"{folder}/BUILD": build_file(rule("x")), f"{folder}/x.py": "import one, bs4\n"}
    workspace.write(files).sync(status=1)
    assert [workspace.deps(f"//{x}:x") for x in "abc"] == [["@ha//one"], *[["@hb//one"]] * 2]
    findings = workspace.findings()
    for finding, lock in zip(findings, ("a/lock.txt", "b/lock.txt", "b/lock.txt"), strict=True):
        assert f"(a guess: beautifulsoup4) to {lock};" in finding["remedy"]


def test_a_finding_names_one_of_several_lock_files(workspace):
    module = PIP + parse("//:one.txt") + parse("//locks:two.txt", version="3.12")
    (finding,) = importing(
        workspace, "import bs4\n", files=LOCKS | {"MODULE.bazel": module}
    ).findings()
    assert "to one.txt and the other lock files of @pypi;" in finding["remedy"]


@pytest.mark.parametrize(
    ("steps", "name"),
    [(3, "by_policy"), (2, "by_manifest"), (1, "by_metadata"), (0, "thing")],
)
def test_the_order_of_lookup(workspace, steps, name):
    policy = ["[pip]\n", 'metadata = ["env"]\n', "", 'modules = { thing = "By.Policy" }\n']
    files = {
        "buildgen.toml": "".join(policy[: steps + 1]),
        "env/by_metadata-1.dist-info/RECORD": "thing/__init__.py,,\n",
    }
    if steps >= 2:
        files["gazelle_python.yaml"] = MANIFEST % "thing: by_manifest"
    locked = "by-policy by-manifest by-metadata thing"
    importing(workspace, "from thing.sub import x\n", locked, files).sync()
    assert workspace.deps("//a:x") == [f"@pypi//{name}"]


def test_names_that_differ_and_shared_namespaces(workspace):
    source = "import yaml\nfrom google.cloud import storage\nfrom google.protobuf import message\n"
    importing(workspace, source, "PyYAML google-cloud-storage google-cloud-pubsub protobuf").sync()
    names = ["google_cloud_storage", "protobuf", "pyyaml"]
    assert workspace.deps("//a:x") == [f"@pypi//{name}" for name in names]


def test_a_stale_manifest_gives_way(workspace):
    files = {"gazelle_python.yaml": MANIFEST % "cv2: opencv_python"}
    importing(workspace, "import cv2\n", "opencv-python-headless", files).sync()
    assert workspace.deps("//a:x") == ["@pypi//opencv_python_headless"]


@pytest.mark.parametrize(
    "files",
    [
        {"gazelle_python.yaml": MANIFEST % "thing: gone"},
        {"buildgen.toml": 'pip.modules = { thing = "gone" }\n'},
        {"buildgen.toml": 'resolve = { thing = "@pypi//gone" }\n'},
    ],
    ids=["manifest", "modules", "resolve"],
)
def test_a_wheel_that_the_hub_lacks_is_not_written(workspace, files):
    result = importing(workspace, "import thing\n", "other", files).sync(status=1)
    assert workspace.deps("//a:x") == []
    assert workspace.codes() == ["unresolved-import"]
    assert "gone" in result.stdout


@pytest.mark.parametrize(
    ("version", "module", "locked", "deps"),
    [
        ("3.11", "tomllib", "", []),
        ("3.11", "distutils.core", "setuptools", []),
        ("3.12", "distutils.core", "setuptools", ["@pypi//setuptools"]),
        ("3.13", "cgi", "legacy-cgi", ["@pypi//legacy_cgi"]),
        ("3.11", "dataclasses", "dataclasses", []),
        ("3.6", "dataclasses", "dataclasses", ["@pypi//dataclasses"]),
        ("3.8", "backports.zoneinfo", "backports.zoneinfo", ["@pypi//backports_zoneinfo"]),
    ],
)
def test_the_standard_library_of_the_workspace(workspace, version, module, locked, deps):
    importing(workspace, f"import {module}\n", locked, version=version).sync()
    assert workspace.deps("//a:x") == deps


@pytest.mark.parametrize(
    ("version", "module", "words"),
    [("3.10", "tomllib", "3.11 or later"), ("3.12", "distutils", "3.11 or earlier")],
)
def test_a_module_of_another_python(workspace, version, module, words):
    (finding,) = importing(workspace, f"import {module}\n", version=version).findings()
    assert f"Only Python {words} has {module}" in finding["remedy"]


def test_a_module_of_another_python_beside_its_backport(workspace):
    source = """
        import sys
        if sys.version_info >= (3, 11):
            import tomllib
        else:
            import tomli as tomllib
    """
    importing(workspace, source, "tomli", version="3.10").sync()
    assert workspace.deps("//a:x") == ["@pypi//tomli"]
