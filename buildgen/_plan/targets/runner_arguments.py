"""Which files a test hands to its runner, and the `args` that name them."""

import re
import shlex

from buildgen._bazel.rules import Rule
from buildgen._plan.draft import Draft
from buildgen._resolve.targets import Target
from buildgen._resolve.testing import is_stock_test
from buildgen._workspace.paths import basename, relative


def argument_for(path: str, package: str) -> str:
    name = relative(path, package)
    is_plain = re.fullmatch(r"[\w./+-]+", name)
    return f"$(rootpath {name})" if is_plain else shlex.quote(path).replace("$", "$$")


def names_its_files(target: Target) -> bool:
    files = target.sources + target.absent
    return any(argument_for(path, target.package) in target.rule.values("args") for path in files)


def starts_any_file(draft: Draft, rule: Rule, package: str, tests: list[str]) -> bool:
    """Whether a call with these test files would run one more, once `add_arguments` has had it.

    A macro that cannot be expanded is taken to, unless it is told of one file.
    """
    others = set(rule.values("args")).difference(argument_for(path, package) for path in tests)
    files = [basename(path) for path in tests if basename(path) != "__test__.py"]
    if any(name in text for name in files for text in (*others, *rule.values("main"))):
        return False
    if not is_stock_test(rule, draft.index.facts.modules):
        return True
    return any(attr in rule.attrs for attr in ("main", "main_module", "pytest_main"))


def add_arguments(draft: Draft, target: Target, paths: list[str]) -> None:
    if target.role == "test" and names_its_files(target):
        draft.change_list(target.label, "args", [argument_for(x, target.package) for x in paths])


def remove_arguments(draft: Draft, target: Target, paths: list[str]) -> None:
    """Bazel refuses the path of a file that the target does not list."""
    held = target.rule.attrs.get("args")
    if held and target.role == "test" and not held.keep:
        written = {text for text, line in zip(held.values, held.lines, strict=True) if line}
        leaving = (argument_for(path, target.package) for path in paths)
        draft.change_list(target.label, "args", remove=filter(written.__contains__, leaving))
