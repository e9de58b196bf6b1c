"""Checks on policy values that their types do not express."""

import posixpath
import re
from collections.abc import Iterable, Iterator

from buildgen import __version__
from buildgen._characters import note_on
from buildgen._policy.patterns import MOST_WILDCARDS, PathPatterns, has_few_wildcards
from buildgen._policy.regexps import problem_with
from buildgen._policy.schema import Policy, as_list
from buildgen._regex import regex

_Problems = Iterator[tuple[str, str]]
_LABEL = regex(r"(@@?[\w.~+*{}-]+|(@@?[\w.~+*{}-]*)?//[^:\\\0-\x1f]*(:[^:\\\0-\x1f]+)?)")
_LOADED = regex(r"\{\}(\.\w+)*|\{\}(\.\w+)+\.\*|\w+(\.\w+)*(\|\w+(\.\w+)*)*")


def value_problems(policy: Policy, prefix: str = "") -> _Problems:
    for check in (_versions, _labels, _identifiers, _templates, _paths, _frameworks, _regexps):
        yield from ((prefix + key, problem) for key, problem in check(policy))
    for folder, inner in policy.subtree.items():
        yield from value_problems(inner, f"{prefix}subtree.{folder}.")


def _versions(policy: Policy) -> _Problems:
    if not re.fullmatch(r"([23]\.\d+(\.\d+)?)?", policy.python_version):
        yield "python_version", 'should be a version such as "3.12"'
    if policy.required_version:
        from packaging.specifiers import InvalidSpecifier, SpecifierSet

        try:
            if __version__ not in SpecifierSet(policy.required_version):
                yield "required_version", f"this is buildgen {__version__}; install one that fits"
        except InvalidSpecifier:
            yield "required_version", 'should be a range such as ">=0.1"'


def _labels(policy: Policy) -> _Problems:
    groups = [(f"resolve.{key}", as_list(value)) for key, value in policy.resolve.items()]
    groups += [("keep_deps", policy.keep_deps), ("helpers.load", [h.load for h in policy.helpers])]
    groups.append(("umbrellas", list(policy.umbrellas)))
    groups += [("macros.load", as_list(macro.load)) for macro in policy.macros]
    groups += [("macros.implicit_deps", macro.implicit_deps) for macro in policy.macros]
    if isinstance(policy.visibility.new, list):
        groups.append(("visibility.new", policy.visibility.new))
    for rule in policy.forbid:
        sides = [side.strip() for exception in rule.except_ for side in exception.split("->", 1)]
        groups.append(("forbid", [*as_list(rule.from_), *as_list(rule.to), *sides]))
    for key, labels in groups:
        for label in labels:
            if not (_LABEL.fullmatch(label) and label.isprintable()):
                yield key, f"{label!r} should be a label that starts with // or @{note_on(label)}"


def _regexps(policy: Policy) -> _Problems:
    for number, entry in enumerate(policy.resolve_regexp):
        if problem := problem_with(entry.pattern, entry.label):
            yield f"resolve_regexp[{number}]", problem


def _identifiers(policy: Policy) -> _Problems:
    names = [("loaders", loader.rpartition(".")[2]) for loader in policy.loaders]
    names += [("helpers.name", helper.name) for helper in policy.helpers]
    names += [("frameworks.name", x) for f in policy.frameworks for x in as_list(f.name) or [""]]
    names += [("generate.rules.attrs", a) for rule in policy.generate.rules for a in rule.attrs]
    for macro in policy.macros:
        names += [("macros.name", name) for name in as_list(macro.name) or [""]]
        names += [
            ("macros.deps_attr", macro.deps_attr),
            *(("macros.attrs", a) for a in macro.attrs),
        ]
    for key, name in names:
        if not name.isidentifier():
            yield key, f"{name!r} should be an identifier{note_on(name)}"


def _frameworks(policy: Policy) -> _Problems:
    for entry in policy.frameworks:
        signs = [*entry.settings, *entry.uses, *entry.fixtures, *entry.options]
        if not (entry.plugins or entry.files or entry.loads):
            yield "frameworks", "an entry needs `loads`, `plugins` or `files`"
        elif bool(entry.loads) != bool(signs or entry.values):
            keys = "`settings`, `uses`, `fixtures`, `options` or `values`"
            yield "frameworks", f"`loads` needs one of {keys}, and each of those needs `loads`"
        checks = (
            ("loads", entry.loads, _LOADED.pattern, "a module, as `a.b`, `a|b` or `{}.b.*`"),
            ("options", entry.options, r"[\w*-]+", "an option, as `--plugin`, or a key"),
            ("data", entry.data, r"(?!/)[\w./{}*-]+", "a path from the source's folder"),
            ("uses", entry.uses, r"(\w+|\*)(\.[\w*]+)+", "a dotted name"),
            ("files", entry.files, r"\.?\w[\w.-]*", "the name of a file"),
            ("plugins", entry.plugins, r"[A-Za-z0-9*][\w.*-]*", "a distribution, or a pattern"),
        )
        for key, texts, form, words in checks:
            for text in (text for text in texts if not re.fullmatch(form, text)):
                yield f"frameworks.{key}", f"{text!r} should be {words}"
        if "" in (*signs, *entry.values):
            yield "frameworks", "a name or a pattern is empty"


def _templates(policy: Policy) -> _Problems:
    for key, template in vars(policy.generate).items():
        if key.endswith("_name"):
            yield from _placeholders(f"generate.{key}", template, ("stem", "package"))
    yield from _placeholders("pip.label", policy.pip.label, ("hub", "name"))
    if policy.pip.label and not re.match(r"@.*\{hub\}.*\{name\}", policy.pip.label):
        yield "pip.label", "should start with @, and hold {hub} and then {name}"
    for macro in policy.macros:
        for target in macro.targets_by_module.values():
            yield from _placeholders("macros.provides", target, ("name", "base"))
        if macro.name_pattern.count("{base}") != 1:
            yield "macros.name_pattern", "should hold {base} once"
    for pattern, labels in policy.resolve.items():
        stars = len(re.findall(r"\*+", pattern))
        if stars > MOST_WILDCARDS:
            yield f"resolve.{pattern}", f"may hold {MOST_WILDCARDS} wildcards at most"
        for label in as_list(labels):
            yield from _placeholders(f"resolve.{pattern}", label, map(str, range(1, stars + 1)))


def _placeholders(key: str, template: str, known: Iterable[str]) -> _Problems:
    allowed = [f"{{{name}}}" for name in known]
    for found in re.findall(r"\{[^{}]*\}|[{}]", template):
        if found not in allowed:
            yield key, f"{found} is not known here; it may hold {', '.join(allowed) or 'none'}"


def _paths(policy: Policy) -> _Problems:
    for key, folders in (("roots", policy.roots), ("subtree", list(policy.subtree))):
        for folder in folders:
            if posixpath.normpath(folder).split("/")[0] in ("", ".."):
                yield key, f"{folder!r} should be a folder below this file's own"
    locks = [lock for hub in policy.pip.hubs.values() for lock in hub]
    for key, paths in (
        ("extends", policy.extends),
        ("pip.hubs", locks),
        ("pip.metadata", policy.pip.metadata),
    ):
        yield from ((key, f"{path!r} is no path") for path in paths if not path.isprintable())
    generate = policy.generate
    runner = generate.test_runner
    if runner and not re.fullmatch(r"(\w[\w.-]*/)*\w+\.py", runner):
        yield (
            "generate.test_runner",
            "should be the path of a Python file, below this file's folder",
        )
    if not re.fullmatch(r"(\d[\w.!+-]*)?", generate.project_version):
        yield "generate.project_version", 'should be a version such as "1.2.0"'
    patterns = {
        "exclude": policy.exclude,
        "generate.skip": generate.skip,
        "generate.skip_until_imported": generate.skip_until_imported,
        "generate.tests": generate.tests,
        "generate.test_helpers": generate.test_helpers,
        "generate.rules.files": [pattern for rule in generate.rules for pattern in rule.files],
    }
    for key, lines in patterns.items():
        if not all(map(has_few_wildcards, lines)):
            yield key, f"a pattern may hold {MOST_WILDCARDS} wildcards at most"
        try:
            _ = lines and PathPatterns(lines).match
        except (ValueError, re.error) as error:
            yield key, str(error)
