import pytest
from support.reading import read_attribute, read_result


@pytest.mark.parametrize(
    ("body", "values"),
    [
        ("a = ['x']\nb = a\nb += ['y']\na.append('z')\nreturn b", "xyz"),
        ("a = ['x']\nb = a + []\nb.extend(['y'])\nreturn a", "x"),
        ("a = ['x', 'y']\na.insert(0, a.pop())\na.remove('x')\na[0] += ''\nreturn a", "y"),
        ("d = {}\nd.setdefault('k', []).append('x')\nd.update(j = 'y')\nreturn d.values()", "xy"),
        ("a, (b, c) = 'x', ['y', 'z']\nreturn [c, b, a]", "zyx"),
        ("if 0:\n  return 'x'\nelif 1:\n  return 'y'\nelse:\n  return 'z'", "y"),
        ("def inner(x):\n  return [x, y]\ny = 'y'\nreturn inner('x')", "xy"),
        ("if OTHER:\n  fail('no')\nreturn ['x']", "x"),
        ("a = ['x']\nif OTHER:\n  b = 1\nreturn a", "x"),
        (
            """
            found = []
            for x in ['a', 'b', 'c', 'd']:
                if x == 'b':
                    continue
                if x == 'd':
                    break
                found.append(x)
            return found
            """,
            "ac",
        ),
    ],
)
def test_known(body, values):
    found = read_result(body)
    assert (found.values, found.complete) == (tuple(values), True)


@pytest.mark.parametrize(
    ("body", "values", "conditional"),
    [
        ("a = ['x']\nif OTHER:\n  a.append('y')\nreturn a", "xy", "y"),
        ("a = ['x', 'y']\nb = a\nif OTHER:\n  b.remove('y')\nreturn a", "xy", "y"),
        ("if OTHER:\n  return ['x', 'y']\nreturn ['x']", "xy", "y"),
        ("if OTHER:\n  a = 'x'\nelse:\n  a = 'y'\nreturn [a]", "xy", "xy"),
        ("d = {'k': ['x']}\nif OTHER:\n  d['k'] = ['y']\nreturn d['k']", "yx", "yx"),
        ("d = {'k': ['x']}\nif OTHER:\n  d['k'].append('y')\nreturn d['k']", "xy", "y"),
        ("a = []\nfor _ in OTHER:\n  a.append('x')\nreturn a", "x", "x"),
        ("a = []\nfor x in ['x']:\n  if OTHER:\n    continue\n  a += [x]\nreturn a", "x", "x"),
        ("a = ['x']\na.remove(OTHER)\nreturn a", "x", "x"),
        ("g = (lambda: ['x']) if OTHER else (lambda: ['x', 'y'])\nreturn g()", "xy", "y"),
        ("a = ['x']\na += OTHER\nreturn a", "x", ""),
        ("fail('no')\nreturn ['x']", "", ""),
        ("while True:\n  pass", "", ""),
    ],
)
def test_opaque(body, values, conditional):
    found = read_result(body)
    assert (found.values, found.conditional) == (tuple(values), tuple(conditional))
    assert not found.complete


def test_a_long_chain_of_elif_is_not_nesting():
    body = "if 0:\n  pass\n" + "elif 0:\n  pass\n" * 200 + "else:\n  return ['x']"
    assert read_result(body).values == ("x",)


def test_each_call_returns_a_list_of_its_own():
    before = "load(':f.bzl', 'f')\nfirst = f('x')\nfirst.append('y')"
    workspace = {"pkg/f.bzl": "def f(x):\n  return [x]"}
    assert read_attribute("f('x')", before, workspace=workspace).values == ("x",)


def test_a_remembered_call_tells_its_keywords_apart():
    workspace = {"pkg/f.bzl": "def f(a = 'a', b = 'b'):\n  return [a + b]"}
    calls = "f(a = 'x') + f(b = 'x') + f('x', b = 'y') + f(b = 'x', a = 'y') + f(a = 'x')"
    found = read_attribute(calls, "load(':f.bzl', 'f')", workspace=workspace)
    assert found.values == ("xb", "ax", "xy", "yx", "xb")
