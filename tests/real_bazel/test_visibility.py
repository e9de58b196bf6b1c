"""buildgen and Bazel agree on which deps are visible."""

import itertools
import json
import re

from support.workspace import LOAD

GROUPS = """
package_group(name = "tree", packages = ["//a/..."])
package_group(name = "one", packages = ["//a"])
package_group(name = "cut", packages = ["-//a/b/...", "//a/..."])
package_group(name = "cut_one", packages = ["//...", "-//a/b"])
package_group(name = "mended", packages = ["//a/b/c"], includes = [":cut"])
package_group(name = "not_cut", packages = ["-//a/b/..."], includes = [":tree"])
package_group(name = "nested", includes = ["//groups:mended", "root"])
package_group(name = "root", packages = ["//"])
package_group(name = "public", packages = ["public"])
package_group(name = "private", packages = ["private"])
package_group(name = "empty")
"""
VISIBILITIES = [
    None,
    [],
    ["//visibility:public"],
    ["//visibility:private"],
    ["//:__pkg__"],
    ["//:__subpackages__"],
    ["//a:__pkg__", "//ab:__pkg__"],
    ["@//a:__subpackages__"],
    [":__subpackages__"],
    ["//groups:cut", "//a/b:__pkg__"],
    *([f"//groups:{name}"] for name in re.findall(r'name = "(\w+)"', GROUPS)),
]
DEFAULTS = {"plain": None, "open": ["//visibility:public"], "grouped": ["//groups:cut"]}
VIEWERS = ["", "a", "a/b", "a/b/c", "ab", "plain/sub"]


def call(kind, **attrs):
    given = (f"{key} = {json.dumps(value)}" for key, value in attrs.items() if value is not None)
    return f"{kind}({', '.join(given)})\n"


def library_files():
    """Each visibility on a library, and on an alias of a private one, under each default."""
    files, deps = {"groups/BUILD": GROUPS}, {}
    for package, default in DEFAULTS.items():
        text = LOAD + (call("package", default_visibility=default) if default else "")
        text += call("py_library", name="inner", srcs=["inner.py"], visibility=[])
        files[f"{package}/inner.py"] = ""
        for number, visibility in enumerate(VISIBILITIES):
            name = f"m{number}"
            text += call("py_library", name=name, srcs=[f"{name}.py"], visibility=visibility)
            text += call("alias", name=f"to{number}", actual=":inner", visibility=visibility)
            files[f"{package}/{name}.py"] = ""
            deps[f"//{package}:{name}"] = f"{package}.{name}"
            deps[f"//{package}:to{number}"] = f"{package}.inner"
        files[f"{package}/BUILD"] = text
    return files, deps


def test_every_form_from_every_place(workspace, bazel):
    files, deps = library_files()
    for viewer, (label, module) in itertools.product(VIEWERS, deps.items()):
        name, folder = re.sub(r"\W", "_", label[2:]), f"{viewer}/".lstrip("/")
        text = call("py_library", name=name, srcs=[f"{name}.py"], deps=[label])
        files[f"{folder}BUILD"] = files.get(f"{folder}BUILD", LOAD) + text
        files[f"{folder}{name}.py"] = f"import {module}\n"
    findings = workspace.write(files).findings()
    ours = {finding["target"] for finding in findings if finding["code"] == "not-visible"}

    analysis = bazel.run("build", "--nobuild", "--keep_going", "//...")
    refused = set(re.findall(r"is not visible from\s+target '@*([^']+)'", analysis.stderr))
    assert 0 < len(refused) < len(VIEWERS) * len(deps), analysis.stderr[-2000:]
    assert ours == refused
