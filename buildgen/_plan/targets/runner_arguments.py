"""Which files a test hands to its runner, and the `args` that name them."""

import re
import shlex
from collections.abc import Iterable
from itertools import pairwise

from msgspec.structs import replace

from buildgen._bazel.label import absolute, package_of, path_of
from buildgen._bazel.rules import Attribute, Rule
from buildgen._plan.draft import Draft
from buildgen._regex import regex
from buildgen._resolve.targets import Target
from buildgen._resolve.testing import is_stock_test
from buildgen._workspace.paths import basename, relative

_USUAL_OPENING = "$(rootpath "
_PATH_OF_LABEL = regex(r"(\$\((?:location|rootpath|execpath)s? (?:[^ :)]*:)?)[^ )]+\)")
_LEAVING_OUT = ("--ignore", "--deselect")


def argument_for(path: str, package: str, opening: str = _USUAL_OPENING) -> str:
    """With no `opening`, or for a name that no label can hold, it is the path itself."""
    name = relative(path, package)
    if opening and re.fullmatch(r"[\w./+-]+", name):
        return f"{opening}{name})"
    return shlex.quote(path).replace("$", "$$")


def can_be_told_of(draft: Draft, target: Target, path: str) -> bool:
    """Whether a test that names its files to a runner could name one more. True for any other."""
    if not (named := _for_own_tests(draft, target)):
        return True
    args = target.rule.attrs["args"]
    can_edit = args.extendable and not args.keep and not _written(args).isdisjoint(named)
    return (can_edit or _are_from_macro(target, named)) and draft.index.testing.suits_pytest(path)


def starts_any_file(draft: Draft, rule: Rule, package: str, tests: list[str]) -> bool:
    """Whether a call with these test files would run one more, once `add_arguments` has had it.

    A macro that cannot be expanded is taken to, unless it is told of one file.
    """
    others = set(rule.values("args")).difference(_openings(rule, package, tests))
    files = [basename(path) for path in tests if basename(path) != "__test__.py"]
    if any(name in text for name in files for text in (*others, *rule.values("main"))):
        return False
    if not is_stock_test(rule, draft.index.facts.modules):
        return True
    return any(attr in rule.attrs for attr in ("main", "main_module", "pytest_main"))


def add_arguments(draft: Draft, target: Target, paths: list[str]) -> None:
    """Each is spelled as those that are there."""
    if target.role != "test" or not (named := _for_own_tests(draft, target)):
        return
    added = tuple(argument_for(path, target.package, max(named.values())) for path in paths)
    if not _are_from_macro(target, named):
        draft.change_list(target.label, "args", added)
        return
    # The macro will make them from `srcs`, and the rest of the plan must know that.
    rule, args = target.rule, target.rule.attrs["args"]
    args = replace(args, values=args.values + added, lines=args.lines + (0,) * len(added))
    rule = replace(rule, attrs=rule.attrs | {"args": args})
    draft.overlay.put_rule(target.label, rule, has_same_sources=True)


def remove_arguments(draft: Draft, target: Target, paths: list[str]) -> None:
    """Bazel refuses the path of a file that the target does not list."""
    held = target.rule.attrs.get("args")
    if held and target.role == "test" and not held.keep:
        leaving = _openings(target.rule, target.package, _tests_among(draft, target, paths))
        draft.change_list(target.label, "args", remove=sorted(_written(held) & leaving.keys()))


def _written(args: Attribute) -> set[str]:
    return {text for text, line in zip(args.values, args.lines, strict=True) if line}


def _are_from_macro(target: Target, named: Iterable[str]) -> bool:
    rule = target.rule
    is_added = "args" not in rule.arguments or _written(rule.attrs["args"]).isdisjoint(named)
    return rule.expansion is not None and is_added


def _for_own_tests(draft: Draft, target: Target) -> dict[str, str]:
    tests = _tests_among(draft, target, target.sources + target.absent)
    return _openings(target.rule, target.package, tests)


def _tests_among(draft: Draft, target: Target, paths: Iterable[str]) -> list[str]:
    """Another file may be the value of an option. A sync names those with doctests its own way."""
    args, is_test = target.rule.values("args"), draft.index.testing.is_named_as_test
    return [x for x in paths if is_test(x) or argument_for(x, target.package) in args]


def _openings(rule: Rule, package: str, paths: list[str]) -> dict[str, str]:
    """The arguments that hand over these files, each with what stands before the file's name."""
    found, plain = {}, {argument_for(path, package, "") for path in paths}
    for before, text in pairwise(("", *rule.values("args"))):
        if before in _LEAVING_OUT:
            continue
        if text in plain:
            found[text] = ""
        elif match := _PATH_OF_LABEL.fullmatch(text):
            label = absolute(text.partition(" ")[2][:-1], package)
            if path_of(label) in paths:
                found[text] = match[1] if package_of(label) == package else _USUAL_OPENING
    return found
