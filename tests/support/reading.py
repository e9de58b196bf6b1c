"""Reads BUILD files, and evaluates Starlark, against a workspace that is held in a dict."""

from textwrap import dedent

from buildgen._bazel.reader import Reader
from buildgen._bazel.rules import Package
from buildgen._workspace.encoding import decoded, encoded


def reader_of(workspace, opened=None):
    def read(path):
        if opened is not None:
            opened.append(path)
        if path not in workspace:
            raise FileNotFoundError(path)
        return dedent(workspace[path]).encode()

    return Reader(read)


def read_package(text, files=(), workspace=None):
    """The package `pkg`, checked to survive the cache unchanged."""
    data = text if isinstance(text, bytes) else dedent(text).encode()
    package = reader_of(workspace or {}).package("pkg", "pkg/BUILD", data, files)
    assert decoded(encoded(package), Package) == package
    return package


def read_attribute(expression, before="", files=(), workspace=None):
    text = f"{dedent(before)}\nrule_kind(name = 'x', deps = {expression})\n"
    package = read_package(text, files, workspace)
    assert package.problem is None
    return package.rules[-1].attrs["deps"]


def read_result(body):
    """The attribute that a function with this body gives. In it `OTHER` is opaque."""
    lines = "".join(f"    {line}\n" for line in dedent(body).splitlines())
    workspace = {"pkg/f.bzl": f"load('@other//:x.bzl', 'OTHER')\ndef f():\n{lines}"}
    return read_attribute("f()", "load(':f.bzl', 'f')", workspace=workspace)
