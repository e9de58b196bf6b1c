"""Reads a project's name and version from `setup.cfg` or `setup.py`, where they are literals."""

import ast

from buildgen._project.pyproject import Project, VersionSource
from buildgen._python.statements import dotted
from buildgen._python.syntax import parse_source
from buildgen._wheel_name import is_valid


def read_setup(data: bytes, path: str) -> Project:
    """With no name, if the file has none or is broken."""
    fields = _setup_arguments(data) if path.endswith(".py") else _metadata_section(data)
    name, version = fields.get("name", ""), fields.get("version", "")
    if not is_valid(name):
        return Project(path)
    directive, _, value = (part.strip() for part in version.partition(":"))
    module, _, variable = value.rpartition(".")
    if directive == "attr" and variable.isidentifier():
        return Project(path, name, version_source=VersionSource(module, "", variable))
    if directive == "file":
        return Project(path, name, version_source=VersionSource(path=value))
    return Project(path, name, version)


def _setup_arguments(data: bytes) -> dict[str, str]:
    nodes = ast.walk(tree) if (tree := parse_source(data)) else ()
    calls = (x for x in nodes if isinstance(x, ast.Call))
    keywords = (x for call in calls if dotted(call.func).endswith("setup") for x in call.keywords)
    return {str(x.arg): str(x.value.value) for x in keywords if isinstance(x.value, ast.Constant)}


def _metadata_section(data: bytes) -> dict[str, str]:
    import configparser

    parser = configparser.RawConfigParser(strict=False)
    try:
        parser.read_file(data.decode("utf-8-sig", "replace").splitlines())
        return dict(parser.items("metadata"))
    except configparser.Error:
        return {}
