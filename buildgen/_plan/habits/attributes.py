"""The attributes that a new target has in common with its like neighbours."""

import ast
import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress

from buildgen._bazel.edits import Code, Value
from buildgen._bazel.label import name_of
from buildgen._bazel.outline import Token
from buildgen._guess.rules import holds_labels
from buildgen._plan.draft import Draft
from buildgen._plan.neighbours import shared
from buildgen._policy.schema import Role
from buildgen._resolve.targets import Target
from buildgen._workspace.paths import basename, imports_entry, is_within, join, parent, relative

OWN_SOURCE = "\0"
"""Stands in `args` for a target's own source. A digit follows, for one of its `spellings`."""
_FEWEST_TO_SWITCH_OFF = 3
# These are about one target's own files or fate, however many others have the same.
_NEVER_SHARED = {
    *("name", "srcs", "src", "main", "main_module", "pyi_srcs", "pyi_deps", "imports"),
    *("strict_deps", "deprecation", "flaky", "out", "outs"),
}


def shared_attributes(draft: Draft, package: str, role: Role, symbol: str) -> dict[str, Value]:
    peers = draft.neighbours.peers(package, role, symbol)
    attrs = {attr for peer in peers for attr in peer.rule.arguments} - _NEVER_SHARED
    attrs -= {peer.macro.deps_attr for peer in peers}
    if shared([draft.base.testing.runner_of(peer) or None for peer in peers]):
        attrs.add("main")
    values = {x: shared([pattern_of(draft, y, x, package) for y in peers]) for x in sorted(attrs)}
    if values.get("args") is None and any(names_own_source(draft, peer) for peer in peers):
        values.pop("main", None)  # not told which file to run, it would run none
    if "main" in attrs and values.get("main") is None:
        values.pop("args", None)  # they are for the runner
    is_few = len(peers) < _FEWEST_TO_SWITCH_OFF
    return {
        attr: value
        for attr, value in values.items()
        if value is not None and not (is_few and _switches_off(attr, value))
    }


def spellings(path: str, package: str) -> tuple[str, ...]:
    """The ways in which `args` may name a source."""
    return path, relative(path, package), path.removesuffix(".py").replace("/", ".")


def for_source(value: Value, path: str, package: str) -> Value:
    """What `pattern_of` gave, for a target of this source."""
    if not isinstance(value, tuple):
        return value
    own = spellings(path, package)
    return tuple(re.sub(rf"{OWN_SOURCE}(\d)", lambda x: own[int(x[1])], str(y)) for y in value)


def pattern_of(draft: Draft, peer: Target, attr: str, package: str) -> Value | None:
    """With `OWN_SOURCE` where it names its one source, as the `args` for a runner do."""
    own = draft.base.testing.own_sources(peer)
    held = peer.rule.attrs.get(attr)
    if attr == "args" and len(own) == 1 and held and held.complete and not held.conditional:
        label = f"//{peer.package}:{relative(own[0], peer.package)}"
        forms = "|".join(map(re.escape, (label, f":{name_of(label)}", name_of(label))))
        texts = tuple(re.sub(rf"(?<= )(?:{forms})(?=\))", f"{OWN_SOURCE}1", x) for x in held.values)
        for number, name in enumerate(spellings(own[0], peer.package)):
            word = re.compile(rf"(?<![^ =]){re.escape(name)}(?![\w./-])")
            texts = tuple(word.sub(f"{OWN_SOURCE}{number}", text) for text in texts)
        if texts != held.values and all("$(" not in x or OWN_SOURCE in x for x in texts):
            return texts
    return argument_for(draft, peer.package, peer.rule.name, attr, package)


def names_own_source(draft: Draft, peer: Target) -> bool:
    own = draft.base.testing.own_sources(peer)
    return any(basename(x)[:-3] in text for x in own for text in peer.rule.values("args"))


def _switches_off(attr: str, value: Value) -> bool:
    """Whether `bazel test //...` may then pass the target over."""
    return attr == "target_compatible_with" or (attr == "tags" and "manual" in str(value))


def import_roots(draft: Draft, package: str, role: Role, files: list[str]) -> tuple[str, ...]:
    """The entries of `imports` for a new target: as its neighbours have, or its root asks."""
    folders = set(map(parent, files))
    roots = {draft.index.home_root(folder) for folder in folders}
    peers = draft.neighbours.peers(package, role) or draft.neighbours.targets(package)
    if not draft.is_managed(package):
        peers = [x for x in peers if x.package == package] or peers
        entries = shared([x.rule.values("imports") or None for x in peers]) or ()
        # An entry that leads upwards means the same only for siblings.
        is_near = all(parent(peer.package) == parent(package) for peer in peers)
        is_same = is_near or not any(".." in entry for entry in entries)
        named = (posixpath.normpath(posixpath.join("/", package, x))[1:] for x in entries)
        if is_same and any(is_within(folder, root) for root in named for folder in folders):
            return entries
        usual = shared([x.roots or None for x in peers]) or ()
        roots.update(root for root in usual if all(is_within(x, root) for x in folders))
        if role == "library" and not any(roots):
            roots.update(root for path in files for root in _roots_in_use(draft, package, path))
    return tuple(sorted(imports_entry(package, root) for root in roots - {""}))


def _roots_in_use(draft: Draft, package: str, path: str) -> Iterator[str]:
    """Those from which imports reach a file, or from which a neighbour offers its Python package.

    Though few targets name such a root, an importer cannot count on having one of those.
    """
    importers = draft.index.resolver.importers(path)
    yield from (x.root for _, x in importers if x.root in draft.index.roots.declared)
    for peer in draft.neighbours.targets(package):
        for root in (root for root in peer.roots if is_within(path, root)):
            top = join(root, relative(path, root).partition("/")[0])
            if any(is_within(source, top) for source in peer.sources):
                yield root


def argument_for(draft: Draft, home: str, name: str, attr: str, package: str) -> Value | None:
    """An argument of a rule of `home`, if it has one that would mean the same in `package`."""
    outline = draft.outline(home)
    statement = outline.rules.get(name)
    if not (span := statement.argument(attr) if statement else []):
        return None
    value = as_value(outline.code(span))
    return value if home == package or is_portable(span) else None


def as_value(code: str) -> Value:
    with suppress(ValueError, SyntaxError, TypeError):
        match ast.literal_eval(code):
            case str(value) | int(value):
                return value
            case list(items) if all(isinstance(item, str) for item in items):
                return tuple(items)
    return Code(code)


def is_portable(span: list[Token]) -> bool:
    """Whether it has no variable, no call, and nothing that may be a relative label or path."""
    names = {token.text for token in span if token.text.isidentifier()}
    strings = [x for token in span if (x := token.string) and "//" not in x]
    is_data = bool(strings) and holds_labels(span[0].attr)
    return (
        names <= {"True", "False", "None", "select"}
        and not is_data
        and not any(x.startswith(":") or "$(" in x for x in strings)
    )
