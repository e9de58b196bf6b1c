import pytest
from support.reading import read_attribute

KNOWN = {
    "1 + 2 * 3 - 8 // 3 % 5": "5",
    "[1 << 4, 255 >> 4, 6 & 3, 6 | 3, 6 ^ 3, -(1), ~1, abs(-2)]": "[16, 15, 2, 7, 5, -1, -2, 2]",
    "'a' + 'b' * 2 + 2 * 'c'": "abbcc",
    "[[1] * 2, (1,) + (2,), (3,), {'a': None} | {'b': True}]": (
        '[[1, 1], (1, 2), (3,), {"a": None, "b": True}]'
    ),
    "'%s-%d-%r-%x%%' % ('a', 2, 'c', 255)": 'a-2-"c"-ff%',
    "'%s' % ['a']": '["a"]',
    "'%s_%s' % ('a', 'b')": "a_b",
    "'{}{}{{{x!r}}}'.format('a', 1, x = 'y')": 'a1{"y"}',
    "'{1}{0}'.format('a', 'b')": "ba",
    "'a/b.py'[:-3].replace('/', '.').upper()": "A.B",
    "'-'.join(reversed(' a b '.strip().split(' ')))": "b-a",
    "'a.b.c'.rpartition('.')": '("a.b", ".", "c")',
    "'x_test.py'.removesuffix('.py').endswith(('_test', '_spec'))": "True",
    "'ab'.elems()": '["a", "b"]',
    "[x + y for x in ['a', 'b'] if x != 'b' for y in ('1', '2')]": '["a1", "a2"]',
    "{k: v for k, v in zip(['a', 'b'], range(5))}.items()": '[("a", 0), ("b", 1)]',
    "enumerate(sorted({'b': 1, 'a': 2}, reverse = True), 1)": '[(1, "b"), (2, "a")]',
    "dict([('a', 1)], b = 2).get('c', 3)": "3",
    "[len('abc'), int('12'), int('f', 16), max([1, 2]), min(3, 4)]": "[3, 12, 15, 2, 3]",
    "[any([0, 1]), all([]), bool(''), not [], 1 == True]": "[True, True, False, True, False]",
    "['a' in 'abc', 2 not in [1], 'k' in {}, 'a' < 'b']": "[True, True, False, True]",
    "[] or 'a' and 'b'": "b",
    "'a' if 1 > 2 else 'b'": "b",
    "[type(''), type([]), type(None), type(select({'a': []}))]": (
        '["string", "list", "NoneType", "select"]'
    ),
    "struct(a = struct(b = 'c')).a.b": "c",
    "[hasattr(struct(a = 1), 'b'), getattr(struct(), 'b', 2)]": "[False, 2]",
    "depset(['a'], transitive = [depset(['b', 'a'])]).to_list()": '["b", "a"]',
    "[Label(':x').name, Label('//a/b').package, package_name()]": '["x", "a/b", "pkg"]',
    "(lambda a, b = 2, *c, **d: [a, b, c, d])(1, e = 3)": '[1, 2, (), {"e": 3}]',
    "[False and OTHER, [OTHER] == None, 'a' in ['a', OTHER]]": "[False, False, True]",
    "0755": "493",
}
OPAQUE = [
    *("OTHER", "'a' + OTHER", "'%s' % OTHER", "'{}'.format(OTHER)", "OTHER.x()", "OTHER[0]"),
    *("len(['a'] + OTHER)", "'a' in ['b'] + OTHER", "(OTHER + ['a'])[1]", "not OTHER"),
    *("OTHER == None", "{OTHER: 1}.get('a')", "'a' in dict(OTHER)", "bool([] + OTHER)"),
    *("1 // 0", "[][0]", "{}['a']", "'a' + 1", "int('x')", "'%s %s' % 'a'", "'%s' % (1, 2)"),
    *("sorted([1, 'a'])", "'a'.index('b')", "fail('no')", "'a'()", "{[]: 1}[[]]", "1 < 2 < 3"),
    # None of these may reach Python.
    *("'{0.__class__}'.format('a')", "'{0[0]}'.format(['a'])", "'{:>9999999999}'.format('a')"),
    *("'%9999999999s' % 'a'", "'a'.__class__", "getattr('a', '__class__')", "[].__len__()"),
    *("'a'.zfill(9999999999)", "'a'.format_map({})", "__import__('os').sep", "eval('1')"),
    *("(lambda: 1).node", "f'{1}'", "b'a'", "{1, 2}", "str(len)"),
]
LOAD = "load('@other//:x.bzl', 'OTHER')"


@pytest.mark.parametrize(("expression", "expected"), KNOWN.items())
def test_known(expression, expected):
    assert read_attribute(f"str({expression})", LOAD).values == (expected,)


@pytest.mark.parametrize("expression", OPAQUE)
def test_opaque(expression):
    found = read_attribute(f"str({expression})", LOAD)
    assert (found.values, found.complete) == ((), False)


@pytest.mark.parametrize(
    ("expression", "values", "conditional"),
    [
        ("list(['a'] + OTHER)", "a", ""),
        ("['a', 'b'] if OTHER else ['a', 'c']", "abc", "bc"),
        ("[x for x in ['a', 'b'] if x == 'a' or OTHER]", "ab", "b"),
        ("[':' + x for x in OTHER] + ['a']", "a", ""),
        ("{'x': ['a'], 'y': ['b']}[OTHER]", "ab", "ab"),
        ("OTHER or ['a']", "a", "a"),
        ("sorted(['a'] + OTHER)", "a", "a"),
    ],
)
def test_an_opaque_part_spreads_but_known_strings_stay(expression, values, conditional):
    found = read_attribute(expression, LOAD)
    assert (found.values, found.conditional) == (tuple(values), tuple(conditional))
    assert not found.complete
