import pytest
import yaml

from buildgen._pip.manifest import Manifest, parse_manifest

CURRENT = b"""\
---
manifest:
  modules_mapping:
    google.cloud.storage: google-cloud-storage
    on: switch
    yaml: PyYAML
  pip_repository:
    name: pypi
integrity: 0123
"""
MODULES = {"google.cloud.storage": "google_cloud_storage", "on": "switch", "yaml": "pyyaml"}


@pytest.fixture(autouse=True, params=["C", "Python"])
def loader(request, monkeypatch):
    if request.param == "Python":
        monkeypatch.delattr(yaml, "CSafeLoader", raising=False)


@pytest.mark.parametrize(
    "data",
    [
        CURRENT,
        b"\xef\xbb\xbf" + CURRENT.replace(b"\n", b"\r\n"),
        CURRENT.replace(b"pip_repository:\n    name:", b"pip_deps_repository_name:"),
        CURRENT.replace(b"yaml:", b"yaml.__init__:"),
    ],
)
def test_old_and_new_forms(data):
    assert parse_manifest(data) == Manifest("pypi", MODULES, "")


@pytest.mark.parametrize(
    "data",
    [b"", b"# To be generated\n", b"manifest:\n", b"manifest:\n  modules_mapping: {}\n"],
)
def test_a_manifest_that_is_not_filled_yet(data):
    assert parse_manifest(data) == Manifest("", {}, "")


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"other: 1", "`manifest`"),
        (b"just words", "`manifest`"),
        (b"manifest: 1", "`manifest`"),
        (b"manifest: {modules_mapping: 1}", "not a table"),
        (b"manifest: {modules_mapping: {a: {b: c}}}", "'a'"),
        (b"manifest: {modules_mapping: {a: }}", "'a'"),
        (b"manifest: {modules_mapping: {a: b.}}", "'a'"),
        (b"manifest: {pip_repository: {name: a b}}", "'a b'"),
        (b"a: &a {x: y}\nb: {c: *a, d: *a}", "alias"),
        (b"- manifest", "list"),
        (b"{{a: b}: c}", "nests"),
        pytest.param(b"{a: " * 100_000, "nests", id="nesting"),
        (b"manifest:\n  a: b\n c: d\n", "line 3"),
        (b"\x00\xff", "not text"),
    ],
)
def test_broken_manifests(data, reason):
    manifest = parse_manifest(data)
    assert manifest.modules == {}
    assert reason in manifest.problem
