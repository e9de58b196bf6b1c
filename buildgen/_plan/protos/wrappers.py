"""Keeps one `py_proto_library` for each `proto_library`, where `generate.protos` is `all`."""

from collections.abc import Iterator

from buildgen._bazel.edits import Value
from buildgen._bazel.label import absolute, package_of, path_of
from buildgen._bazel.rules import Rule
from buildgen._guess.rules import is_about_protos, is_about_python
from buildgen._plan.dangling import Dangling
from buildgen._plan.draft import Draft
from buildgen._plan.naming import Names, name_words, safe_name
from buildgen._plan.protos.recipes import Recipes, named_by
from buildgen._plan.protos.wanted import MESSAGES
from buildgen._plan.targets.removal import Removal
from buildgen._policy.patterns import filled
from buildgen._resolve.index import Index
from buildgen._workspace.paths import parent


def add_wrappers(draft: Draft) -> None:
    recipes, names = Recipes(draft), Names(draft)
    for package, proto in list(_unwrapped(draft)):
        if not _is_in_scope(draft, package, proto):
            continue
        step = recipes.wrapper(package)
        words = name_words(proto.name.removesuffix("_proto"), package)
        name = names.claim(package, safe_name(filled(step.name, words)), "library")
        attrs: dict[str, Value] = {"deps": (f":{proto.name}",), **dict(step.attrs)}
        if proto.text("testonly") == "True":
            attrs["testonly"] = True
        kind = draft.loads.name(package, step.load, step.symbol)
        label = draft.add_rule(package, Rule(name, kind, step.load, step.symbol, 1, {}), attrs)
        draft.carried.arrived.add(label)
        source = f"//{package}:{proto.name}"
        message = f"{source} needs the {step.symbol} {label}"
        done = f"added the {step.symbol} {label} for {source}"
        draft.drift("missing-target", label, message, source, draft.index.place(source), done=done)


def remove_stale_wrappers(draft: Draft) -> None:
    for label, proto in list(_stale(draft)):
        if draft.may_edit_rule(label) and not Removal(draft).obstacle(label):
            message = f"{label} is for {proto}, which does not exist"
            done = f"removed {label}, as {proto} is gone"
            draft.drift("deleted-source", label, message, proto, done=done)
            draft.remove_rule(label)


def has_wrappers_to_settle(draft: Draft) -> bool:
    """In or out of scope."""
    return wants_wrappers(draft.index) and (any(_unwrapped(draft)) or any(_stale(draft)))


def wants_wrappers(index: Index) -> bool:
    return any(policy.generate.protos == "all" for policy in index.policies.distinct.values())


def _unwrapped(draft: Draft) -> Iterator[tuple[str, Rule]]:
    for name in _packages(draft):
        package = draft.package(name)
        is_on = draft.policy(name).generate.mode != "off" and draft.is_on("missing-target", name)
        if not is_on or package.has_unknown_sources:
            continue
        wrappers = (x for x in package.rules + package.hidden_rules if _may_wrap(draft, name, x))
        wrapped = {label for rule in wrappers for label in named_by(rule, name)}
        for rule in package.rules:
            is_bare = rule.symbol == "proto_library" and f"//{name}:{rule.name}" not in wrapped
            if is_bare and not _is_wrapped_elsewhere(draft, name, rule):
                yield name, rule


def _is_wrapped_elsewhere(draft: Draft, package: str, proto: Rule) -> bool:
    """A second rule for the same modules would make their imports ambiguous."""
    stems = (path.removesuffix(".proto") + MESSAGES for path in _files(package, proto))
    providers = (label for stem in stems for label in draft.index.generated.labels(stem))
    return any(package_of(label) != package for label in providers)


def _may_wrap(draft: Draft, package: str, rule: Rule) -> bool:
    macro = draft.index.macros.declared(rule.load, rule.symbol, draft.policy(package))
    if macro and macro.provides:
        return True
    is_target = f"//{package}:{rule.name}" in draft.index.targets.by_label
    return is_about_python(rule.symbol) and (is_about_protos(rule.symbol) or not is_target)


def _stale(draft: Draft) -> Iterator[tuple[str, str]]:
    """The wrappers whose one `proto_library` is gone from their package, each with its label."""
    dangling = Dangling(draft)
    for name in _packages(draft):
        symbol = draft.policy(name).generate.proto_macro or "py_proto_library"
        for rule in draft.package(name).rules if draft.is_on("deleted-source", name) else ():
            deps = rule.attrs.get("deps") if rule.symbol == symbol and rule.editable else None
            if deps and deps.complete and len(deps.values) == 1 and "srcs" not in rule.attrs:
                proto = absolute(deps.values[0], name)
                if package_of(proto) == name and dangling.is_missing(proto):
                    yield f"//{name}:{rule.name}", proto


def _packages(draft: Draft) -> Iterator[str]:
    tree = draft.index.tree
    with_protos = {tree.package_of[parent(path)] for path in tree.ending_in(".proto")}
    for name in sorted(tree.build_files.keys() & {*with_protos, *draft.base.packages.python}):
        if draft.policy(name).generate.protos == "all" and draft.is_open(name):
            yield name


def _is_in_scope(draft: Draft, package: str, proto: Rule) -> bool:
    return draft.may_edit_file(package) or any(map(draft.scope.covers, _files(package, proto)))


def _files(package: str, proto: Rule) -> list[str]:
    return [path_of(absolute(text, package)) for text in proto.values("srcs")]
