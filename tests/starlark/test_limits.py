import pytest
from support.reading import read_attribute, read_package

from buildgen._starlark import limits, parse

DOUBLING = "x = {}\n" + "x = {}\n" * 80
TOO_MUCH = {
    "long string": "x = 'x' * 10000000000",
    "long list": "x = [1] * 10000000000",
    "long range": "x = [i for i in range(1000000000)]",
    "huge range": f"x = range({2**100})",
    "nested loops": "r = range(9999)\nx = [0 for a in r for b in r for c in r if 0]",
    "many rules": "r = range(9999)\n[f(name = '%d_%d' % (a, b)) for a in r for b in r]",
    "many large values": "x = ['x' * 999999 + '' for i in range(9999)]",
    "large result": "x = ['x' * 999999] * 999999\nf(name = 'a', deps = x)",
    "doubled string": DOUBLING.format("'x'", *["x + x"] * 80),
    "doubled list": DOUBLING.format("[1]", *["x + x"] * 80),
    "doubled in place": "x = [1]\n" + "x += x\n" * 80,
    "doubled by percent": DOUBLING.format("'x'", *["'%s%s' % (x, x)"] * 80),
    "doubled by format": DOUBLING.format("'x'", *["'{0}{0}'.format(x)"] * 80),
    "doubled by replace": DOUBLING.format("'xx'", *["x.replace('x', x)"] * 80),
    "doubled by join": DOUBLING.format("'xx'", *["x.join([x, x])"] * 80),
    "shared parts compared": DOUBLING.format("1", *["[x, x]"] * 80) + "y = x == x",
    "shared parts hashed": DOUBLING.format("1", *["(x, x)"] * 80) + "y = {x: 1}",
    "shared parts printed": DOUBLING.format("1", *["[x, x]"] * 80) + "y = str(x)",
    "shared parts used": DOUBLING.format("1", *["[x, x]"] * 80) + "f(name = 'a', deps = x)",
    "list in itself": "x = []\nx.append(x)\nf(name = 'a', deps = x)",
    "squared integer": DOUBLING.format("3", *["x * x"] * 80),
    "shifted integer": "x = 1 << 10000000000",
    "long integer": f"f(name = 'a', size = 0x{'f' * 9999})",
    "brackets": "x = " + "[" * 10_000 + "]" * 10_000,
    "fewer brackets": "x = " + "[" * 150 + "]" * 150,
    "signs": "x = " + "-" * 100_000 + "1",
    "dots": "x = a" + ".b" * 100_000,
    "recursion": "f = lambda: f()\nx = f()",
}


@pytest.mark.parametrize("name", TOO_MUCH)
def test_too_much_is_refused(name, monkeypatch):
    monkeypatch.setattr(limits, "MAX_STEPS", 200_000)
    package = read_package(TOO_MUCH[name])
    assert package.problem is not None
    assert package.rules == ()


@pytest.mark.parametrize(
    ("limit", "reason"), [("MAX_FILE_BYTES", "larger than"), ("MAX_FILE_TOKENS", "tokens")]
)
def test_too_large_a_file_is_refused(limit, reason, monkeypatch):
    monkeypatch.setattr(parse, limit, 100)
    assert reason in read_package("x = 1\n" * 50).problem[1]


def test_recursion_in_a_loaded_function_is_refused_at_the_line_that_calls_it():
    workspace = {"pkg/f.bzl": "def f():\n  return g()\ndef g():\n  return f()"}
    package = read_package("load(':f.bzl', 'f')\n\nx = f()", workspace=workspace)
    assert package.problem == (3, "the function f calls itself, which Starlark forbids")


def test_a_long_chain_of_loads_is_refused():
    workspace = {f"pkg/{n}.bzl": f"load(':{n + 1}.bzl', y = 'x')\nx = y" for n in range(2000)}
    assert "nesting" in read_package("load(':0.bzl', 'x')\ny = x", workspace=workspace).problem[1]


def test_a_long_sum_is_read():
    chain = " + ".join(f"[':d{number}']" for number in range(500))
    assert len(read_attribute(chain).values) == 500
    assert len(read_attribute("ALL", f"ALL = {chain}").values) == 500


def test_thousands_of_targets_take_a_small_share_of_the_steps(monkeypatch):
    monkeypatch.setattr(limits, "MAX_STEPS", limits.MAX_STEPS // 10)
    rule = "py_library(name = 'm{0}', srcs = glob(['m{0}.py']), deps = [':a'] + COMMON)  # keep\n"
    text = "COMMON = ['//x']\n" + "".join(map(rule.format, range(5000)))
    package = read_package(text, [f"m{number}.py" for number in range(5000)])
    assert [rule.values("srcs") for rule in package.rules] == [(f"m{n}.py",) for n in range(5000)]
