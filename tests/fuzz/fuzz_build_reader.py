"""Fuzzes the BUILD reader: python tests/fuzz/fuzz_build_reader.py -max_total_time=600

Needs atheris. An input is either the bytes of a BUILD file, or choices from a small grammar,
since random bytes seldom get past the parser.
"""

import sys

import atheris

with atheris.instrument_imports(include=["buildgen"]):
    from buildgen._bazel.reader import Reader
    from buildgen._bazel.rules import Package
    from buildgen._starlark import limits
    from buildgen._workspace.encoding import decoded, encoded

FILES = ["a.py", "b_test.py", "sub/c.py", ".d.py"]
FUNCTIONS = """abs all any bool depset dict enumerate fail getattr hasattr int len list max min
range repr reversed sorted str struct tuple type zip glob select Label rule requirement OTHER g
native.glob native.py_test exports_files use_extension package"""
METHODS = """append clear elems extend format get index insert items join keys pop popitem remove
replace setdefault split to_list update values count strip rfind partition startswith splitlines"""
OPERATORS = ["+", "-", "*", "/", "//", "%", "|", "<<", ">>", "==", "<", "in", "and", "or"]
ATOMS = """x y x y OTHER None True 0 1 -1 99999 99999999999999999999 1.5 1e999 [] {} () ''
'a.py' ':b' '%s' '%d%r' '{}{a}' '**/*' 'name' ['a','b'] {'a':[]} g"""
EXPRESSIONS = [
    *["A"] * 16,
    *("(E O E)", "F(E)", "F(E, E)", "F(name = E, srcs = E)", "F(*E, **E)", "(E).M()"),
    *("(E).M(E)", "(E).M(E, E)", "(E).M(a = E)", "[E, E]", "(E, E)", "{E: E}", "(E)[E]", "(-E)"),
    *("(E)[E:E:E]", "(E if E else E)", "[E for x in E if E]", "{E: E for x, y in E}", "(not E)"),
    *("(E).name", "(lambda x: E)", "F(E, E, E)"),
]
SIMPLE = [
    "x = E",
    "y = E",
    "x += E",
    "x |= E",
    "x[E] = E",
    "x, y = E",
    "E",
    "r(name = E, deps = E)",
]
IN_FUNCTION = ["return E", "if E:\n  S", "if E:\n  S\n else:\n  S", "for y in E:\n  S"]
IN_FUNCTION += ["for y in E:\n  if E:\n   break\n  S"]
CHOICES = {"A": ATOMS.split(), "F": FUNCTIONS.split(), "M": METHODS.split(), "O": OPERATORS}
CHOICES |= {"E": EXPRESSIONS, "S": SIMPLE, "T": SIMPLE + IN_FUNCTION}
LOADS = "load('@o//:o.bzl', 'OTHER', 'requirement')\nx = ['a']\ny = {}\n"


def grow(template, provider, depth=0):
    def part(letter):
        if letter not in CHOICES:
            return letter
        letter = "A" if letter == "E" and depth > 3 else letter
        choice = provider.PickValueInList(CHOICES[letter])
        return grow(choice, provider, depth + 1) if letter in "EST" else choice

    return "".join(map(part, template))


def check(data):
    build = bzl = data[1:]
    if data[:1] >= b"\x40":
        provider = atheris.FuzzedDataProvider(data[1:])
        build = (
            LOADS + "load(':g.bzl', 'g')\n" + grow("S\nS\nS\ng(name = E)\n", provider)
        ).encode()
        function = grow("def g(x = [], y = {}, **k):\n T\n T\n T\n return E\n", provider)
        bzl = (LOADS + function).encode()
    reader = Reader(lambda path: bzl)
    package = reader.package("p", "p/BUILD", build, FILES)
    assert package == reader.package("p", "p/BUILD", build, FILES)
    assert package == decoded(encoded(package), Package)
    for rule in package.rules + package.hidden_rules:
        for attribute in rule.attrs.values():
            assert len(attribute.values) == len(attribute.lines)
            assert all(type(value) is str for value in attribute.values)
    reader.declarations("WORKSPACE", build)
    reader.expand("p", "//p:g.bzl", "g", {"name": "n"})
    reader.call("//p:g.bzl", "g", ["a"])


if __name__ == "__main__":
    limits.MAX_STEPS = 20_000  # More inputs a second.
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
