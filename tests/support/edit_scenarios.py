"""Random BUILD files in many layouts, each with edits and with what it should then declare."""

from itertools import count
from typing import NamedTuple

from buildgen._bazel.edits import (
    AddExport,
    AddLoad,
    AddRule,
    Call,
    ChangeKind,
    ChangeList,
    ExtendHelper,
    RemoveExport,
    RemoveRule,
    SetAttribute,
)

LABELS = ["a.py", ":a", ":a.b", ":a_b", ":B", "//a", "//a:z", "//a/b", "//a-b:c", "@r", "@r//:x"]
ELEMENTS = [*LABELS, Call("wheel", "a"), Call("wheel", "b"), Call("wheel", "c")]
LOADS = {
    "lib": "@rules//py:lib.bzl",
    "test": "@rules//py:lib.bzl",
    "strict": "//tools:Strict.bzl",
    "binary": "//tools/py:a.bzl",
    "wheel": "@hub//:requirements.bzl",
    "wheels": ":local.bzl",
}
KINDS = ["lib", "test", "strict", "binary"]
LIST_ATTRS = ["srcs", "pyi_deps", "deps"]
VISIBILITIES = [("//a",), ("//b", "//a"), ()]
# Operands that no edit touches, with what they evaluate to.
OPAQUE = {"COMMON": ["common"], 'select({"c": ["branch"]})': ["branch"]}


class Scenario(NamedTuple):
    text: bytes
    edits: list
    rules: dict
    """Kind and attributes by name. A list is a set, and an empty one is left out."""
    exports: dict
    comments: list
    """Those that must survive."""


def evaluate(text):
    """The rules and exports of a file that `scenario` made, by running it."""
    rules, exports = {}, {}

    def declare(kind):
        def rule(name, **attrs):
            lists = {key: value for key, value in attrs.items() if isinstance(value, list)}
            assert all(len(value) == len(set(value)) for value in lists.values())
            attrs |= {key: set(value) for key, value in lists.items()}
            rules[name] = kind, {key: value for key, value in attrs.items() if value}

        return rule

    symbols = {kind: declare(kind) for kind in KINDS}
    symbols["wheel"] = lambda name: Call("wheel", name)
    symbols["wheels"] = lambda names: [Call("wheels", name) for name in names]
    scope = {
        "load": lambda _, *names: scope.update({name: symbols[name] for name in names}),
        "select": lambda branches: branches["c"],
        "exports_files": lambda files, visibility: exports.update(
            dict.fromkeys(files, frozenset(visibility))
        ),
    }
    exec(text, scope)
    return rules, exports


def scenario(random):
    return _Writer(random).scenario()


class _Writer:
    def __init__(self, random):
        self.random, self.numbers = random, count()
        self.indent = random.choice(["    ", "  ", "\t"])
        self.quote = random.choice("\"'")
        self.edits, self.rules, self.exports, self.comments = [], {}, {}, []
        self.used, self.needed = set(), set()

    def chance(self, percent):
        return self.random.randrange(100) >= 100 - percent

    def some(self, population, most):
        return self.random.sample(population, self.random.randint(0, min(most, len(population))))

    def comment(self, percent, before="", after="", *, must_stay=True):
        if not self.chance(percent):
            return ""
        text = f"# note {next(self.numbers)}."
        if must_stay:
            self.comments.append(text.encode())
        return before + text + after

    def scenario(self):
        body = ['COMMON = ["common"]\n', *self.export_calls()]
        body += [self.rule(f"r{number}") for number in range(self.random.randint(0, 3))]
        if self.chance(30):
            self.new_rule()
        loads = [self.load(symbol) for symbol in sorted(self.used.union(self.some(KINDS, 1)))]
        self.edits += [AddLoad(LOADS[name], name, name) for name in sorted(self.needed)]
        self.random.shuffle(self.edits)
        text = self.comment(50, after=self.random.choice(["\n", "\n\n"]))
        for statement in loads + body:
            text += statement + self.comment(10, after="\n\n") + "\n" * self.random.randint(0, 2)
        text = text.replace('"', self.quote)
        text = text.rstrip("\n") if self.chance(10) else text
        text = text.replace("\n", "\r\n") if self.chance(20) else text
        return Scenario(text.encode(), self.edits, self.rules, self.exports, self.comments)

    def load(self, symbol):
        above = self.comment(10, after="\n")
        return f'{above}load("{LOADS[symbol]}", "{symbol}")\n'

    def export_calls(self):
        for number, visibility in enumerate(self.some(VISIBILITIES, 2)):
            files = [f"{number}{letter}.py" for letter in self.some("abc", 3)]
            self.exports |= dict.fromkeys(files, frozenset(visibility))
            removed = self.some(files, 2)
            for file in removed:
                self.edits.append(RemoveExport(file))
                del self.exports[file]
            for file in self.some([*removed, f"{number}new.py"], 2):
                self.edits.append(AddExport(file, self.random.choice(VISIBILITIES)))
                self.exports[file] = frozenset(self.edits[-1].visibility)
            listed = self.list(files, removed, "", must_stay=True)
            yield f"exports_files({listed}, visibility = {list(visibility)})\n"

    def new_rule(self):
        kind, deps = self.random.choice(KINDS), self.some(LABELS, 4)
        self.edits.append(AddRule("new", kind, (("deps", tuple(deps)), ("size", "small"))))
        self.rules["new"] = kind, {"size": "small"} | ({"deps": set(deps)} if deps else {})
        self.needed.add(kind)

    def rule(self, name):
        kind, stays = self.random.choice(KINDS), not self.chance(20)
        self.used.add(kind)
        edits, attrs, lines = [], {}, [f'name = "{name}"']
        for attr in LIST_ATTRS:
            code, attrs[attr] = self.attribute(name, attr, edits, stays)
            lines += [f"{attr} = {code}"] if code else []
        if self.chance(20):
            edits.append(SetAttribute(name, "testonly", True))
            attrs["testonly"] = True
        new_kind = self.random.choice(KINDS) if self.chance(20) else kind
        if new_kind != kind:
            edits.append(ChangeKind(name, new_kind))
            self.needed.add(new_kind)
        self.edits += edits if stays else [RemoveRule(name)]
        if stays:
            self.rules[name] = new_kind, {key: value for key, value in attrs.items() if value}
        above = self.comment(20, after="\n", must_stay=stays)
        items = [(line, stays) for line in lines]
        return f"{above}{kind}({self.items(items, '', must_stay=stays)})\n"

    def attribute(self, rule, attr, edits, stays):
        """The code of a value, and what it holds once the edits that this adds are made."""
        pool = self.random.sample(ELEMENTS, len(ELEMENTS))
        added = [pool.pop() for _ in range(self.random.randint(0, 3))]
        operands, values, removed = [], set(added), []
        for part in self.some(["list", "list", "list", "helper", *OPAQUE], 3):
            if part == "list":
                elements = [pool.pop() for _ in range(self.random.randint(0, min(5, len(pool))))]
                removed += self.some(elements, 3)
                values.update(elements)
                operands.append(self.list(elements, removed, self.indent, must_stay=stays))
            elif part == "helper":
                self.used.add("wheels")
                values.add(Call("wheels", "m"))
                operands.append('wheels(["m"])')
            else:
                values.update(OPAQUE[part])
                operands.append(part)
        edits.append(ChangeList(rule, attr, tuple(added), tuple(removed)))
        self.needed.update(x.function for x in added if isinstance(x, Call))
        if self.chance(15):
            edits.append(ExtendHelper(rule, attr, "wheels", tuple(self.some("amz", 3))))
            values.update(Call("wheels", argument) for argument in edits[-1].arguments)
            self.needed.add("wheels")
        pluses = ["", *(" +\n" if self.chance(20) else " + " for _ in operands[1:])]
        code = "".join(plus + operand for plus, operand in zip(pluses, operands, strict=False))
        return code, values.difference(removed)

    def list(self, elements, removed, margin, *, must_stay):
        self.used.update(x.function for x in elements if isinstance(x, Call))
        items = [
            (f'wheel("{x.argument}")' if isinstance(x, Call) else f'"{x}"', x not in removed)
            for x in elements
        ]
        return f"[{self.items(items, margin, must_stay=must_stay, is_list=True)}]"

    def items(self, items, margin, *, must_stay, is_list=False):
        """What stands between brackets. Each item says whether its trailing comment must stay."""
        layout = self.random.choice(["lines", "lines", "lines", "packed", "hanging"])
        indent = margin + self.indent
        if layout != "lines":
            return (", " if layout == "packed" else f",\n{indent}").join(code for code, _ in items)
        text = "\n"
        if is_list and self.chance(25):
            text += indent + self.random.choice(["# keep sorted\n", "# do not sort\n"])
        for code, stays in items:
            blank = "\n" if self.chance(10) else ""
            text += blank + self.comment(10, indent, "\n", must_stay=must_stay)
            trailing = self.comment(10, "  ", must_stay=must_stay and stays)
            text += f"{indent}{code},{trailing}\n"
        return text + self.comment(5, indent, "\n", must_stay=must_stay) + margin
