"""Learns what new targets should look like: size, name, attributes and visibility."""

from collections.abc import Iterator

from buildgen._bazel.label import PRIVATE, absolute
from buildgen._learn.document import Document, share
from buildgen._learn.evidence import Evidence, by_subtree, usual
from buildgen._learn.macros import fixed_attrs
from buildgen._policy.patterns import path_matches
from buildgen._policy.schema import Generate
from buildgen._resolve.targets import Target
from buildgen._workspace.paths import basename

_LIBRARIES_BY_MODE = {
    "file": "a library for each file",
    "package": "one library",
    "auto": "a few libraries",
}
_OTHER_TEST_PATTERNS = ("*_tests.py", "*_unittest.py", "*_spec.py", "test*.py")


def learn_new_targets(evidence: Evidence, document: Document) -> None:
    _learn_sizes(evidence, document)
    _learn_names(evidence, document)
    _learn_test_files(evidence, document)
    _learn_fixed_attributes(evidence, document)
    _learn_visibility(evidence, document)


def _learn_sizes(evidence: Evidence, document: Document) -> None:
    sizes: dict[str, list[int]] = {}
    for target in evidence.targets:
        if target.role == "library":
            sizes.setdefault(target.package, []).append(len(target.sources))
    observed = [(package, _mode(counts)) for package, counts in sizes.items() if sum(counts) > 1]
    # `auto` also gives most files a library of their own, but lets one join where people do that.
    if any(size > 2 for counts in sizes.values() for size in counts):
        observed = [(package, "auto" if mode == "file" else mode) for package, mode in observed]
    for folder, (mode, count, total) in by_subtree(observed, "auto").items():
        text = share(count, total, f"packages have {_LIBRARIES_BY_MODE[mode]}")
        document.table("generate", folder=folder).set("mode", mode, text)


def _mode(library_sizes: list[int]) -> str:
    if len(library_sizes) == 1:
        return "package"
    return "file" if 2 * library_sizes.count(1) > len(library_sizes) else "auto"


def _learn_names(evidence: Evidence, document: Document) -> None:
    observed: dict[str, list[tuple[str, str]]] = {}
    for target in evidence.targets:
        for key, placeholder, word in _named_after(target):
            name = target.rule.name
            template = name.replace(word, placeholder, 1) if word and word in name else name
            observed.setdefault(key, []).append((target.package, template))
    for key, names in sorted(observed.items()):
        for folder, (template, count, total) in by_subtree(names, getattr(Generate, key)).items():
            is_template = "{stem}" in template or key in ("package_name", "main_name")
            if is_template and count > 2 and template.count("{") == template.count("}") <= 1:
                document.table("generate", folder=folder).set(
                    key, template, share(count, total, "targets")
                )


def _named_after(target: Target) -> Iterator[tuple[str, str, str]]:
    stem = basename(target.sources[0]).removesuffix(".py")
    if target.role == "library" and (len(target.sources) > 1 or stem == "__init__"):
        yield "package_name", "{package}", basename(target.package)
    elif stem == "__main__":
        yield "main_name", "{package}", basename(target.package)
    elif len(target.sources) == 1 and stem != "conftest":
        yield f"{target.role}_name", "{stem}", stem


def _learn_test_files(evidence: Evidence, document: Document) -> None:
    known = evidence.index.policies.at("").generate.tests
    files = {
        path: t.role == "test"
        for t in evidence.targets
        if len(t.sources) == 1
        for path in t.sources
    }
    patterns: list[str] = []
    for pattern in (*known, *_OTHER_TEST_PATTERNS):
        matching = [
            is_test
            for path, is_test in files.items()
            if path_matches([pattern], path) and not path_matches(patterns, path)
        ]
        found = usual(matching)
        if found[0] if found else pattern in known:
            patterns.append(pattern)
    if patterns != known and patterns:
        tests = [path for path, is_test in files.items() if is_test]
        count = sum(path_matches(patterns, path) for path in tests)
        document.table("generate").set("tests", patterns, share(count, len(tests), "tests"))


def _learn_fixed_attributes(evidence: Evidence, document: Document) -> None:
    """No macro is written down: a new target takes that of its neighbours, which may differ."""
    rules: list[tuple[object, str]] = []
    for role in ("library", "binary", "test"):
        targets = [t for t in evidence.targets if t.role == role and t.rule.editable]
        if attrs := fixed_attrs(targets):
            why = f"on nearly all of {len(targets)} targets"
            rules.append(({"role": role, "attrs": attrs}, why))
    document.table("generate").list("rules", rules)


def _learn_visibility(evidence: Evidence, document: Document) -> None:
    libraries = [target for target in evidence.targets if target.role == "library"]
    observed = [(target.package, _fixed_visibility(target) or "auto") for target in libraries]
    for folder, (habit, count, total) in by_subtree(observed, "auto").items():
        document.table("visibility", folder=folder).set(
            "new", habit, share(count, total, "libraries")
        )


def _fixed_visibility(target: Target) -> tuple[str, ...]:
    """Its visibility, unless that just lists its importers."""
    held = target.rule.attrs.get("visibility")
    texts = held.values if held and held.complete else ()
    labels = sorted(absolute(text, target.package) for text in texts)
    lists_importers = all(label.endswith(":__pkg__") or label == PRIVATE for label in labels)
    return () if lists_importers else tuple(labels)
