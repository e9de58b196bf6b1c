"""What a `.proto` file imports, and the rules that exist for it alone."""

import re
from collections.abc import Iterable

from buildgen._bazel.label import absolute
from buildgen._guess.rules import is_about_protos
from buildgen._plan.draft import Draft
from buildgen._regex import regex
from buildgen._workspace.paths import relative

_STRING_OR_COMMENT = regex(r"""(("|')(?:\\.|[^\\\n])*?\2)|//[^\n]*|/\*.*?\*/""", re.DOTALL)
_IMPORT = regex(r"""\bimport\s+(?:public\s+|weak\s+)?["']([^"'\n]+)["']\s*;""")


def proto_imports(draft: Draft, path: str) -> list[str]:
    return _IMPORT.findall(_STRING_OR_COMMENT.sub(r"\1", draft.index.facts.files.text(path)))


def proto_family(draft: Draft, path: str, others: Iterable[str] = ()) -> list[str]:
    """Those that list no more than these files, then those that only wrap them for a language."""
    package = draft.home_of(path)
    if not (
        draft.index.packages.get(package) and draft.is_open(package) and draft.scope.covers(path)
    ):
        return []
    rules = [x for x in draft.package(package).rules if x.editable and is_about_protos(x.symbol)]
    rules.sort(key=lambda rule: not any(x.endswith(".proto") for x in rule.values("srcs")))
    files = [f"//{package}:{relative(x, package)}" for x in (path, *others)]
    family = files[:1]
    for rule in rules:
        texts = rule.values("srcs") or rule.values("protos") or rule.values("deps")
        labels = {absolute(text, package) for text in texts}
        if not labels.isdisjoint(family) and labels <= {*files, *family}:
            family.append(f"//{package}:{rule.name}")
    return family[1:]
