"""The rules that stand in for installing a project: launchers of scripts, and its metadata.

Each is a `genrule` that prints some lines. It is known by that form, and so needs no mark.
"""

import re
import shlex
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from buildgen._bazel.label import absolute
from buildgen._bazel.rules import Rule
from buildgen._project.pyproject import EntryPoint, Project
from buildgen._regex import regex
from buildgen._resolve.targets import Target
from buildgen._wheel_name import normalize

if TYPE_CHECKING:
    from buildgen._resolve.index import Index

_PRINTING = r"printf '%s\n' "
_LAUNCHER = regex(
    re.escape(_PRINTING)
    + r"'import sys' 'from ([\w.]+) import \w+' 'sys\.exit\([\w.]+\(\)\)' > \$@"
)


def printing(lines: Iterable[str]) -> str:
    """The command of such a rule."""
    return f"{_PRINTING}{shlex.join(lines).replace('$', '$$')} > $@"


def is_printing(rule: Rule) -> bool:
    return rule.kind == "genrule" and rule.editable and rule.text("cmd").startswith(_PRINTING)


def launcher_lines(script: EntryPoint) -> list[str]:
    name = script.function.partition(".")[0]
    return ["import sys", f"from {script.module} import {name}", f"sys.exit({script.function}())"]


def launcher_of(index: "Index", target: Target) -> tuple[Rule, str] | None:
    """The rule that writes the one source of a binary, and the module that this calls."""
    if target.role != "binary" or target.sources:
        return None
    for rule in index.packages.rules(target.package).values():
        if is_printing(rule) and rule.values("outs") == target.rule.values("srcs"):
            found = _LAUNCHER.fullmatch(rule.text("cmd"))
            return (rule, found[1]) if found else None
    return None


def metadata_folder(project: Project) -> str:
    """With no version in its name, which Python does not need, so that labels stay the same."""
    return f"{normalize(project.name)}.dist-info"


def metadata_rules(index: "Index", project: Project) -> Iterator[Rule]:
    """The rules of the project's package with an output in that folder, whoever wrote them."""
    folder = re.compile(rf"(^|/){normalize(project.name)}(-[^/]*)?\.dist-info/", re.IGNORECASE)
    for rule in index.packages.rules(project.folder).values():
        if any(map(folder.search, rule.values("outs") + rule.values("out"))):
            yield rule


def metadata_library(index: "Index", project: Project) -> Target | None:
    package = project.folder
    names = (
        x for rule in metadata_rules(index, project) for x in (rule.name, *rule.values("outs"))
    )
    labels = {absolute(name, package) for name in names}
    for rule in index.packages.rules(package).values() if labels else ():
        if any(absolute(text, package) in labels for text in rule.values("data")):
            return index.targets.by_label.get(f"//{package}:{rule.name}")
    return None
