"""The quick reader and writer of calls give what the general ones give, or nothing."""

import random

import pytest
from msgspec import to_builtins
from support.edit_scenarios import scenario

from buildgen._bazel.edits import AddRule, Call, Code
from buildgen._edit import rules
from buildgen._edit.concrete import read_call
from buildgen._edit.document import Document
from buildgen._edit.plain import read_plain_call
from buildgen._edit.plain_rule import plain_rule_code
from buildgen._edit.style import Style
from buildgen._edit.text import from_bytes, statements

PLAIN = [
    "f()\n",
    "a.b.f( # why\n\n  # more\n)  # after\n",
    "f(name='a',deps=[\"b\" ,'', 'c#d' # e,\r\n,\r\n\t], n = 10, on = True)\r\n",
    'f(deps # odd\n = # odder\n ["a"] # one\n + # two\n g(["b"], x = 0) + NAME + [],)\n',
    'f(deps = select({\n  ":a": ["}"],  # it\'s {\n  "//conditions:default": [],\n}))\n',
    'f(name = "caf\xc3\xa9", deps = [requirement("a")\n])\n',
]
NOT_PLAIN = [
    'f(deps = ["a"] if X else [])\n',
    "f(deps = [x for x in X])\n",
    'f(deps = (["a"]))\n',
    'f(name = "a%s" % X)\n',
    'f(name = "a" "b")\n',
    'f(name = r"a")\n',
    'f(name = "a\\"")\n',
    'f(name = """a""")\n',
    "f(on = not(X))\n",
    "f(X == Y)\n",
    "f(x = 1.5)\n",
    "f(x = X[0])\n",
    "f(x = g().y)\n",
    "f(x = {'a': {}})\n",
    "f(*X, **Y)\n",
    "f ()\n",
    'load(":a.bzl", b = "c", "d")\n',
    "f(\\\n)\n",
    "f()()\n",
    "[f()]\n",
]


@pytest.mark.parametrize("code", PLAIN)
def test_a_plain_call(code):
    assert to_builtins(read_plain_call(code)) == to_builtins(read_call(code))


@pytest.mark.parametrize("code", NOT_PLAIN)
def test_any_other_call_is_left_to_libcst(code):
    assert read_plain_call(code) is None


def test_calls_in_random_layouts():
    texts = [from_bytes(scenario(random.Random(seed)).text) + "\n" for seed in range(100)]
    blocks = [b for text in texts for b in Document(text, statements(text), Style()).blocks]
    read = {b.code: call for b in blocks if b.function and (call := read_plain_call(b.code))}
    assert len(read) > 200
    for code, call in read.items():
        assert to_builtins(call) == to_builtins(read_call(code))


@pytest.mark.parametrize("style", [Style(), Style("\r\n", "\t", "'", "=")])
def test_new_rules(style, monkeypatch):
    monkeypatch.setattr(rules, "plain_rule_code", lambda *_: None)
    attrs = ["srcs", "deps", "args", "main", "size", "visibility", "outs", "alwayslink"]
    texts = ["a", ":b", "//c:d", "//c.d", "@e", "", 'it\'s "#"\n', "caf\xe9"]
    for seed in range(300):
        pick = random.Random(seed)
        values = [True, 3, *texts, *(tuple(pick.choices(texts, k=n // 3)) for n in range(18))]
        given = [(attr, pick.choice(values)) for attr in pick.sample(attrs, pick.randint(1, 5))]
        edit = AddRule("x", pick.choice(["py_library", "genrule"]), tuple(given))
        assert plain_rule_code(edit, style) + style.newline == rules._new_rule(edit, [], style).code


@pytest.mark.parametrize(
    "attrs",
    [(), (("name", "y"),), (("a", 1), ("a", 2)), (("a", Code("X")),), (("a", (Call("f", "b"),)),)],
)
def test_any_other_rule_is_built_by_argument(attrs):
    assert plain_rule_code(AddRule("x", "py_library", attrs), Style()) is None
