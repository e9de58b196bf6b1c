"""The calls that lead from a `.proto` file to its module: a neighbour's, or the stock ones."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from itertools import islice, takewhile
from os.path import commonpath
from typing import NamedTuple

from buildgen._bazel.edits import Value
from buildgen._bazel.label import PRIVATE, absolute, name_of, package_of, path_of
from buildgen._bazel.rules import Rule
from buildgen._guess.rules import bundles_files, switches_services
from buildgen._plan.draft import Draft
from buildgen._plan.habits.attributes import argument_for
from buildgen._plan.naming import with_word_replaced
from buildgen._plan.protos.wanted import MESSAGES, SERVICES
from buildgen._plan.targets.macro_choice import loads_of
from buildgen._resolve.environment import declaring_files
from buildgen._workspace.paths import basename, parent

_FIRST_PROTOBUF_WITH_RULES = 27
_MOST_MODELS = 30
_OF_ONE_FILE = ("strip_import_prefix", "import_prefix", "testonly", "deprecation", "exports")
_OF_STOCK_WRAPPER = {"name", "deps", "visibility", "testonly", "tags"}


class Step(NamedTuple):
    """One call. The first of a recipe lists the file."""

    load: str
    symbol: str
    name: str
    """With `{stem}` for the name of the file, and `{package}` for that of its folder."""
    inputs: tuple[tuple[str, int], ...] = ()
    """The attributes that name earlier steps, each with the number of the step."""
    attrs: tuple[tuple[str, Value], ...] = ()
    deps_attr: str = "deps"
    """For the first step, where it names the targets of the files that its own imports."""


class Recipes:
    """Knows how the workspace builds protos."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._index = draft.base

    def of(self, proto: str, package: str, suffix: str) -> list[Step]:
        """Empty if there is no way. A file that has a `proto_library` keeps it."""
        listing = {rule.symbol for rule in self.listing(proto)}
        others = (x for x in self._protos if x != proto)
        near = sorted(
            others, key=lambda x: (parent(x) != parent(proto), -len(commonpath([x, proto])))
        )
        labels = self._index.generated.labels
        is_up_to_policy = (
            suffix == MESSAGES and self._draft.policy(package).generate.protos == "all"
        )
        models = (x for x in near if labels(x.removesuffix(".proto") + suffix))
        for model in islice(models, _MOST_MODELS):
            steps = list(self._as_for(model, package, suffix))
            if steps and (not listing or steps[0].symbol in listing):
                is_pair = is_up_to_policy and len(steps) == 2 and steps[0].symbol == "proto_library"
                return [steps[0], self.wrapper(package)] if is_pair else steps
        messages = self.of(proto, package, MESSAGES) if suffix == SERVICES else []
        return self._stock(package, messages, suffix) if listing <= {"proto_library"} else []

    def listing(self, proto: str) -> list[Rule]:
        """The calls that build a file, counting new ones."""
        package = self._draft.home_of(proto)
        rules = self._draft.index.packages.rules(package).values()
        return [x for x in rules if _lists(x, package, proto) and not bundles_files(x.symbol)]

    @cached_property
    def _protos(self) -> list[str]:
        return self._index.tree.ending_in(".proto")

    def _as_for(self, model: str, package: str, suffix: str) -> Iterator[Step]:
        home = self._draft.home_of(model)
        calls = [self._provider(model, x) for x in dict.fromkeys((MESSAGES, suffix))]
        if not (calls[0] and calls[-1]):
            return
        named = named_by(calls[0], home)
        first = [x for x in self.listing(model) if x is calls[0] or f"//{home}:{x.name}" in named]
        chain = list({x.name: x for x in (*first[:1], *calls) if x}.values())
        if first and all(x.editable and "." not in x.kind for x in chain):
            for rule in chain:
                yield self._step(rule, chain, model, package, has_services=suffix == SERVICES)

    def _provider(self, proto: str, suffix: str) -> Rule | None:
        packages, home = self._index.packages, self._draft.home_of(proto)
        labels = self._index.generated.labels(proto.removesuffix(".proto") + suffix)
        for label in (x for x in labels if package_of(x) == home):
            rule, calls = packages.rule(label), packages.rules(home).values()
            if rule:
                return next((x for x in calls if x.line == rule.line), None)
            return next((x for x in self.listing(proto) if x.name in name_of(label)), None)
        return None

    def _step(
        self, rule: Rule, chain: list[Rule], model: str, package: str, *, has_services: bool
    ) -> Step:
        home, stem = self._draft.home_of(model), basename(model).removesuffix(".proto")
        numbers = {f"//{home}:{x.name}": number for number, x in enumerate(chain)}
        inputs, attrs, deps_attr = [], list[tuple[str, Value]](), "deps"
        for attr in sorted(rule.arguments - {*_OF_ONE_FILE}):
            labels = [absolute(text, home) for text in rule.values(attr)]
            inputs += [(attr, numbers[x]) for x in labels if x in numbers and attr != "visibility"]
            if attr.endswith("deps") or attr in ("srcs", "protos"):
                # What is left once the model's own imports are gone is the likes of a runtime.
                kept = (x for x in rule.values(attr) if x[0] == "@" and not x.endswith("_proto"))
                attrs.append((attr, tuple(kept)))
                deps_attr = (
                    attr
                    if attr.endswith("deps") and any(x[0] != "@" for x in labels)
                    else deps_attr
                )
            elif attr == "visibility":
                attrs += self._visibility(rule, home, package)
            elif has_services or not switches_services(attr):
                value = argument_for(self._draft, home, rule.name, attr, package)
                is_about_model = with_word_replaced(str(value), stem, "") != str(value)
                attrs += [] if value is None or is_about_model else [(attr, value)]
        name = _name_pattern(rule, chain, stem, home, package)
        return Step(rule.load, rule.symbol, name, tuple(inputs), tuple(attrs), deps_attr)

    def _visibility(self, rule: Rule, home: str, package: str) -> list[tuple[str, Value]]:
        """An entry for the model's own folder becomes one for the new file's."""
        value = argument_for(self._draft, home, rule.name, "visibility", package)
        if isinstance(value, tuple):
            value = tuple(str(x).replace(f"//{home}:__", f"//{package}:__") for x in value)
        return [] if value is None else [("visibility", value)]

    def _stock(self, package: str, messages: list[Step], suffix: str) -> list[Step]:
        if suffix == SERVICES:
            grpc = self.repository("grpc", "com_github_grpc_grpc")
            if not (grpc and len(messages) == 2 and messages[0].symbol == "proto_library"):
                return []
            load, inputs = f"@{grpc}//bazel:python_rules.bzl", (("srcs", 0), ("deps", 1))
            return [*messages, Step(load, "py_grpc_library", "{stem}_py_pb2_grpc", inputs)]
        if protobuf := self._protobuf_with_rules:
            load = f"@{protobuf}//bazel:proto_library.bzl"
        else:
            load = (name := self.repository("rules_proto")) and f"@{name}//proto:defs.bzl"
        return [Step(load, "proto_library", "{stem}_proto"), self.wrapper(package)]

    def wrapper(self, package: str) -> Step:
        """The call that policy asks for, to make Python modules of a `proto_library`."""
        policy = self._draft.policy(package)
        generate, visibility = policy.generate, policy.visibility.new
        symbol = generate.proto_macro or "py_proto_library"
        load = loads_of(policy, symbol)[0] if generate.proto_macro else self._wrapper_load(package)
        attrs: tuple[tuple[str, Value], ...] = ()
        if generate.protos == "all" and isinstance(visibility, list):
            attrs = (("visibility", tuple(visibility or [PRIVATE])),)
        return Step(load, symbol, generate.proto_name, (("deps", 0),), attrs)

    def _wrapper_load(self, package: str) -> str:
        """As in that package, else as in most, else the stock file."""
        if uses := self._wrapper_loads.get(package) or self._wrapper_loads.get(None):
            return uses.most_common(1)[0][0]
        if protobuf := self._protobuf_with_rules:
            return f"@{protobuf}//bazel:py_proto_library.bzl"
        return self._index.facts.modules.spell("@rules_python//python:proto.bzl")

    @cached_property
    def _wrapper_loads(self) -> dict[str | None, Counter[str]]:
        """By package, where None is the whole workspace. A namesake with `srcs` is another rule."""
        found: dict[str | None, Counter[str]] = {}
        for package in self._index.packages.python.values():
            for rule in (x for x in package.rules if x.symbol == "py_proto_library" and x.load):
                if "deps" in rule.arguments and rule.arguments <= _OF_STOCK_WRAPPER:
                    for key in (package.name, None):
                        found.setdefault(key, Counter())[rule.load] += 1
        return found

    def repository(self, *names: str) -> str:
        """What BUILD files call the first of these that the workspace declares."""
        calls = (x for x in self._declarations if x.name in names)
        return next((call.text("repo_name") or call.name for call in calls), "")

    @cached_property
    def _declarations(self) -> list[Rule]:
        facts = self._index.facts
        return [call for path in declaring_files(facts.tree) for call in facts.declarations(path)]

    @property
    def _protobuf_with_rules(self) -> str:
        name = self.repository("protobuf", "com_google_protobuf")
        versions = (x.text("version") for x in self._declarations if x.name == "protobuf")
        major = next(versions, "").partition(".")[0]
        loads = (load.label for x in self._index.packages.python.values() for load in x.loads)
        is_recent = major.isdigit() and int(major) >= _FIRST_PROTOBUF_WITH_RULES
        return name if is_recent or any(x.startswith(f"@{name}//bazel:") for x in loads) else ""


def _name_pattern(rule: Rule, chain: list[Rule], stem: str, home: str, package: str) -> str:
    names = [x.name for x in chain]
    if all(with_word_replaced(name, stem, "") != name for name in names):
        return with_word_replaced(rule.name, stem, "{stem}")
    if home == package:
        return rule.name
    # What the names have in common is the subject of the model, and says nothing of another file.
    columns = zip(*(name.split("_") for name in names), strict=False)
    subject = "_".join(words[0] for words in takewhile(lambda x: len(set(x)) == 1, columns))
    if len(names) > 1 and subject != basename(home):
        return with_word_replaced(rule.name, subject.removesuffix("_proto"), "{stem}")
    return with_word_replaced(rule.name, basename(home), "{package}")


def named_by(rule: Rule, package: str) -> set[str]:
    return {absolute(text, package) for held in rule.attrs.values() for text in held.values}


def _lists(rule: Rule, package: str, proto: str) -> bool:
    return any(path_of(absolute(text, package)) == proto for text in rule.values("srcs"))
